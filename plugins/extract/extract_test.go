package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

type extracted struct {
	abi.ExtractOutput
	text string
}

func try(t *testing.T, extension string, file []byte, first, count int) (got extracted, err error) {
	host := guesttest.New(t)
	input := abi.ExtractInput{File: host.AddBlob(file), Extension: extension, FirstPage: first, MaxPages: count}
	if err = host.CallJSON(extract, input, &got.ExtractOutput); err == nil {
		got.text = string(host.Blob(got.Text))
	}
	return got, err
}

func read(t *testing.T, extension string, file []byte) extracted {
	t.Helper()
	got, err := try(t, extension, file, 1, 64)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// where returns the heading or page under which some words stand.
func (e extracted) where(words string) (place string) {
	for _, section := range e.Sections {
		if section.Start > strings.Index(e.text, words) {
			break
		}
		if place = section.Heading; section.Page > 0 {
			place = strconv.Itoa(section.Page)
		}
	}
	return place
}

const policy = `Retention

The office keeps its financial files for seven years, counted from the end of the year in which the last payment was made. A well-known exception is the payroll.

Invoices	7 years

Leases	12 years

The vault holds 10⁶ sheets.

Translations

Финансовые документы хранятся семь лет, считая с конца года последнего платежа.

财务文件保存七年，从最后一次付款所在年度的年底起算，期满后统一销毁。

`

func TestEveryProgramGivesTheSameText(t *testing.T) {
	for name, place := range map[string]string{
		"libreoffice.docx": "Translations", "chromium.pdf": "2", "libreoffice.pdf": "1",
	} {
		got := read(t, filepath.Ext(name), fixture(t, name))
		text, titleInText := strings.CutPrefix(got.text, "Archive policy\n\n") // where pandoc puts it
		if text != policy {
			t.Errorf("%s gives:\n%s", name, text)
		}
		if got.where("财务") != place || !titleInText && got.Title != "Archive policy" || got.Unread != nil {
			t.Errorf("%s: %+v", name, got.ExtractOutput)
		}
	}
}

func TestBadFilesGetAClearError(t *testing.T) {
	pdf, docx := fixture(t, "chromium.pdf"), fixture(t, "libreoffice.docx")
	for _, bad := range []struct {
		extension string
		file      []byte
		want      string
	}{
		{".pdf", fixture(t, "locked.pdf"), "the PDF is encrypted"},
		{".pdf", pdf[:len(pdf)/3], "the PDF is damaged"},
		{".pdf", docx, "the PDF is damaged"},
		{".pdf", nil, "the PDF is damaged"},
		{".docx", docx[:len(docx)/2], "the DOCX cannot be read"},
		{".docx", []byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), "encrypted"},
		{".docx", zipOf(t, nil), "holds no document"},
		{".docx", zipOf(t, wordParts("<w:p><w:r><w:t>cut")), "cut short"},
		{".docx", zipOf(t, wordParts(strings.Repeat(" ", 129<<20))), "more than 128 MiB"},
		{".html", docx, "binary"},
		{".html", []byte(strings.Repeat("<div>", 1000)), "cannot be parsed"},
		{".odt", nil, "not supported"},
	} {
		if _, err := try(t, bad.extension, bad.file, 1, 64); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%s: got %v, want %q", bad.extension, err, bad.want)
		}
	}
}
