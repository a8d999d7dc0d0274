package library

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
)

func pin(t *testing.T, documents ...corpus.Document) *corpus.Snapshot {
	return must.Get(corpus.PinDocuments(t.Context(), documents, corpus.Options{Blobs: blob.NewStore(t.TempDir())}))
}

// spell writes parts with a bar between them, and signs for each style.
func spell(parts []Part) string {
	var spelt []string
	for _, part := range parts {
		var text strings.Builder
		for _, piece := range part.Pieces {
			switch {
			case piece.Withdrawn:
				text.WriteString("∅")
			case piece.Marked:
				text.WriteString("«" + piece.Text + "»")
			case piece.Strong, piece.Emphasis, piece.Code:
				text.WriteString("‹" + piece.Text + "›")
			default:
				text.WriteString(piece.Text)
			}
		}
		spelt = append(spelt, text.String())
	}
	return strings.Join(spelt, "|")
}

func asMarkdown(source string) []Part {
	text := newStyled(abi.Block{Span: abi.Span{7, 7 + len(source)}, Text: source})
	text.readMarkdown(nil)
	return text.parts(text.sentences())
}

func TestMarkdownReadsAsItsReaderSeesIt(t *testing.T) {
	for source, want := range map[string]string{
		"Do **not** pay. Use `rm *`.":              "Do ‹not› pay. |Use ‹rm *›.",
		"See [leave](https://x.org/a.B?C). Go on.": "See leave. |Go on.",
		`See [leave]({% page "a b" %}).`:           "See leave.",
		"One line\r\nGoes on.":                     "One line\r\nGoes on.",
		`2 \* 3 &amp; 4 * 5 * 6, snake_case_name`:  "2 * 3 & 4 * 5 * 6, snake_case_name",
		`a<br>b <a href="x">c</a>`:                 "a b c",
		"10<sup>2</sup> for <your name>":           "10<sup>2</sup> for <your name>",
		"      indented":                           "      indented",
	} {
		if got := spell(asMarkdown(source)); got != want {
			t.Errorf("%q reads as %q, not %q", source, got, want)
		}
	}
}

func FuzzMarkdownLosesOnlyMarkup(f *testing.F) {
	for _, seed := range []string{"*a* **b**\n\n    c", "`é`` [a](<b>) ![c](d)", "<b\nc>\t[x]({{ y }})\\", "a\x00 ` ` `` a ``"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if !utf8.ValidString(source) {
			t.Skip()
		}
		got := spell(asMarkdown(source))
		// Only a link's target, a tag or an entity has letters that are not shown.
		if !utf8.ValidString(got) || (!strings.ContainsAny(source, "(<&") && strings.Count(got, "a") != strings.Count(source, "a")) {
			t.Errorf("%q reads as %q", source, got)
		}
	})
}

const rates = "Rates\nCity\tLimit\nParis\t190\nRome\t\nPay SECRET promptly. Keep the café's receipt.\nPage 1\n"

// at returns the span of some text of rates.
func at(text string) abi.Span { return abi.Span{0, len(text)}.Shift(strings.Index(rates, text)) }

func pinRates(t *testing.T) *corpus.Snapshot {
	var outline abi.Outline
	for _, block := range []abi.Block{
		{Kind: abi.Heading, Span: at("Rates"), Parent: abi.NoParent},
		{Kind: abi.TableHead, Span: at("City\tLimit")},
		{Kind: abi.Cell, Span: at("City"), Parent: 1},
		{Kind: abi.Cell, Span: at("Limit"), Parent: 1},
		{Kind: abi.Row, Span: at("Paris\t190"), Parent: 1},
		{Kind: abi.Cell, Span: at("Paris"), Parent: 4},
		{Kind: abi.Cell, Span: at("190"), Parent: 4},
		{Kind: abi.Row, Span: at("Rome\t"), Parent: 1},
		{Kind: abi.Cell, Span: at("Rome"), Parent: 7},
		{Kind: abi.Cell, Span: abi.Span{}.Shift(at("Rome\t")[1]), Parent: 7},
		{Kind: abi.Paragraph, Span: at("Pay SECRET promptly. Keep the café's receipt.")},
		{Kind: abi.Withdrawn, Span: at("SECRET"), Parent: 10},
		{Kind: abi.Furniture, Span: at("Page 1"), Parent: abi.NoParent},
	} {
		outline = outline.Append(block)
	}
	return pin(t, corpus.Document{ID: "rates", Text: rates, Outline: outline}, corpus.Document{ID: "other", Text: "No outline.\n\nTwo lines."})
}

func spellAll(excerpt *Excerpt) string {
	var lines []string
	for _, block := range excerpt.Blocks {
		lines = append(lines, fmt.Sprint(block.Kind, " ", spell(block.Parts)))
	}
	return strings.Join(lines, "\n")
}

func TestAnExcerptHasWholeBlocksAfterTheirFrame(t *testing.T) {
	library := New(pinRates(t))
	for _, c := range []struct {
		id     string
		span   abi.Span
		around int
		want   string
	}{
		{"rates", at("190"), 0, "heading Rates\ntable_head City|Limit\nrow Paris|«190»"},
		{"rates", at("Rome"), 0, "heading Rates\ntable_head City|Limit\nrow «Rome»|"},
		{"rates", at("receipt"), 99, "heading Rates\ntable_head City|Limit\nrow Paris|190\nrow Rome|\nparagraph Pay ∅ promptly. |Keep the café's «receipt»."},
		{"other", abi.Span{3, 10}, 0, "text No «outline»."},
	} {
		if got := spellAll(must.Get(library.Excerpt(c.id, c.span, c.around))); got != c.want {
			t.Errorf("%v of %s is\n%s\nnot\n%s", c.span, c.id, got, c.want)
		}
	}
}

func TestNoExcerptShowsWhatIsWithdrawnOrWithheld(t *testing.T) {
	snapshot := pinRates(t)
	whole, some := New(snapshot), OfPassages(snapshot, map[string][]abi.Span{"rates": {at("Rome\t\nPay SECRET promptly.")}})
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.IntRange(0, len(rates)).Draw(t, "start")
		span, around := abi.Span{start, start + rapid.IntRange(0, 20).Draw(t, "length")}, rapid.IntRange(0, 99).Draw(t, "around")
		for library, hidden := range map[*Library][]string{whole: {"S", "T"}, some: {"S", "T", "190", "Keep"}} {
			excerpt, err := library.Excerpt("rates", span, around)
			if errors.Is(err, ErrSpan) || (library == some && errors.Is(err, ErrWithheld)) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			for _, text := range hidden {
				if got := spellAll(excerpt); strings.Contains(got, text) {
					t.Fatalf("%q is in %q", text, got)
				}
			}
		}
	})
	if _, err := some.Excerpt("other", abi.Span{}, 99); !errors.Is(err, ErrWithheld) {
		t.Errorf("a document that was not retrieved gives %v", err)
	}
}

func TestContentsComeInPages(t *testing.T) {
	library := New(pin(t, corpus.Document{ID: "hr/Leave", Text: "a"}, corpus.Document{ID: "hr/pay", Text: "b"}, corpus.Document{ID: "it/leave", Text: "c"}))
	first := must.Get(library.Contents(Query{Name: "LEAVE", Limit: 1}))
	second := must.Get(library.Contents(Query{Name: "LEAVE", Limit: 1, After: first.Next}))
	if got := fmt.Sprint(first.Total, first.Matching, first.Documents, second.Documents, second.Next); got != "3 2 [{hr/Leave  1}] [{it/leave  1}]" {
		t.Error(got)
	}
}
