// Package outlinetest calls readers and draws their outlines, so that a test can
// compare one with a picture.
package outlinetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// Draw gives a line for each block, indented under its parent. Bars part a
// row's cells, withdrawn text stands in «guillemets», and ⏎ is a line break.
// It fails the test unless the outline is well formed.
func Draw(t testing.TB, text []byte, blocks abi.Outline) string {
	t.Helper()
	if err := blocks.Check(len(text)); err != nil {
		t.Fatalf("%v, for %.500q", err, text)
	}
	var picture strings.Builder
	depths, cells := make([]int, blocks.Len()), 0
	for i := range blocks.Len() {
		block := blocks.Block(i)
		words := strings.NewReplacer("\r\n", "⏎", "\n", "⏎").Replace(string(text[block.Span[0]:block.Span[1]]))
		if block.Parent != abi.NoParent {
			depths[i] = depths[block.Parent] + 1
		}
		switch {
		case block.Kind == abi.Cell:
			cells++
			if cells > 1 {
				picture.WriteString("|")
			}
			picture.WriteString(words)
		case block.Kind == abi.Withdrawn && block.Parent != abi.NoParent:
			picture.WriteString(" «" + words + "»")
		default:
			if block.Kind == abi.Row || block.Kind == abi.TableHead {
				words, cells = "", 0
			}
			picture.WriteString("\n" + strings.Repeat("  ", depths[i]) + string(block.Kind) + " " + words)
		}
	}
	return strings.TrimPrefix(picture.String(), "\n")
}

// Want fails the test unless the outline looks like the picture, which may
// start with a line break.
func Want(t testing.TB, text []byte, blocks abi.Outline, picture string) {
	t.Helper()
	if got, want := Draw(t, text, blocks), strings.TrimPrefix(picture, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// Document is what a reader gave.
type Document struct {
	abi.ExtractOutput
	// Host holds the blobs, the first of which is the file.
	Host   *guesttest.Host
	Words  []byte
	Blocks abi.Outline
}

// Extract calls a reader's export on a file.
func Extract(t testing.TB, export func() int32, extension string, file []byte) (Document, error) {
	d := Document{Host: guesttest.New(t)}
	input := abi.ExtractInput{File: d.Host.AddBlob(file), Extension: extension, FirstPage: 1, MaxPages: 1}
	if err := d.Host.CallJSON(export, input, &d.ExtractOutput); err != nil {
		return d, err
	}
	d.Words, d.Blocks = d.Host.Blob(d.Text), d.Host.Blob(d.Outline)
	if !utf8.Valid(d.Words) || d.Blocks.Check(len(d.Words)) != nil {
		t.Fatalf("a malformed text or outline: %.500q", d.Words)
	}
	return d, nil
}

// File returns one from the package's testdata.
func File(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// Survives fails the test if a reader panics, or gives a malformed result. It may refuse the file.
func Survives(t testing.TB, export func() int32, extension string, file []byte) {
	if _, err := Extract(t, export, extension, file); err != nil && strings.HasPrefix(err.Error(), "panic") {
		t.Fatal(err)
	}
}
