package corpus

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// write adds a block. In a row or a table's head, "|" divides the cells.
func write(w *outline.Text, kind abi.BlockKind, level int, words string) {
	w.Start(kind, level)
	for i, cell := range strings.Split(words, "|") {
		if i > 0 {
			w.NextCell()
		}
		w.Write(cell)
	}
}

func written(w *outline.Text) Document {
	text, blocks, _ := w.Finish()
	return Document{ID: "d", Text: string(text), Outline: blocks}
}

// around words the blocks around the first place that has a quote.
func around(t *testing.T, s *Snapshot, id, quote string) string {
	t.Helper()
	text := textOf(t, s, id)
	at := strings.Index(text, quote)
	var lines []string
	for _, block := range must.Get(s.Outline(id, abi.Span{at, at + len(quote)})) {
		words := text[at+block.Span[0] : at+block.Span[1]]
		before := text[at+min(block.Span[0], 0) : at+min(block.Span[1], 0)]
		if given := block.Text != "" || block.Span[1] <= 0 && !block.Kind.Inner(); given && block.Text != before {
			t.Errorf("the block of %q has the text %q", words, block.Text)
		}
		lines = append(lines, fmt.Sprintf("%s(%s)%d", block.Kind, words, block.Parent))
	}
	return strings.Join(lines, " ")
}

func TestOutlineListsWhatGovernsAPassage(t *testing.T) {
	var w outline.Text
	write(&w, abi.Heading, 1, "Gifts")
	write(&w, abi.Paragraph, 0, "Staff must not:")
	write(&w, abi.Item, 1, "lie")
	write(&w, abi.Item, 1, "accept gifts")
	write(&w, abi.Heading, 2, "Limits")
	write(&w, abi.TableHead, 0, "Who|Sum|Note")
	write(&w, abi.Row, 0, "Clerk|10|")
	write(&w, abi.Row, 0, "Chief|50|rare")
	s := pinDocuments(t, written(&w), Document{ID: "plain", Text: "gifts"})
	const table = "heading(Gifts)-1 heading(Limits)0 table_head(Who\tSum\tNote)1 cell(Who)2 cell(Sum)2 cell(Note)2 "
	for quote, want := range map[string]string{
		"accept":      "heading(Gifts)-1 lead_in(Staff must not:)0 item(accept gifts)1",
		"not:\n\nlie": "heading(Gifts)-1 lead_in(Staff must not:)0 item(lie)1",
		"Clerk\t10\t": table + "row(Clerk\t10\t)2 cell(Clerk)6 cell(10)6 cell()6",
		"50":          table + "row(Chief\t50\trare)2 cell(Chief)6 cell(50)6",
		"\n\n":        "",
	} {
		if got := around(t, s, "d", quote); got != want {
			t.Errorf("around %q:\n got %q\nwant %q", quote, got, want)
		}
	}
	if got := must.Get(s.Outline("plain", abi.Span{0, 5})); got != nil {
		t.Errorf("a document without an outline has %v", got)
	}
}

func TestAGoverningBlockIsWholeOrClippedBetweenWords(t *testing.T) {
	words := func(n int) string { return strings.TrimSpace(strings.Repeat("overnight ", n)) }
	for _, c := range []struct {
		kind       abi.BlockKind
		text, want string
	}{
		{abi.LeadIn, "Never, " + words(400) + ":", "Never, " + words(400) + ":"},
		{abi.LeadIn, words(500) + ":", "… " + words(409) + ":"},
		{abi.Heading, words(500), words(409) + " …"},
		{abi.LeadIn, strings.Repeat("日", 2000) + "::", "… " + strings.Repeat("日", 1364) + "::"},
		{abi.Heading, strings.Repeat("日", 2000), strings.Repeat("日", 1365) + " …"},
	} {
		var w outline.Text
		write(&w, c.kind, 0, c.text)
		write(&w, abi.Item, 1, "smoke")
		d := written(&w)
		at := strings.Index(d.Text, "smoke")
		block := must.Get(pinDocuments(t, d).Outline("d", abi.Span{at, at + 1}))[0]
		if got := block.Marked(block.Text); got != c.want || block.Text != d.Text[at+block.Span[0]:at+block.Span[1]] {
			t.Errorf("a %s of %d bytes is given as %q", c.kind, len(c.text), got)
		}
	}
}

