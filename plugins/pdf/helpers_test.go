package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// readRange calls the plugin, and fails the test if what it gives is malformed.
func readRange(t testing.TB, file []byte, first, count int) (outlinetest.Document, error) {
	t.Helper()
	d := outlinetest.Document{Host: guesttest.New(t)}
	input := abi.ExtractInput{File: d.Host.AddBlob(file), Extension: ".pdf", FirstPage: first, MaxPages: count}
	if err := d.Host.CallJSON(extract, input, &d.ExtractOutput); err != nil {
		return d, err
	}
	d.Words, d.Blocks = d.Host.Blob(d.Text), d.Host.Blob(d.Outline)
	if !utf8.Valid(d.Words) || d.Blocks.Check(len(d.Words)) != nil {
		t.Fatalf("a malformed text or outline: %.500q", d.Words)
	}
	return d, nil
}

func read(t testing.TB, file []byte) outlinetest.Document {
	t.Helper()
	got, err := readRange(t, file, 1, 256)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// wantOutline fails the test unless all of a file is read, and looks like the picture.
func wantOutline(t *testing.T, file []byte, picture string) {
	t.Helper()
	got := read(t, file)
	outlinetest.Want(t, got.Words, got.Blocks, picture)
	if got.Unread != nil {
		t.Errorf("pages %v are unread", got.Unread)
	}
}

// wantTexts compares the text of each page's content with what it should give.
func wantTexts(t *testing.T, cases map[string]string) {
	t.Helper()
	for content, want := range cases {
		if got := strings.TrimSpace(string(read(t, pdfOf(content)).Words)); got != want {
			t.Errorf("%s\ngives %q, want %q", content, got, want)
		}
	}
}

// sectionOf returns the section in which some words stand.
func sectionOf(d outlinetest.Document, words string) (found abi.Section) {
	for _, section := range d.Sections {
		if section.Start <= bytes.Index(d.Words, []byte(words)) {
			found = section
		}
	}
	return found
}

func stream(dict, content string) string {
	return fmt.Sprintf("<< %s /Length %d >>\nstream\n%s\nendstream", dict, len(content), content)
}

// sample is a file in the making.
type sample struct {
	// catalog and page are more entries for the catalog, and for each page.
	catalog, page string
	// objects are numbered from 20.
	objects []string
}

// pdfOf returns a file with a page for each content stream.
func pdfOf(pages ...string) []byte { return sample{}.with(pages...) }

func (s sample) with(pages ...string) []byte {
	objects := []string{
		`<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [8 0 R 9 0 R] /D << /OFF [9 0 R] >> >> ` + s.catalog + ` >>`,
		"", // the tree
		`<< /Font << /Plain << /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>
			/Bold << /Subtype /Type1 /BaseFont /Helvetica-Bold /Encoding /WinAnsiEncoding >>
			/Fixed << /Subtype /Type1 /BaseFont /Courier >>
			/Symbol << /Subtype /Type1 /BaseFont /Symbol >>
			/WordSymbol << /Subtype /TrueType /BaseFont /ABCDEF+SymbolMT /Encoding /WinAnsiEncoding >>
			/Wingdings << /Subtype /TrueType /BaseFont /Wingdings-Regular >>
			/Named << /Subtype /Type1 /Encoding << /Differences [1 /afii10021 /afii10065 /fi /eacute /uni20AC /alpha /g7] >> >>
			/Chinese << /Subtype /Type0 /Encoding /GBK-EUC-H >>
			/Korean << /Subtype /Type0 /Encoding /Identity-H /DescendantFonts [<< /CIDSystemInfo << /Ordering (Korea1) >> >>] >>
			/Embedded << /Subtype /Type0 /Encoding /Identity-H /DescendantFonts [<< /FontDescriptor << /FontFile2 20 0 R >> >>] >>
			/Mapped << /Subtype /Type0 /Encoding /Identity-H /ToUnicode 4 0 R >>
			/Unmapped << /Subtype /Type0 /Encoding /Identity-H >> >>
			/XObject << /Picture 5 0 R /Form 6 0 R /Loop 7 0 R /FormOff 10 0 R >>
			/ExtGState << /Clear << /ca 0 >> /Half << /ca 0.5 >> /Marker << /BM /Multiply >> >>
			/Properties << /On 8 0 R /Off 9 0 R /Both << /OCGs [8 0 R 9 0 R] /P /AllOn >> /NotOff << /VE [/Not 9 0 R] >> >> >>`,
		stream("", `1 beginbfchar <0020> <0020> endbfchar
			3 beginbfrange <0001> <001B> <05D0> <0030> <0039> <0030> <0040> <0041> [<2F00> <D83DDE00>] endbfrange`),
		stream("/Subtype /Image /Width 1 /Height 1", "x"),
		stream("/Subtype /Form /Matrix [1 0 0 1 0 -100] /BBox [0 490 600 800]", show("(In a form.)")+at(50, 400, "Outside it.")),
		stream("/Subtype /Form", "/Loop Do /Loop Do"),
		"<< /Type /OCG >>",
		"<< /Type /OCG >>",
		stream("/Subtype /Form /OC 9 0 R", at(50, 400, "Off.")),
	}
	objects = append(append(objects, make([]string, 19-len(objects))...), s.objects...)
	kids := ""
	for _, content := range pages {
		objects = append(objects, stream("", content))
		objects = append(objects, fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Contents %d 0 R %s >>", len(objects), s.page))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d /Resources 3 0 R /MediaBox [0 0 600 800] >>", kids, len(pages))
	file, table := bytes.NewBufferString("%PDF-1.7\n"), bytes.NewBuffer(nil)
	for i, object := range objects {
		fmt.Fprintf(table, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "xref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[1]d /Root 1 0 R >>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, table, file.Len())
	return file.Bytes()
}

// text and show write at 50, 500 in 10 points.
func text(operators string) string { return "BT /Plain 10 Tf 12 TL 50 500 Td " + operators + " ET\n" }

func show(array string) string { return text("[" + array + "] TJ") }

// at writes lines, 12 points apart, from a place down.
func at(x, y float64, lines ...string) string { return styled("/Plain 10", x, y, lines...) }

func styled(font string, x, y float64, lines ...string) string {
	return fmt.Sprintf("BT %s Tf 12 TL %g %g Td (%s) Tj ET\n", font, x, y, strings.Join(lines, ") Tj T* ("))
}
