package main

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
	"github.com/spanseal/spanseal/plugins/pdf/internal/layout"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

var layouts = []string{"plain", "packed", "rc4-40", "rc4-128", "rc4-128-r4", "aes-128", "aes-128-metadata", "aes-256-r5", "aes-256"}

// The title is a string and the page a packed stream, so both must be decrypted.
func TestEveryLayoutAndCipherIsReadEvenWithoutItsIndex(t *testing.T) {
	for _, name := range layouts {
		file := outlinetest.File(t, "layouts/"+name+".pdf")
		for damage, file := range map[string][]byte{
			"none":         file,
			"a mail's top": slices.Concat([]byte("Content-Type: application/pdf\n\n"), file),
			"moved along":  bytes.Replace(file, []byte("\n"), []byte("\n% a comment by an editor\n"), 1),
			"no startxref": bytes.ReplaceAll(file, []byte("startxref"), []byte("         ")),
		} {
			got, err := readRange(t, file, 1, 1)
			if err != nil || got.Title != "Archive policy" || string(got.Words) != "Seven years.\n\n" {
				t.Errorf("%s, %s: title %q, text %q, %v", name, damage, got.Title, got.Words, err)
			}
		}
	}
}

func TestAnUpdateReplacesWhatItChanges(t *testing.T) {
	file := pdfOf(show("(Old.)"))
	previous, changed := bytes.LastIndex(file, []byte("\nxref"))+1, len(file)
	file = fmt.Appendf(file, "20 0 obj\n%s\nendobj\n", stream("", show("(New.)")))
	file = fmt.Appendf(file, "xref\n20 1\n%010d 00000 n \ntrailer\n<< /Root 1 0 R /Prev %d >>\nstartxref\n%d\n%%%%EOF\n", changed, previous, len(file))
	wantOutline(t, file, "paragraph New.")
}

func TestWrongCountsAndLengthsAreMended(t *testing.T) {
	file := pdfOf(show("(One.)"), show("(Two.)"))
	wantOutline(t, bytes.Replace(file, []byte("/Count 2"), []byte("/Count 1"), 1), "paragraph One.\nparagraph Two.")
	wantOutline(t, bytes.ReplaceAll(file, []byte("/Length 4"), []byte("/Length 2")), "paragraph One.\nparagraph Two.")
}

func TestALostFontIsNotGuessed(t *testing.T) {
	file := pdfOf(show("(Kept.)"), text("/Lost 10 Tf (Xyz.) Tj"))
	file = bytes.Replace(file, []byte("/Named"), []byte("/Lost << /ToUnicode 99 0 R >> /Named"), 1)
	file, _, _ = bytes.Cut(file, []byte("xref"))
	if got := read(t, file); string(got.Words) != "Kept.\n\n" || !slices.Equal(got.Unread, []int{2}) {
		t.Errorf("got %q, unread %v", got.Words, got.Unread)
	}
}

func TestBadFilesGetAnErrorThatNamesTheCause(t *testing.T) {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	if _, err := w.Write(make([]byte, object.MaxStream+1)); err != nil {
		t.Fatal(err)
	}
	w.Close()
	whole := outlinetest.File(t, "programs/lease-chromium.pdf")
	content := func(object string) []byte {
		return sample{page: "/Contents 20 0 R", objects: []string{object}}.with("")
	}
	for _, bad := range []struct {
		file []byte
		want string
	}{
		{outlinetest.File(t, "layouts/locked.pdf"), "without a password"},
		{outlinetest.File(t, "layouts/locked-rc4-40.pdf"), "without a password"},
		{bytes.Replace(pdfOf(""), []byte("/Root"), []byte("/Encrypt << /Filter /Adobe.PubSec >> /Root"), 1), "for a certificate"},
		{whole[:len(whole)/20], "the PDF is damaged"},
		{[]byte("PK\x03\x04"), "is no PDF"},
		{nil, "is no PDF"},
		{content(stream("/Filter /FlateDecode", "not packed at all")), "the PDF is damaged"},
		{content(stream("/Filter /FlateDecode", packed.String())), "more than 128 MiB"},
		{pdfOf("/Loop Do"), "nested forms"},
		{sample{catalog: "/NeedsRendering true"}.with(show("(Please wait...)")), "XFA"},
	} {
		if _, err := readRange(t, bad.file, 1, 64); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("got %v, want %q", err, bad.want)
		}
	}
}

