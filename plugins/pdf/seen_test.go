package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
)

func TestGlyphsBecomeWords(t *testing.T) {
	wantTexts(t, map[string]string{
		show(`(Ker) 30 (ned) -280 (apart)`):                               "Kerned apart",
		show(`(\(a\) caf\351 (b)) <20 43 5>`):                             "(a) café (b) CP",
		text(`(Two) Tj 21.5 0 Td (wo) Tj 12.8 0 Td (rds) Tj`):             "Two words",
		text(`2 Tc (SPREAD OUT) Tj`):                                      "SPREAD OUT",
		text(`(copy o) Tj 2.8 Tc (fap) Tj 0 Tc [280 (age)] TJ`):           "copy of a page",
		text(`43 0 Td (second) Tj -43 0 Td (comes in) Tj`):                "comes in second",
		text(`/Span <</ActualText (seven)>> BDC (VII) Tj EMC`):            "seven",
		text(`/Span <</ActualText (Pay nothing.)>> BDC (5) Tj EMC`):       "5",
		text(`(a) Tj /Span <</ActualText ()>> BDC (-) Tj EMC`):            "a",
		text(`0 1 -1 0 300 100 Tm (Turned on) Tj (its side) '`):           "Turned on its side",
		text(`(10) Tj /Plain 7 Tf 4 Ts (-6) Tj`):                          "10⁻⁶",
		text(`(2) Tj /Plain 7 Tf 4 Ts (n+1) Tj`):                          "2^(n+1)",
		text(`(1) Tj /Plain 7 Tf 4 Ts (st) Tj`):                           "1st",
		text(`(H) Tj /Plain 7 Tf -2 Ts (2) Tj /Plain 10 Tf 0 Ts (O)Tj`):   "H₂O",
		styled("/Plain 30", 50, 488, "O") + at(75, 500, "nce more."):      "Once more.",
		"BI /W 9 /H 1 ID (EI \x01\xFF\n EI\n" + show("(After that.)"):     "After that.",
		at(50, 500, "overlong") + at(70, 500, "next cell"):                "overlong next cell",
		at(50, 500, "size") + "68.3 500 3.6 0.4 re f " + at(72, 500, "t"): "size_t",
		at(50, 500, "Name: __________ Age") + at(90, 501, "Ann"):          "Name: Ann Age",
		// An underlined word over another is no fraction.
		at(50, 500, "Total", "due") + "50 498 22 0.5 re f": "Total due",
	})
}

func TestFontsSayWhatTheirCodesShow(t *testing.T) {
	wantTexts(t, map[string]string{
		text(`/Named 10 Tf <01020304050607> Tj`):                "Даfié€α\uFFFD",
		text(`/Chinese 10 Tf <C6DF37C4EA> Tj`):                  "七7年",
		text(`/Korean 10 Tf <0022 0023> Tj`):                    "AB",
		text(`/Mapped 10 Tf <00400041> Tj`):                     "一😀",
		text(`/Mapped 10 Tf <0003002000310032002000020001> Tj`): "אב 12 ג",
		text(`(50 ) Tj /Symbol 10 Tf (m\243) Tj`):               "50 μ≤",
		text(`(50 ) Tj /WordSymbol 10 Tf (m) Tj`):               "50 μ",
		text(`/Wingdings 10 Tf (\250 \376 \374) Tj`):            "☐ ☑ ✓",
	})
}

func TestAnEmbeddedFontStandsInForAMissingMap(t *testing.T) {
	program, err := sfnt.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	const want = "Straße"
	var glyphs []byte
	for _, r := range want {
		glyph, _ := program.GlyphIndex(nil, r)
		glyphs = append(glyphs, byte(glyph>>8), byte(glyph))
	}
	file := sample{objects: []string{stream("", string(goregular.TTF))}}.with(text(fmt.Sprintf("/Embedded 10 Tf <%x> Tj", glyphs)))
	wantOutline(t, file, "paragraph "+want)
}

