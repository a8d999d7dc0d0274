package answer

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
)

// sameDocument also holds for copies of a document under different ids, as far
// as their passages show it.
func (r *Reading) sameDocument(i, j int) bool {
	a, b := &r.in.Evidence[i], &r.in.Evidence[j]
	return a.DocID != "" && a.DocID == b.DocID || a.Text == b.Text
}

// fromEachDocument returns the first of the quotes from each.
func (r *Reading) fromEachDocument(quotes []Quote) (kept []Quote) {
	for _, q := range quotes {
		if !slices.ContainsFunc(kept, func(other Quote) bool { return r.sameDocument(q.Evidence, other.Evidence) }) {
			kept = append(kept, q)
		}
	}
	return kept
}

// copies returns a quote, and then those with the same words elsewhere. Their
// frames must have as much to do with the question, since "five days" under
// one heading is not "five days" under another.
func (r *Reading) copies(q Quote) []Quote {
	copies, own, size := []Quote{q}, &r.Units[q.first], q.last-q.first
	for first := range len(r.Units) - size {
		from, to := &r.Units[first], &r.Units[first+size]
		if from.length != own.length || to.length != r.Units[q.last].length || first == q.first || from.Evidence != to.Evidence ||
			from.Rank[coversFramed] != own.Rank[coversFramed] {
			continue
		}
		other := Quote{Evidence: from.Evidence, Span: abi.Span{from.Span[0], to.Span[1]}, first: first, last: first + size}
		if sameWords(r.Text(other), r.Text(q)) {
			copies = append(copies, other)
		}
	}
	return copies
}

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// agreeing returns the units of other documents that say what a quote says.
func (r *Reading) agreeing(q Quote) (quotes []Quote) {
	for i := range r.Units {
		u := &r.Units[i]
		if u.Rank[covers] > 0 && u.canEndAnswer() && !r.sameDocument(u.Evidence, q.Evidence) &&
			grounding.Agree(&r.in.Evidence[q.Evidence], q.Span, &r.in.Evidence[u.Evidence], u.Span) {
			quotes = append(quotes, Quote{Evidence: u.Evidence, Span: u.Span, first: i, last: i})
		}
	}
	return quotes
}
