package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

type extracted struct {
	abi.ExtractOutput
	host *guesttest.Host
}

func try(t testing.TB, file []byte) (got extracted, err error) {
	got.host = guesttest.New(t)
	input := abi.ExtractInput{File: got.host.AddBlob(file), Extension: ".docx", FirstPage: 1, MaxPages: 1}
	err = got.host.CallJSON(extract, input, &got.ExtractOutput)
	return got, err
}

func open(t testing.TB, file []byte) extracted {
	t.Helper()
	got, err := try(t, file)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// picture draws the outline, and then lists the parts.
func (e extracted) picture(t testing.TB) string {
	t.Helper()
	lines := []string{outlinetest.Draw(t, e.host.Blob(e.Text), e.host.Blob(e.Outline))}
	for _, part := range e.Parts {
		if part.Cause == "" {
			lines = append(lines, "+ "+part.Name)
		} else {
			lines = append(lines, "! "+part.Name+": "+part.Cause)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// want fails the test unless a file gives that picture.
func want(t *testing.T, file []byte, picture string) {
	t.Helper()
	if got := open(t, file).picture(t); got != strings.TrimSpace(picture) {
		t.Errorf("got:\n%s\nwant:\n%s", got, strings.TrimSpace(picture))
	}
}

// places gives each section as its sheet or slide, and the first line there.
func (e extracted) places() (places []string) {
	for _, section := range e.Sections {
		line, _, _ := bytes.Cut(e.host.Blob(e.Text)[section.Start:], []byte("\n"))
		places = append(places, fmt.Sprintf("%s%.0d: %s", section.Sheet, section.Slide, line))
	}
	return places
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// entries are those of a zip file, by name.
type entries map[string]string

func (e entries) with(more entries) entries {
	maps.Copy(e, more)
	return e
}

func (e entries) zip() []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(e)) {
		entry, _ := archive.CreateHeader(&zip.FileHeader{Name: name}) // writing to memory cannot fail
		_, _ = io.WriteString(entry, e[name])
	}
	archive.Close()
	return file.Bytes()
}

func unzip(t testing.TB, file []byte) entries {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	all := entries{}
	for _, entry := range archive.File {
		var content strings.Builder
		stream, err := entry.Open()
		if err == nil {
			_, err = io.Copy(&content, stream)
		}
		if err != nil {
			t.Fatal(err)
		}
		all[entry.Name] = content.String()
	}
	return all
}

// openXML returns a file with a main part, which links to each of some others.
// The name of one of those, without its extension, is its id and its kind.
func openXML(main string, others entries) entries {
	links := ""
	for name := range others {
		id := strings.TrimSuffix(name, filepath.Ext(name))
		links += fmt.Sprintf(`<Relationship Id=%q Type="x/%s" Target=%q/>`, id, id, name)
	}
	return entries{
		"_rels/.rels":         `<Relationships><Relationship Type="x/officeDocument" Target="/main.xml"/></Relationships>`,
		"_rels/main.xml.rels": "<Relationships>" + links + "</Relationships>",
		"main.xml":            main,
	}.with(others)
}
