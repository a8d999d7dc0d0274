package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func stream(dict, content string) string {
	return fmt.Sprintf("<< %s /Length %d >>\nstream\n%s\nendstream", dict, len(content), content)
}

// pdfOf returns a file with a page for each content stream.
func pdfOf(pages ...string) []byte {
	objects := []string{
		`<< /Type /Catalog /Pages 2 0 R >>`,
		"", // the tree
		`<< /Font << /Plain << /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>
			/Named << /Subtype /Type1 /Encoding << /Differences [1 /afii10021 /afii10065 /fi /eacute /uni20AC /alpha /g7] >> >>
			/Chinese << /Subtype /Type0 /Encoding /GBK-EUC-H >>
			/Mapped << /Subtype /Type0 /Encoding /Identity-H /ToUnicode 4 0 R >>
			/Unmapped << /Subtype /Type0 /Encoding /Identity-H >> >>
			/XObject << /Picture 5 0 R /Form 6 0 R /Loop 7 0 R >> >>`,
		stream("", `1 beginbfchar <0020> <0020> endbfchar
			3 beginbfrange <0001> <001B> <05D0> <0030> <0039> <0030> <0040> <0041> [<2F00> <D83DDE00>] endbfrange`),
		stream("/Subtype /Image /Width 1 /Height 1", "x"),
		stream("/Subtype /Form /Matrix [1 0 0 1 0 -100]", show("(In a form.)")),
		stream("/Subtype /Form", "/Loop Do /Loop Do"),
	}
	kids := ""
	for _, content := range pages {
		objects = append(objects, stream("", content))
		objects = append(objects, fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>", len(objects)))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d /Resources 3 0 R /MediaBox [0 0 600 800] >>", kids, len(pages))
	file := bytes.NewBufferString("%PDF-1.7\n")
	table := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, file.Len())
	return file.Bytes()
}

func show(array string) string { return text("[" + array + "] TJ") }

func text(operators string) string {
	return "BT /Plain 10 Tf 12 TL 50 500 Td " + operators + " ET\n"
}

func TestGlyphsBecomeWords(t *testing.T) {
	for content, want := range map[string]string{
		show(`(Ker) 30 (ned) -280 (apart)`):                             "Kerned apart",
		show(`(\(a\) caf\351 (b)) <20 43 5>`):                           "(a) café (b) CP",
		text(`(Two) Tj 21.5 0 Td (wo) Tj 12.8 0 Td (rds) Tj`):           "Two words",
		text(`2 Tc (SPREAD OUT) Tj`):                                    "SPREAD OUT",
		show(`(Bold)`) + show(`-30 (Bold)`):                             "Bold",
		text(`43 0 Td (second) Tj -43 0 Td (comes in) Tj`):              "comes in second",
		text(`/Named 10 Tf <01020304050607> Tj`):                        "Даfié€α\uFFFD",
		text(`/Chinese 10 Tf <C6DF37C4EA> Tj`):                          "七7年",
		text(`/Mapped 10 Tf <00400041> Tj`):                             "一😀",
		text(`/Mapped 10 Tf <0003002000310032002000020001> Tj`):         "אב 12 ג",
		text(`/Span <</ActualText (seven)>> BDC (VII) Tj EMC`):          "seven",
		text(`/Span <</ActualText (\240\351)>> BDC (x) Tj EMC`):         "€é",
		text(`/Span <</ActualText <FEFFD800>>> BDC (x) Tj EMC (ab) Tj`): "\uFFFDab",
		text(`(a) Tj /Span <</ActualText ()>> BDC (-) Tj EMC (b) Tj`):   "ab",
		text(`0 1 -1 0 300 100 Tm (Turned on) Tj (its side) '`):         "Turned on its side",
		text(`(\225 one item) Tj (\225 another) '`):                     "• one item\n\n• another",
		show("(Before.)") + "/Form Do":                                  "Before.\n\nIn a form.",
		"BI /W 9 /H 1 ID (EI \x01\xFF\n EI\n" + show("(After that.)"):   "After that.",
	} {
		if got := read(t, ".pdf", pdfOf(content)); got.text != want+"\n\n" || got.Unread != nil {
			t.Errorf("%q gives %q, unread %v; want %q", content, got.text, got.Unread, want)
		}
	}
}

