package main

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
)

func mustRead(t *testing.T, extension string, file []byte) outlinetest.Document {
	t.Helper()
	got, err := outlinetest.Extract(t, extract, extension, file)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestWhatRealProgramsWrite(t *testing.T) {
	const page = `
heading Deposits
  paragraph A ladder costs 40 €.¹
  paragraph The tank holds 10³ litres of H₂O.
  lead_in Members must not:
    item a. lend tools;
    item b. paint them.
  table_head Site|Tool|Fee
    row North|Saw|
    row North|Drill|25
  note 1 Members pay half.`
	for name, want := range map[string]string{
		"libreoffice.html": page,
		"chromium.html":    page,
		// This export keeps neither headings nor lists.
		"libreoffice.epub": `
paragraph Deposits
paragraph A ladder costs 40 €.¹
paragraph The tank holds 10³ litres of H₂O.
lead_in Members must not:
  paragraph lend tools;
lead_in paint them.
  table_head Site|Tool|Fee
    row North|Saw|
    row North|Drill|25
note ¹ Members pay half.`,
	} {
		got := mustRead(t, filepath.Ext(name), outlinetest.File(t, name))
		outlinetest.Want(t, got.Words, got.Blocks, want)
		if got.Title != "Tool hire" || got.Unread != nil || got.Parts != nil {
			t.Errorf("%s: %+v", name, got.ExtractOutput)
		}
	}
}

func TestAPageOfPicturesIsUnread(t *testing.T) {
	for page, want := range map[string][]int{"<img src=scan.png>": {1}, "<script>draw()</script>": {1}, "<p>": nil} {
		if got := mustRead(t, ".html", []byte(page)); !slices.Equal(got.Unread, want) {
			t.Errorf("%s: unread %v, want %v", page, got.Unread, want)
		}
	}
}

const packageFile = `<opf:package><dc:title>Rules &amp; fees</dc:title>
	<opf:item id="a" href="text/a%20b.xhtml" media-type="application/xhtml+xml"/>
	<opf:item id="z" href="z.xhtml" media-type="application/xhtml+xml"/>
	<opf:item id="lost" href="lost.xhtml" media-type="application/xhtml+xml"/>
	<opf:itemref idref="z"/><opf:itemref idref="lost"/><opf:itemref idref="a"/></opf:package>`

// bookWith returns a small book, with some of its files replaced.
func bookWith(t *testing.T, changes map[string]string) []byte {
	files := map[string]string{
		"META-INF/container.xml":  `<container><rootfile full-path="book/all.opf"/></container>`,
		"META-INF/encryption.xml": `<encryption><CipherReference URI="book/font.otf"/></encryption>`,
		"book/all.opf":            packageFile,
		"book/main.css":           `.old { display: none }`,
		"book/z.xhtml":            `<html><head><title/></head><h1>First</h1></html>`,
		"book/text/a b.xhtml":     `<link rel="stylesheet" href="../main.css"/><p>Second<b class="old">not</b></p>`,
	}
	maps.Copy(files, changes)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range files {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(entry, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestABookFollowsItsSpine(t *testing.T) {
	got := mustRead(t, ".epub", bookWith(t, nil))
	outlinetest.Want(t, got.Words, got.Blocks, "heading First\n  paragraph Second")
	if got.Title != "Rules & fees" || len(got.Parts) != 1 || got.Parts[0].Name != "lost.xhtml" || got.Parts[0].Cause == "" {
		t.Errorf("%+v", got.ExtractOutput)
	}
}

func TestBadFilesGetAClearError(t *testing.T) {
	book := outlinetest.File(t, "libreoffice.epub")
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	if _, err := archive.CreateRaw(&zip.FileHeader{Name: "META-INF/container.xml", UncompressedSize64: 1 << 30}); err != nil || archive.Close() != nil {
		t.Fatal("the archive cannot be written")
	}
	for _, bad := range []struct {
		extension string
		file      []byte
		want      string
	}{
		{".epub", book[:len(book)/2], "the book is damaged"},
		{".epub", bookWith(t, map[string]string{"META-INF/encryption.xml": `<e:CipherReference URI="book/z.xhtml"/>`}), "encrypted (DRM)"},
		{".epub", bookWith(t, map[string]string{"book/all.opf": "<package/>"}), "lists no pages"},
		{".epub", bookWith(t, map[string]string{"META-INF/container.xml": "<container/>"}), "lacks a package file"},
		{".epub", bomb.Bytes(), "more than 256 MiB"},
		{".html", book, "binary"},
		{".odt", nil, "not supported"},
	} {
		if _, err := outlinetest.Extract(t, extract, bad.extension, bad.file); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%s: got %v, want %q", bad.extension, err, bad.want)
		}
	}
}

func FuzzBook(f *testing.F) {
	f.Add(packageFile)
	f.Fuzz(func(t *testing.T, text string) {
		outlinetest.Survives(t, extract, ".epub", bookWith(t, map[string]string{"book/all.opf": text}))
	})
}
