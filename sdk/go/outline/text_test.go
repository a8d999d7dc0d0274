package outline_test

import (
	"fmt"
	"slices"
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

func TestWhatEndsAndWhatGoesOn(t *testing.T) {
	var w outline.Text
	write := func(kind abi.BlockKind, level int) {
		w.Start(kind, level)
		w.Write("a")
	}
	write(abi.Heading, 1)
	write(abi.Heading, 2)
	w.EndSection(2)
	write(abi.LeadIn, 0)
	write(abi.Field, 0)
	write(abi.Paragraph, 0)
	w.Mark(abi.Field) // the lines of a form share their lead-in
	write(abi.LeadIn, 0)
	write(abi.Row, 0)
	write(abi.TableHead, 0) // so do the parts of a table
	write(abi.LeadIn, 0)
	write(abi.Item, 1)
	write(abi.Term, 1) // but a term is no part of a list of items
	_, blocks, _ := w.Finish()
	var parents []int
	for i := range blocks.Len() {
		if block := blocks.Block(i); block.Kind != abi.Cell {
			parents = append(parents, block.Parent)
		}
	}
	if want := []int{-1, 0, 0, 2, 2, 0, 5, 5, 0, 10, 0}; !slices.Equal(parents, want) {
		t.Errorf("the parents are %v, want %v", parents, want)
	}
}

func TestATitleIsOneShortLine(t *testing.T) {
	if got := outline.Title(" a\n" + strings.Repeat("€", 200)); got != "a "+strings.Repeat("€", 99) {
		t.Errorf("got %q", got)
	}
}

func TestAListThatCountsAnewLeavesTheEarlierLeadIn(t *testing.T) {
	for before, want := range map[string]int{"smoke": abi.NoParent, "bring these:": 0} {
		var text outline.Text
		text.Write("Never:")
		for _, item := range []string{before, "1. Wash.", "2. Sign."} {
			text.Start(abi.Item, 1)
			text.Write(item)
		}
		_, blocks, _ := text.Finish()
		if bullet, last := blocks.Block(1), blocks.Block(3); bullet.Parent != 0 || last.Parent != want {
			t.Errorf("after %q the parents are %d and %d, want 0 and %d", before, bullet.Parent, last.Parent, want)
		}
	}
}

func TestAListThatCountsOnKeepsItsLeadIn(t *testing.T) {
	for _, c := range []struct {
		between, item string
		parent        int
	}{
		{"That includes vapes.", "2. Drink.", 0},
		{"Always:", "2. Wash.", 2},
		{"Do wash.", "1. Use soap.", 2},
		{"Do wash.", "Use soap.", 2},
	} {
		var text outline.Text
		for i, words := range []string{"Never:", "1. Smoke.", c.between, c.item} {
			text.Start([]abi.BlockKind{abi.Paragraph, abi.Item}[i%2], i%2)
			text.Write(words)
		}
		if _, blocks, _ := text.Finish(); blocks.Block(3).Parent != c.parent {
			t.Errorf("%q after %q is under block %d, want %d", c.item, c.between, blocks.Block(3).Parent, c.parent)
		}
	}
}
