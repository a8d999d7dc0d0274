package corpus

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// outlineOf has a block of one byte for each letter: a heading, a paragraph, an
// item at some level, a table's head, a row or a page's footer.
func outlineOf(letters string) abi.Outline {
	kinds := map[rune]abi.BlockKind{'h': abi.Heading, 'p': abi.Paragraph, '1': abi.Item, '2': abi.Item, 'T': abi.TableHead, 'R': abi.Row, 'f': abi.Furniture}
	var b outline.Builder
	for i, letter := range letters {
		b.Add(kinds[letter], abi.Span{i, i + 1}, map[rune]int{'h': 1, '1': 1, '2': 2}[letter])
		if strings.ContainsRune("TR", letter) {
			b.Add(abi.Cell, abi.Span{i, i + 1}, 0)
		}
	}
	return b.Outline()
}

func TestListsAndTablesGoOnFromOneRangeToTheNext(t *testing.T) {
	const letters = "hp12f21p1phpTRfRRTRp"
	for first := range len(letters) {
		for second := first; second < len(letters); second++ {
			var j joiner
			j.add(outlineOf(letters[:first]), 0)
			j.add(outlineOf(letters[first:second]), first)
			j.add(outlineOf(letters[second:]), second)
			if !bytes.Equal(j.rows, outlineOf(letters)) {
				t.Errorf("%s, %s and %s differ from the whole", letters[:first], letters[first:second], letters[second:])
			}
		}
	}
}
