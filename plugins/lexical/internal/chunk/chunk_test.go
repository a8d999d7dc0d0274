package chunk

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

func texts() *rapid.Generator[string] {
	fragment := rapid.SampledFrom([]string{
		"Records are kept. ", "They are not ", "United States ", "and so on ", "Dr. ", "The end. ", "3. ", "7 years. ",
		"\n", "\r\n", "\n\n", "\n# Heading\n", "\n- ", "\n| a | b |\n", "\n```\n", "\n-v ", "So:", "- ", "记录保存七年。", "é😀", "Да. ", "Why? ",
	})
	return rapid.Map(rapid.SliceOfN(fragment, 0, 80), func(parts []string) string { return strings.Join(parts, "") })
}

func cut(t rapid.TB, text string, chars, overlap int) []abi.Span {
	cutter, err := New(abi.Chunking{ChunkChars: &chars, OverlapChars: &overlap})
	if err != nil {
		t.Fatal(err)
	}
	var spans []abi.Span
	for _, p := range cutter.Append(nil, "", text) {
		spans = append(spans, p.Span)
	}
	return spans
}

func TestPassagesKeepTheirLimitsAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, chars := texts().Draw(t, "text"), rapid.IntRange(1, 300).Draw(t, "chars")
		overlap := rapid.IntRange(0, chars-1).Draw(t, "overlap")
		covered, last := make([]bool, len(text)), abi.Span{-1, 0}
		for _, span := range cut(t, text, chars, overlap) {
			passage := text[span[0]:span[1]]
			if passage == "" || !utf8.ValidString(passage) || utf8.RuneCountInString(passage) > chars {
				t.Fatalf("passage %q", passage)
			}
			if span[0] <= last[0] || span[1] <= last[1] || utf8.RuneCountInString(text[min(span[0], last[1]):last[1]]) > overlap {
				t.Fatalf("%v follows %v", span, last)
			}
			for i := span[0]; i < span[1]; i++ {
				covered[i] = true
			}
			last = span
		}
		for _, span := range sentence.Split(text) {
			if slices.Contains(covered[span[0]:span[1]], false) {
				t.Fatalf("lost some of %q", text[span[0]:span[1]])
			}
		}
	})
}

// A reasoner splits a passage without seeing around it, and must not find a
// sentence that the document lacks.
func TestPassagesHoldWholeSentences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := texts().Draw(t, "text")
		whole, longest := sentence.Split(text), 1
		for _, span := range whole {
			longest = max(longest, span.Len())
		}
		for _, span := range cut(t, text, 3*longest+20, longest) {
			for _, found := range sentence.Split(text[span[0]:span[1]]) {
				found = found.Shift(span[0])
				if !slices.ContainsFunc(whole, func(s abi.Span) bool { return s[0] == found[0] }) ||
					!slices.ContainsFunc(whole, func(s abi.Span) bool { return s[1] == found[1] }) {
					t.Fatalf("%q is not whole in passage %q", text[found[0]:found[1]], text[span[0]:span[1]])
				}
			}
		}
	})
}

func TestPassagesStartAtHeadingsAndOverlapWithin(t *testing.T) {
	const text = "# First\nOne is here. Two is here.\n# Next\nThree is here. Four is here. Five is here. Six is here."
	var got []string
	for _, span := range cut(t, text, 50, 15) {
		got = append(got, text[span[0]:span[1]])
	}
	want := []string{"# First\nOne is here. Two is here.", "# Next\nThree is here. Four is here. Five is here.", "Five is here. Six is here."}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPassagesKnowWhatTheyStandIn(t *testing.T) {
	const text = "Top\n===\nOne is here.\n## Left\nTwo is here. Three is here.\n## Right\n```sh\n# not a heading\n\nrun this for me\n```\nFour is here."
	cutter, err := New(abi.Chunking{ChunkChars: new(24), OverlapChars: new(0)})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range cutter.Append(nil, "", text) {
		got = append(got, p.Context+text[p.Span[0]:p.Span[0]+4])
	}
	want := []string{"Top\n", "# Top\n## L", "# Top\n## Left\nThre", "# Top\n## R", "# Top\n## Right\n```\n# no", "# Top\n## Right\n```\nrun ", "# Top\n## Right\nFour"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheLinesOfABlockShareTheirContext(t *testing.T) {
	text := "# Log\n```\n" + strings.Repeat("OK\n", 5000)
	if made := testing.AllocsPerRun(1, func() { cut(t, text, 2000, 0) }); made > 100 {
		t.Errorf("%v allocations", made)
	}
}

func TestImpossibleWishes(t *testing.T) {
	for _, wish := range []abi.Chunking{
		{ChunkChars: new(0)}, {OverlapChars: new(-1)}, {OverlapChars: new(defaultChars)}, {ChunkChars: new(9), OverlapChars: new(9)},
	} {
		if _, err := New(wish); err == nil {
			t.Errorf("accepted %+v", wish)
		}
	}
}
