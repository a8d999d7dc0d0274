package outline_test

import (
	"math/rand/v2"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

func TestWhatGovernsEachBlock(t *testing.T) {
	blocks := []struct {
		kind   abi.BlockKind
		level  int
		parent int
		became abi.BlockKind
	}{
		0:  {abi.Heading, 1, -1, ""},
		1:  {abi.Paragraph, 0, 0, abi.LeadIn},
		2:  {abi.Item, 1, 1, ""},
		3:  {abi.Item, 2, 2, ""},
		4:  {abi.Furniture, 0, -1, ""},
		5:  {abi.Item, 1, 1, ""},
		6:  {abi.Paragraph, 1, 5, ""},
		7:  {abi.Paragraph, 0, 0, abi.LeadIn},
		8:  {abi.Item, 1, 7, ""},
		9:  {abi.Heading, 2, 0, ""},
		10: {abi.TableHead, 0, 9, ""},
		11: {abi.Row, 0, 10, ""},
		12: {abi.Note, 0, 9, ""},
		13: {abi.Row, 0, 10, ""},
		14: {abi.Heading, 2, 0, ""},
		15: {abi.LeadIn, 0, 14, ""},
		16: {abi.CodeBlock, 0, 15, ""},
		17: {abi.Term, 1, 14, ""},
		18: {abi.Paragraph, 1, 17, ""},
		19: {abi.Paragraph, 0, 14, ""},
	}
	var b outline.Builder
	for i, block := range blocks {
		b.Add(block.kind, abi.Span{i, i + 1}, block.level)
	}
	for i, want := range blocks {
		if want.became != "" {
			want.kind = want.became
		}
		if got := b.Outline().Block(i); got.Kind != want.kind || got.Parent != want.parent {
			t.Errorf("block %d is a %s under %d, want a %s under %d", i, got.Kind, got.Parent, want.kind, want.parent)
		}
	}
}

func TestAnyOrderOfBlocksGivesAValidOutline(t *testing.T) {
	kinds := []abi.BlockKind{abi.Paragraph, abi.Heading, abi.LeadIn, abi.Item, abi.Term, abi.TableHead, abi.Row, abi.Note, abi.Furniture, abi.Withdrawn}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var b outline.Builder
		for i := range 30 {
			kind := kinds[random.IntN(len(kinds))]
			level := random.IntN(4)
			if kind == abi.Item && random.IntN(2) == 0 {
				b.ResumeList(level)
			}
			b.Add(kind, abi.Span{4 * i, 4*i + 3}, level)
			if kind == abi.Row {
				b.Add(abi.Cell, abi.Span{4*i + 1, 4*i + 3}, 0)
			}
		}
		if err := b.Outline().Check(120); err != nil {
			t.Fatal(err)
		}
		if b.Outline().Check(118) == nil {
			t.Fatal("an outline passes for a text that is too short for it")
		}
	}
}
