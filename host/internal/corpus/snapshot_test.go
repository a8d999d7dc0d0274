package corpus

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/record"
)

func pinDocuments(t testing.TB, documents ...Document) *Snapshot {
	t.Helper()
	s, err := PinDocuments(t.Context(), documents, Options{Blobs: newStore(t)})
	must.OK(t, err)
	must.OK(t, s.Check(t.Context()))
	return s
}

func TestCutAndAroundKeepToCharacters(t *testing.T) {
	store := newStore(t)
	rapid.Check(t, func(r *rapid.T) {
		texts := rapid.MapOfN(rapid.StringN(1, 5, -1), rapid.String(), 1, 8).Draw(r, "texts")
		var documents []Document
		for id, text := range texts {
			documents = append(documents, Document{ID: id, Text: text})
		}
		s := must.Get(PinDocuments(t.Context(), documents, Options{Blobs: store}))
		slices.SortFunc(documents, func(a, b Document) int { return strings.Compare(a.ID, b.ID) })
		d := rapid.SampledFrom(documents).Draw(r, "document")
		offset := rapid.IntRange(-1, len(d.Text)+1)
		span, n := abi.Span{offset.Draw(r, "start"), offset.Draw(r, "end")}, rapid.IntRange(0, 9).Draw(r, "n")

		got, err := s.Cut(d.ID, span)
		if span[0] < 0 || span.Len() < 0 || span[1] > len(d.Text) || !utf8.ValidString(d.Text[:span[0]]) || !utf8.ValidString(d.Text[:span[1]]) {
			if !errors.Is(err, ErrSpan) {
				r.Fatalf("Cut gave %q, %v", got, err)
			}
			return
		}
		before, after, _ := s.Around(d.ID, span, n)
		if got != d.Text[span[0]:span[1]] || before[1] != span[0] || after[0] != span[1] {
			r.Fatalf("Cut gave %q, %v; Around %v, %v", got, err, before, after)
		}
		for side, available := range map[abi.Span]int{before: span[0], after: len(d.Text) - span[1]} {
			if !utf8.ValidString(d.Text[side[0]:side[1]]) || side.Len() > n || side.Len() <= min(n, available)-utf8.UTFMax {
				r.Fatalf("Around gave %v", side)
			}
		}
	})
}

func TestALargeDocumentSpansShards(t *testing.T) {
	for unit, ending := range map[string]string{"One line.\nAnd another.\n\n": "\n\n", "😀日": ""} {
		text := strings.Repeat(unit, 9<<20/len(unit))
		s := pinDocuments(t, Document{ID: "big", Title: "Big", Text: text}, Document{ID: "small", Text: "x"})
		parts := must.Get(s.text.find("big"))
		if len(parts) != 3 || textOf(t, s, "big") != text || must.Get(s.TextDigest("big")) != record.Sum([]byte(text)) {
			t.Fatalf("%d parts do not give the text back", len(parts))
		}
		for _, part := range parts[1:] {
			if !strings.HasSuffix(text[:part.Offset], ending) || !utf8.RuneStart(text[part.Offset]) {
				t.Errorf("cut after %q", text[part.Offset-5:part.Offset])
			}
			before, after, err := s.Around("big", abi.Span{part.Offset, part.Offset}, 20)
			must.OK(t, err)
			if got := must.Get(s.Cut("big", abi.Span{before[0], after[1]})); got != text[before[0]:after[1]] {
				t.Errorf("across the cut: %q", got)
			}
		}
	}
}

func manyDocuments(count, size int) []Document {
	documents := make([]Document, count)
	for i := range documents {
		documents[i] = Document{ID: fmt.Sprint("doc-", i), Text: fmt.Sprint(i, strings.Repeat(" word", size/5))}
	}
	return documents
}

// The corpus is large enough to go through the spill file.
func TestShardsDependOnContentAlone(t *testing.T) {
	documents := manyDocuments(6000, 10_000)
	first := pinDocuments(t, documents...)
	shards := first.Listing().Text.Shards
	for _, shard := range shards {
		if mean := 60_000_000 / len(shards); len(shards) != 16 || shard.Size < mean*3/4 || shard.Size > mean*5/4 {
			t.Fatalf("one of %d shards has %d bytes", len(shards), shard.Size)
		}
	}
	for _, d := range documents {
		if textOf(t, first, d.ID) != d.Text {
			t.Fatalf("%s has another text", d.ID)
		}
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	slices.Reverse(documents)
	documents[0].Text = "Changed."
	changed := slices.DeleteFunc(pinDocuments(t, documents...).Shards(), func(d record.Digest) bool { return slices.Contains(first.Shards(), d) })
	if len(changed) != 1 {
		t.Errorf("one edit changed %d shards", len(changed))
	}

	_, err := PinDocuments(t.Context(), append(documents, documents[4000]), Options{Blobs: newStore(t)})
	if err == nil || !strings.Contains(err.Error(), "document 4001 and document 6001") {
		t.Errorf("a repeated id gave %v", err)
	}
}

func TestPinDocumentsRefusesBadOnes(t *testing.T) {
	for _, d := range []Document{
		{Text: "no id"}, {ID: "a", Text: "\xff"}, {ID: "a", Source: "\xff"}, {ID: "a", Metadata: abi.JSON("{")},
		{ID: "a", Metadata: abi.JSON(strings.Repeat("[", 65) + strings.Repeat("]", 65))},
		{ID: "a", Sections: []abi.Section{{Start: 1}}},
	} {
		if _, err := PinDocuments(t.Context(), []Document{d}, Options{Blobs: newStore(t)}); err == nil || !strings.HasPrefix(err.Error(), "document 1: ") {
			t.Errorf("%+v: got %v", d, err)
		}
	}
}