func TestPagesWithoutTextAreReported(t *testing.T) {
	const scan = "q 600 0 0 800 0 0 cm /Picture Do Q\n"
	got := read(t, ".pdf", pdfOf(
		show("(Fine.)")+"q 50 0 0 50 0 0 cm /Picture Do Q",
		scan,
		"", // blank
		scan+show("(Stamp.)"),
		scan+"3 Tr "+show("("+strings.Repeat("Recognised. ", 10)+")"),
		text("/Unmapped 10 Tf <00010002> Tj"),
		"/Loop Do",
	))
	if !slices.Equal(got.Unread, []int{2, 4, 6, 7}) || got.Pages != 7 || got.where("Recognised") != "5" {
		t.Errorf("%+v", got.ExtractOutput)
	}
}

func TestASentenceRunsOverPagesAndRanges(t *testing.T) {
	const want = "The office in Zürich keeps financial documentation for seven years. Such documentation is not handed to " +
		"representatives of other organisations, unless those organisations or their representatives show an authorisation in writing."
	for _, name := range []string{"pdftex.pdf", "restricted.pdf"} {
		whole, joined := read(t, ".pdf", fixture(t, name)), ""
		for page := 1; page <= whole.Pages+1; page++ {
			part, err := try(t, ".pdf", fixture(t, name), page, 1)
			if err != nil {
				t.Fatal(err)
			}
			joined += part.text
		}
		if !strings.Contains(whole.text, want) || joined != whole.text || whole.where("office") != "1" || whole.where("writing") != "2" {
			t.Errorf("%s gives %q, and page by page %q", name, whole.text, joined)
		}
	}
}

// The title is a string and the page a packed stream, so both must be decrypted.
func TestEveryLayoutAndCipherIsRead(t *testing.T) {
	for _, name := range []string{"plain", "packed", "rc4-40", "rc4-128", "aes-128", "aes-256-r5", "aes-256"} {
		got, err := try(t, ".pdf", fixture(t, "layouts/"+name+".pdf"), 1, 1)
		if err != nil || got.Title != "Archive policy" || got.text != "Seven years.\n\n" {
			t.Errorf("%s: title %q, text %q, %v", name, got.Title, got.text, err)
		}
	}
}

func TestAPDFWithWrongOffsetsIsRepaired(t *testing.T) {
	file := bytes.Replace(pdfOf(show("(Mended.)")), []byte("1 0 obj"), []byte("% moved along by an editor\n1 0 obj"), 1)
	if got := read(t, ".pdf", file).text; got != "Mended.\n\n" {
		t.Errorf("got %q", got)
	}
}

func TestALostFontIsNotGuessed(t *testing.T) {
	file := pdfOf(show("(Kept.)"), text("/Lost 10 Tf (Xyz.) Tj"))
	file = bytes.Replace(file, []byte("/Named"), []byte("/Lost 99 0 R /Named"), 1)
	file, _, _ = bytes.Cut(file, []byte("xref"))
	if got := read(t, ".pdf", file); got.text != "Kept.\n\n" || !slices.Equal(got.Unread, []int{2}) {
		t.Errorf("got %q, unread %v", got.text, got.Unread)
	}
}

// FuzzPage holds that any content gives valid text, and never a panic.
func FuzzPage(f *testing.F) {
	f.Add(text(`(a-) Tj (b) ' /Mapped 9 Tf [<0001> 9 <0031>] TJ /S <</ActualText <FEFF0041>>> BDC /Form Do EMC BI ID x EI`))
	f.Fuzz(func(t *testing.T, content string) {
		got, err := try(t, ".pdf", pdfOf(content, content), 1, 2)
		if err != nil && !strings.HasPrefix(err.Error(), "the PDF is damaged") || !utf8.ValidString(got.text) {
			t.Fatalf("got %q, %v", got.text, err)
		}
	})
}
