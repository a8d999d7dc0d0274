// Package outlinetest draws outlines, so that a test can compare one with a picture.
package outlinetest

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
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
			if cells++; cells > 1 {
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
