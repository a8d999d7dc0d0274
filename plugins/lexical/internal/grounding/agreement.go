package grounding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Agree reports whether two sentences state the same fact, perhaps in other
// words. In doubt they do not.
func Agree(a *abi.Evidence, inA abi.Span, b *abi.Evidence, inB abi.Span) bool {
	return agree(newSource(a).cite(inA), newSource(b).cite(inB))
}

func agree(a, b citation) bool {
	if slices.Equal(strings.Fields(a.wholeText()), strings.Fields(b.wholeText())) {
		return true
	}
	other := b.language()
	l := cmp.Or(a.language(), other)
	if l == nil || l != cmp.Or(other, l) || max(a.whole.Len(), b.whole.Len()) > maxBytes {
		return false
	}
	return confirms(b, a, l) && confirms(a, b, l)
}

// confirms reports whether a witness has the numbers, names and negation of a
// sentence, and enough of its other words.
func confirms(witness, of citation, l *language) bool {
	var said passage
	for _, span := range of.around {
		said = said.add(of.text, span, l)
	}
	cited := witness.addTo(nil, l)
	if len(said) == 0 || len(said)*len(cited) > maxPairs {
		return false
	}
	c := newComparison(said, cited)
	c.align()
	// A shared number pins a fact down. Without one, the word that differs may
	// be the very answer.
	missing := len(c.missing())
	if missing > 0 && (2*missing > c.found() || !slices.ContainsFunc(said, func(w word) bool { return w.role == number })) {
		return false
	}
	for i := range said {
		if said[i].role.substantive() && c.source[i] == 0 && c.narrowsOtherwise(i) {
			return false
		}
	}
	for _, check := range [...]func() *objection{c.facts, c.quantities, c.turned, c.opposed, c.places, c.pairs, c.voices} {
		if check() != nil {
			return false
		}
	}
	return true
}

// narrowsOtherwise reports whether the word at i, which has no source, makes
// the statement about something else: "supplier records" for "customer records".
// A verb in another's place is let through, as "are retained" for "are kept".
func (c *comparison) narrowsOtherwise(i int) bool {
	w, before := &c.said[i], c.said[i-1].folded
	if w.language == english && (before == "is" || before == "are" || before == "be" || before == "we") {
		return false
	}
	for _, step := range [...]int{-1, +1} {
		if j := c.source[i+step]; j > 0 && c.cited[j].role != number && c.cited[j-step].role.substantive() && c.use[j-step] == 0 {
			return true
		}
	}
	return c.replaces(i)
}

// repeats says how far a statement was checked that is one of its citations.
func repeats(own citation, citations []citation) string {
	switch {
	case !slices.ContainsFunc(citations, func(c citation) bool { return c.wholeText() != own.wholeText() }):
		return "It repeats what it cites, in whole sentences."
	case slices.ContainsFunc(citations, func(c citation) bool { return !agree(own, c) }):
		return "It repeats one of the texts that it cites. The others were not found to say the same."
	}
	return "It repeats one of the cited sentences. The others have its numbers, names and negation, and most of its words. " +
		"Whether they mean the same was not checked."
}