func TestPagesBearTheirLabels(t *testing.T) {
	const labels = "/PageLabels << /Kids [<< /Limits [0 2] /Nums [0 << /S /r /St 3 >> 2 << /S /D /St 3 >>] >> << /Limits [3 3] /Nums [3 << /P (A-) /S /A >>] >>] >>"
	var got []string
	for _, section := range read(t, sample{catalog: labels}.with(slices.Repeat([]string{show("(Words.)")}, 5)...)).Sections {
		got = append(got, section.Label)
	}
	if want := []string{"iii", "iv", "", "A-A", "A-B"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := sectionOf(read(t, outlinetest.File(t, "cases/pdf-page-labels.pdf")), "deposit"); got.Page != 3 || got.Label != "1" {
		t.Errorf("the deposit is at %+v", got)
	}
}

func TestAttachmentsAreParts(t *testing.T) {
	file := sample{
		catalog: `/Names << /EmbeddedFiles << /Names [(a) << /F (C:\\terms.txt) /EF << /F 20 0 R >> >> (b) << /F (lost.csv) /EF << /F 99 0 R >> >>] >> >>`,
		page:    "/Annots [<< /Subtype /FileAttachment /FS << /UF (plan.md) /EF << /F 21 0 R >> >> >>]",
		objects: []string{stream("/Filter /ASCIIHexDecode", "5465726D73>"), stream("", "Plan")},
	}.with(show("(One.)"), show("(Two.)"))
	got, parts := read(t, file), ""
	for _, part := range got.Parts {
		if parts += part.Name + ": " + part.Cause; part.File != 0 {
			parts += string(got.Host.Blob(part.File))
		}
		parts += "\n"
	}
	if want := "terms.txt: Terms\nlost.csv: the PDF is damaged: a stream is missing\nplan.md: Plan\n"; parts != want {
		t.Errorf("got %q", parts)
	}
	if later, err := readRange(t, file, 2, 1); err != nil || len(later.Parts) != 1 {
		t.Errorf("a later range has the parts %v, %v", later.Parts, err)
	}
}

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (c *countingReader) ReadAt(data []byte, offset int64) (int, error) {
	c.bytes += len(data)
	return c.ReaderAt.ReadAt(data, offset)
}

func TestARangeReadsLittleOfALongFile(t *testing.T) {
	file := pdfOf(slices.Repeat([]string{at(50, 700, slices.Repeat([]string{sentence}, 20)...)}, 2000)...)
	source := &countingReader{ReaderAt: bytes.NewReader(file)}
	opened, err := object.Open(source, len(file))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := layout.Read(new(outline.Text), opened, 1000, 1009); err != nil || source.bytes > len(file)/20 {
		t.Errorf("read %d of %d bytes, %v", source.bytes, len(file), err)
	}
}

// FuzzFile holds that any bytes give a well-formed text or a plain error. It
// reaches the parsers of the index, of objects and of fonts.
func FuzzFile(f *testing.F) {
	for _, name := range layouts {
		f.Add(outlinetest.File(f, "layouts/"+name+".pdf"))
	}
	for _, name := range []string{"boxes", "cff-encoding", "fields", "layer", "page-labels"} {
		f.Add(outlinetest.File(f, "cases/pdf-"+name+".pdf"))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := readRange(t, file, 1, 4); err != nil && !strings.HasPrefix(err.Error(), "the PDF is") {
			t.Fatal(err)
		}
	})
}

// FuzzPage does the same for what a page draws.
func FuzzPage(f *testing.F) {
	f.Add(text(`(a-) Tj (b) ' /Mapped 9 Tf [<0001> 9 <0031>] TJ /S <</ActualText <FEFF0041>>> BDC /Form Do EMC BI ID x EI`))
	f.Add("45 460 240 52 re 165 460 m 165 512 l 45 497 m 285 497 l S " + at(50, 500, "1. A", "b c", "3") + at(170, 500, "Cost", "310", "40"))
	f.Add("38 500 8 8 re S 60 503 6 1 re f " + show("(a) -600 (b)") + at(60, 505, "1") + at(60, 494, "2") + "q 0 0 9 9 re W n Q")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := readRange(t, pdfOf(content, content), 1, 2); err != nil && !strings.HasPrefix(err.Error(), "the PDF is") {
			t.Fatal(err)
		}
	})
}