func TestAPassageWithinALeadInHasItsStart(t *testing.T) {
	for filler, clipped := range map[int]bool{100: false, 1000: true} {
		var w outline.Text
		write(&w, abi.LeadIn, 0, "Never, "+strings.Repeat("ever, ", filler)+"do this:")
		write(&w, abi.Item, 1, "smoke")
		d := written(&w)
		block := must.Get(pinDocuments(t, d).Outline("d", abi.Span{strings.Index(d.Text, "do this"), len(d.Text)}))[0]
		if want := map[bool]string{false: "Never, ever", true: "… ever, ever"}[clipped]; !strings.HasPrefix(block.Marked(block.Text), want) {
			t.Errorf("it starts %.20q, not %q", block.Marked(block.Text), want)
		}
	}
}

func TestWithdrawnTextIsClippedWithItsBlock(t *testing.T) {
	var b outline.Builder
	b.Add(abi.Heading, abi.Span{0, 5000}, 1)
	b.Add(abi.Withdrawn, abi.Span{maxGoverning - 2, 4200}, 0)
	b.Add(abi.Withdrawn, abi.Span{4300, 4400}, 0)
	b.Add(abi.Item, abi.Span{5001, 5004}, 1)
	s := pinDocuments(t, Document{ID: "d", Text: strings.Repeat("a", 5000) + "\nrow", Outline: b.Outline()})
	if got := around(t, s, "d", "row"); !strings.HasSuffix(got, "a)-1 withdrawn(aa)0 item(row)0") {
		t.Errorf("got %s", got)
	}
}

func TestAChainOfParentsIsBounded(t *testing.T) {
	var w outline.Text
	for level := 1; level < 100; level++ {
		write(&w, abi.Item, level, fmt.Sprint("level ", level))
	}
	got := around(t, pinDocuments(t, written(&w)), "d", "level 99")
	if !strings.HasPrefix(got, "item(level 67)-1 item(level 68)0 ") || strings.Count(got, "item") != maxAncestors+1 {
		t.Errorf("got %s", got)
	}
}

func TestOutlineAgreesWithAScan(t *testing.T) {
	store := newStore(t)
	kinds := []abi.BlockKind{abi.Heading, abi.Paragraph, abi.Item, abi.Term, abi.TableHead, abi.Row, abi.Note, abi.Furniture}
	rapid.Check(t, func(r *rapid.T) {
		var w outline.Text
		for range rapid.IntRange(1, 20).Draw(r, "blocks") {
			write(&w, rapid.SampledFrom(kinds).Draw(r, "kind"), rapid.IntRange(1, 3).Draw(r, "level"), rapid.StringMatching(`a[b|]{0,4}`).Draw(r, "words"))
		}
		d := written(&w)
		start := rapid.IntRange(0, len(d.Text)-1).Draw(r, "start")
		span := abi.Span{start, rapid.IntRange(start+1, len(d.Text)).Draw(r, "end")}
		var want, got []abi.Span
		for i := range d.Outline.Len() {
			if block := d.Outline.Block(i); !block.Kind.Inner() && overlaps(block.Span, span) {
				for ; i != abi.NoParent; i = d.Outline.Block(i).Parent {
					want = append(want, d.Outline.Block(i).Span)
				}
			}
		}
		blocks := must.Get(must.Get(PinDocuments(t.Context(), []Document{d}, Options{Blobs: store})).Outline("d", span))
		for i, block := range blocks {
			if !block.Kind.Inner() && block.Span[1] > 0 {
				for ; i != abi.NoParent; i = blocks[i].Parent {
					got = append(got, blocks[i].Span.Shift(start))
				}
			}
		}
		if !slices.Equal(got, want) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestTheOutlineOfALargeDocumentLiesBesideItsParts(t *testing.T) {
	var w outline.Text
	write(&w, abi.Heading, 1, "Top")
	write(&w, abi.Paragraph, 0, strings.Repeat("word ", 1<<20)+"crossing")
	for i := range 300_000 {
		write(&w, abi.Heading, 2, fmt.Sprint("Heading ", i))
	}
	s := pinDocuments(t, written(&w))
	if got := around(t, s, "d", "Heading 299999"); got != "heading(Top)-1 heading(Heading 299999)0" {
		t.Errorf("got %s", got)
	}
	parts := must.Get(s.findOutline("d", must.Get(s.text.find("d"))))
	if len(parts) != 3 || parts[0].Text.Len() != 2*abi.OutlineRow || parts[1].Offset != abi.OutlineRow {
		t.Errorf("the parts are %+v", parts)
	}
	if outlines := s.Outlines(); len(outlines) != len(s.Shards()) || slices.Contains(outlines, "") {
		t.Errorf("outlines %v beside %v", outlines, s.Shards())
	}
}
