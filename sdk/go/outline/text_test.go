package outline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

func TestTextAndItsOutlineAgree(t *testing.T) {
	var w outline.Text
	w.Write(" Limits  of 10" + outline.Raise("6") + ":\n")
	w.Start(abi.Heading, 1) // has no words
	w.Section(abi.Section{Page: 2})
	w.Start(abi.Row, 0)
	w.NextCell()
	w.Write(" H" + outline.Lower("2") + "O ")
	w.NextCell()
	text, blocks, sections := w.Finish()
	if err := blocks.Check(len(text)); err != nil {
		t.Fatal(err)
	}
	var got []string
	for i := range blocks.Len() {
		block := blocks.Block(i)
		got = append(got, fmt.Sprintf("%s %d %q", block.Kind, block.Parent, text[block.Span[0]:block.Span[1]]))
	}
	const want = `lead_in -1 "Limits of 10⁶:", row 0 "\tH₂O\t", cell 1 "", cell 1 "H₂O", cell 1 ""`
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if len(sections) != 1 || sections[0] != (abi.Section{Start: blocks.Block(1).Span[0], Page: 2}) {
		t.Errorf("sections: %v", sections)
	}
}
