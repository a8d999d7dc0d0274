package framed

import (
	"slices"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/lexical/words/wordstest"
)

func TestPassagesAreReadWithTheirFramesAndWithoutMarkup(t *testing.T) {
	d := wordstest.Markdown("a.md", "# Handbook\n\n## Gifts\n\n### Suppliers\n\nStaff must **not**:\n\n"+
		"- accept [gifts](https://example.com/gifts)\n- borrow ~~cars or~~ money\n\n### Customers\n\nLunch is\nfine.\n")
	shard := abi.AppendShard(nil, []abi.ShardEntry{{ID: d.ID, Title: d.Title, Text: []byte(d.Text), Size: len(d.Text)}})
	outlines := abi.AppendShard(nil, []abi.ShardEntry{{ID: d.ID, Text: d.Outline, Size: len(d.Outline)}})
	var got []string
	err := words.Chunks(shard, outlines, abi.Chunking{}, func(evidence *abi.Evidence, _ int) {
		source := New(evidence)
		for _, span := range source.Passages() {
			got = append(got, source.Text(span))
		}
		if last := evidence.Outline[len(evidence.Outline)-1]; last.Kind == abi.Withdrawn {
			got = append(got, source.Text(evidence.Outline[last.Parent].Span))
		}
	})
	want := []string{
		"Handbook: Handbook. Gifts. Suppliers. Staff must not: accept gifts. borrow money",
		"Handbook > Gifts > Suppliers: Staff must not: borrow money",
		"Handbook > Gifts: Customers. Lunch is fine.",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
