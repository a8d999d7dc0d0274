package chunk

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/markup"
	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
)

func texts() *rapid.Generator[string] {
	fragment := rapid.SampledFrom([]string{
		"Records are kept. ", "They are not ", "United States ", "and so on ", "Dr. ", "The end. ", "3. ", "7 years. ",
		"\n", "\r\n", "\n\n", "\n# Heading\n", "\n- ", "\n| a | b |\n", "\n```\n", "\n-v ", "So:", "- ", "记录保存七年。", "é😀", "Да. ", "Why? ",
		"~~gone~~ ", "\n<!-- gone -->\n",
	})
	return rapid.Map(rapid.SliceOfN(fragment, 0, 80), func(parts []string) string { return strings.Join(parts, "") })
}

// pageOf reads a text as Markdown, or else gives it no outline.
func pageOf(text string, outlined bool) layout.Page {
	var blocks []abi.Block
	if _, outline := markup.Markdown([]byte(text)); outlined {
		for i := range outline.Len() {
			blocks = append(blocks, outline.Block(i))
		}
	}
	return layout.New(text, blocks)
}

func cut(t rapid.TB, page layout.Page, chars, overlap int) []abi.Span {
	cutter, err := New(abi.Chunking{ChunkChars: &chars, OverlapChars: &overlap})
	if err != nil {
		t.Fatal(err)
	}
	var spans []abi.Span
	for _, p := range cutter.Append(nil, page) {
		spans = append(spans, p.Span)
	}
	return spans
}

func TestPassagesKeepTheirLimitsAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, chars := texts().Draw(t, "text"), rapid.IntRange(1, 300).Draw(t, "chars")
		overlap := rapid.IntRange(0, chars-1).Draw(t, "overlap")
		page := pageOf(text, rapid.Bool().Draw(t, "outlined"))
		covered, last := make([]bool, len(text)), abi.Span{-1, 0}
		for _, span := range cut(t, page, chars, overlap) {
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
		for _, span := range sentences(page) {
			if slices.Contains(covered[span[0]:span[1]], false) {
				t.Fatalf("lost some of %q", text[span[0]:span[1]])
			}
		}
	})
}

func sentences(page layout.Page) (spans []abi.Span) {
	for i := range page.Blocks {
		if layout.Running(page.Blocks[i].Kind) {
			spans = page.AppendSentences(spans, &page.Blocks[i])
		}
	}
	return spans
}

func TestPassagesHoldWholeSentencesAndNothingWithdrawnBetweenThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page := pageOf(texts().Draw(t, "text"), true)
		whole, longest := sentences(page), 1
		for _, span := range whole {
			longest = max(longest, span.Len())
		}
		within := func(at int) bool {
			return slices.ContainsFunc(whole, func(s abi.Span) bool { return s[0] < at && at < s[1] })
		}
		for _, span := range cut(t, page, longest+1, longest) {
			if within(span[0]) || within(span[1]) {
				t.Fatalf("passage %q cuts a sentence", page.Cut(span))
			}
			for _, gone := range page.Withdrawn {
				if span[0] < gone[1] && gone[0] < span[1] && !within(gone[0]) {
					t.Fatalf("passage %v has what is withdrawn at %v", span, gone)
				}
			}
		}
	})
}

func TestPassagesFollowTheOutline(t *testing.T) {
	const text = "---\na: b\n---\n# Top\n## First\nOne is here.\n## Next\nThree is here. Four is here. Five is here. Six is here.\n" +
		"## List\nA word comes before it.\n\nNever:\n- steal\n- cheat\n- lie\n\n## Empty\n## Last\n~~Seven is gone.~~ Eight is here."
	var got []string
	for _, span := range cut(t, pageOf(text, true), 50, 15) {
		got = append(got, text[span[0]:span[1]])
	}
	want := []string{
		"Top\n## First\nOne is here.", "Next\nThree is here. Four is here.", "Four is here. Five is here. Six is here.",
		"List\nA word comes before it.", "Never:\n- steal\n- cheat\n- lie", "Empty", "Last", "Eight is here.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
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
