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

func TestAFrameHasWhatOnlyTheFileNameSays(t *testing.T) {
	for _, c := range [][3]string{
		{"offers/Canada.md", "Employment Agreement", "Canada > Employment Agreement: "},
		{"07-systems_access_policy.md", "System Access Policy", "System Access Policy: "},
		{"Acme terms v2.pdf", "", "Acme terms: "},
		{"clustering/README.md", "Clusters", "Clusters: "},
		{"doc-17", "", ""},
	} {
		source := New(&abi.Evidence{DocID: c[0], Title: c[1], Text: "Text."})
		if got := source.Frame(abi.Span{0, len("Text.")}); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}
