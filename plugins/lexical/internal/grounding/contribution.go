package grounding

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/abi"
)

// witness is a document or a result, as far as one claim cites it.
type witness struct {
	*source
	states keySet
	// confirms says that one of its citations says all that the statement does.
	confirms bool
}

// checkContributions objects if fewer than need of the cited documents
// contribute to a statement. One does if it says the same, or gives a word or an
// operand that those which give more do not.
func checkContributions(statement string, citations []citation, need int) *objection {
	own := newSource(&abi.Evidence{Text: statement}).cite(abi.Span{0, len(statement)})
	if i := slices.IndexFunc(citations, func(c citation) bool { return c.wholeText() == statement }); i >= 0 {
		own = citations[i]
	}
	var witnesses []witness
	for _, c := range citations {
		i := slices.IndexFunc(witnesses, func(w witness) bool { return w.document == c.document })
		if i < 0 {
			i, witnesses = len(witnesses), append(witnesses, witness{source: c.source, states: keySet{}})
		}
		w, l := &witnesses[i], cmp.Or(c.language(), own.language(), english)
		w.states.add(c.addTo(nil, l))
		w.confirms = w.confirms || agree(own, c) || confirms(c, own, l)
	}
	if len(witnesses) < need {
		return nil // the host counts those
	}
	wanted := wantedKeys(statement, cmp.Or(own.language(), citations[0].language(), english), witnesses)
	gives := func(w witness) (n int) {
		for _, key := range wanted {
			if w.states[key] {
				n++
			}
		}
		return n
	}
	for n := range need {
		witnesses = slices.DeleteFunc(witnesses, func(w witness) bool { return !w.confirms && gives(w) == 0 })
		if len(witnesses) == 0 {
			return &objection{idleCitation, "the statement needs " + strconv.Itoa(need) + " documents, but only " + strconv.Itoa(n) +
				" of those cited can be seen to contribute; cite another that says the same, or gives part of it"}
		}
		best := slices.MaxFunc(witnesses, func(a, b witness) int { return gives(a) - gives(b) })
		wanted = slices.DeleteFunc(wanted, func(key string) bool { return best.states[key] })
		// A copy under another name is no second document.
		witnesses = slices.DeleteFunc(witnesses, func(w witness) bool { return w.text == best.text })
	}
	return nil
}

// wantedKeys lists the statement's words, and the operands behind those that
// only a tool gives.
func wantedKeys(statement string, l *language, witnesses []witness) (wanted []string) {
	for _, w := range passage(nil).add(statement, abi.Span{0, len(statement)}, l) {
		if w.role.substantive() {
			wanted = append(wanted, w.key)
		}
	}
	followed := make([]bool, len(witnesses))
	for next := 0; next < len(wanted); next++ {
		key := wanted[next]
		if slices.ContainsFunc(witnesses, func(w witness) bool { return len(w.operands) == 0 && w.states[key] }) {
			continue
		}
		for i, w := range witnesses {
			if w.states[key] && !followed[i] {
				followed[i] = true
				for _, o := range w.operands {
					wanted = append(wanted, o.keys...)
				}
			}
		}
	}
	return wanted
}