func TestOnlyWhatShowsIsRead(t *testing.T) {
	seen, other := show("(Seen.)"), at(50, 400, "Other.")
	const (
		one, both = "Seen.", "Seen.\n\nOther."
		box       = " 45 395 100 15 re f "
		picture   = " q 100 0 0 15 45 395 cm /Picture Do Q "
		scan      = " q 600 0 0 800 0 0 cm /Picture Do Q "
	)
	wantTexts(t, map[string]string{
		seen + "3 Tr " + other:                                    one,
		seen + "/Clear gs " + other:                               one,
		seen + "0 0 0 0 k " + other:                               one,
		seen + "/DeviceRGB cs 1 1 0.99 sc " + other:               one,
		seen + "1 1 0 rg" + box + other:                           one,
		seen + styled("/Plain 0.1", 50, 400, "Other."):            one,
		seen + at(700, 400, "Other."):                             one,
		seen + "q 0 450 600 100 re W n " + other + "Q":            one,
		seen + other + "1 g" + box:                                one,
		seen + other + picture:                                    one,
		seen + other + "50 403 m 78 403 l S":                      one,
		seen + "/OC /Off BDC q Q /P BMC EMC " + other + "EMC":     one,
		seen + "/OC /Both BDC " + other + "EMC":                   one,
		seen + "/FormOff Do":                                      one,
		seen + "/Form Do":                                         "Seen.\n\nIn a form.",
		seen + other + box:                                        "Seen.\n\n█",
		seen + other + "14 w 45 403 m 145 403 l S":                "Seen.\n\n█",
		seen + at(50, 400, "Gone.") + box + "1 g " + other:        both,
		seen + box + "1 g " + other:                               both,
		seen + picture + "1 g " + other:                           both,
		seen + other + "/Half gs" + box:                           both,
		seen + other + "/Marker gs 1 1 0 rg" + box:                both,
		seen + other + "40 390 110 25 re 45 395 100 15 re f*":     both, // a frame
		seen + other + "50 398 m 78 398 l S":                      both, // underlined
		seen + other + "0 403 m 600 403 l S":                      both, // a line of a chart
		seen + "q 0 0 1 1 re W n Q " + other:                      both,
		seen + "/OC /On BDC /OC /NotOff BDC " + other + "EMC EMC": both,
		scan + "3 Tr " + seen + other:                             both,
		seen + other + scan:                                       both,
		scan + box + "3 Tr " + seen + other:                       "Seen.\n\n█",
		show(`(Bill 11)`) + show(`-30 (Bill 11)`):                 "Bill 11",
		at(51, 499, "Bill 11") + other + show(`(Bill 11)`):        "Bill 11\n\nOther.",
		show(`(B) 640 (B) (i) 200 (i) (l) 200 (l) (l) 200 (l)`):   "Bill",
	})
}

func TestFieldsAndAnnotations(t *testing.T) {
	const place = "/Rect [120 495 220 510] "
	for note, want := range map[string]string{
		place + "/Subtype /Widget /FT /Tx /V <FEFF0416>":                         "field May smoke: Ж",
		place + "/Subtype /Widget /Parent << /FT /Tx /V (never) >>":              "field May smoke: never",
		place + "/Subtype /Widget /FT /Tx":                                       "field May smoke:",
		place + "/Subtype /Widget /FT /Tx /V (secret) /Ff 8192":                  "field May smoke:",
		place + "/Subtype /Widget /FT /Tx /V (yes) /F 2":                         "lead_in May smoke:",
		place + "/Subtype /Widget /FT /Ch /V (2) /Opt [[(1) (Yes)] [(2) (No)]]":  "field May smoke: No",
		place + "/Subtype /Widget /FT /Btn /V /Yes":                              "field May smoke: ☒",
		place + "/Subtype /Widget /FT /Btn /V /B /AP << /N << /A 6 0 R >> >>":    "field May smoke: ☐",
		place + "/Subtype /FreeText /Contents (outside)":                         "paragraph May smoke: outside",
		place + "/Subtype /Text /Contents (A remark that shows only on a click)": "lead_in May smoke:",
		"/Rect [48 497 70 510] /Subtype /StrikeOut":                              "lead_in smoke:",
		"/Rect [48 497 70 510] /Subtype /Square /IC [0 0 0]":                     "lead_in █ smoke:",
	} {
		wantOutline(t, sample{page: "/Annots [<< " + note + " >>]"}.with(show("(May smoke:)")), want)
	}
}

func TestAPageThatIsShownTurned(t *testing.T) {
	// The content is drawn up the page, so that it is level once the page is turned.
	content := "0 1 -1 0 600 0 cm " + show("(May never smoke:)") + "72 503 m 97 503 l S"
	file := sample{page: "/Rotate 90 /Annots [<< /Rect [90 140 102 152] /Subtype /Widget /FT /Btn /V /Yes >>]"}.with(content)
	wantOutline(t, file, "field May smoke: ☒")
}

func TestPagesWithoutTextAreReported(t *testing.T) {
	const scan = "q 600 0 0 800 0 0 cm /Picture Do Q\n"
	got := read(t, pdfOf(
		show("(Fine.)")+"q 50 0 0 50 0 0 cm /Picture Do Q",
		scan,
		"", // blank
		scan+show("(Stamp.)"),
		scan+"3 Tr "+show("("+strings.Repeat("Recognised. ", 10)+")"),
		text("/Unmapped 10 Tf <00010002> Tj"),
		"/Loop Do",
		text("/Missing 10 Tf (Xyz) Tj"),
	))
	if !slices.Equal(got.Unread, []int{2, 4, 6, 7, 8}) || got.Pages != 8 || sectionOf(got, "Recognised").Page != 5 {
		t.Errorf("%+v", got.ExtractOutput)
	}
}
