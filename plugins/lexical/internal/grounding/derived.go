package grounding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// checkDerived objects to a statement that departs from what it cites, or says
// how far it was checked. It does neither if it cannot see negation.
func checkDerived(question, statement string, citations []citation) (inference string, against *objection) {
	size := 0
	for _, c := range citations {
		if statement == c.wholeText() {
			return repeats(c, citations), nil
		}
		size += c.whole.Len() + len(c.title)
	}
	if max(len(statement), size) > maxBytes {
		return "", overLimit
	}
	own := identify(statement)
	var said, cited passage
	var ends []int
	known := true
	for _, c := range citations {
		l := c.language()
		if l == nil && c.isJSON {
			l = english // as keys, false and numbers are
		}
		l = cmp.Or(l, own, unknown)
		if known = known && l != unknown && own != unknown; !c.isJSON {
			own = cmp.Or(own, l)
		}
		cited = c.addTo(cited, l)
		ends = append(ends, len(cited))
	}
	own = cmp.Or(own, english)
	for _, span := range sentence.Split(statement) {
		said = said.add(statement, span, own)
	}
	if len(said)*len(cited) > maxPairs {
		return "", overLimit
	}
	c := newComparison(said, cited)
	c.align()
	for _, check := range [...]func() *objection{c.facts, c.quantities, c.turned, c.opposed, c.content, c.places, c.pairs, c.voices} {
		if against := check(); against != nil {
			return "", against
		}
	}
	if against := c.operands(question, citations, ends); against != nil {
		return "", against
	}
	if !known {
		return "", nil
	}
	return c.inference(own), nil
}

// addTo appends the cited sentences and their document's title.
func (c citation) addTo(p passage, l *language) passage {
	start := len(p)
	for _, span := range c.around {
		p = p.add(c.text, span, l)
	}
	for i := start; i < len(p); i++ {
		p[i].inJSON = c.isJSON
	}
	return p.add(c.title, abi.Span{0, len(c.title)}, l)
}

func (c *comparison) inference(l *language) string {
	text := "Compared word by word with the cited sentences: its numbers, dates, units, names and negation are theirs."
	if l != english {
		text = "Compared word by word with the cited sentences, as " + l.name + ": its figures and negation are theirs, and no word is replaced."
	}
	if missing := c.missing(); len(missing) > 0 {
		text += " Not in them: " + strings.Join(missing, ", ") + "."
	}
	return text + " Whether it follows from them was not checked."
}

// missing lists the substantive words of the statement that have no source.
func (c *comparison) missing() (words []string) {
	for i := range c.said {
		if c.said[i].role.substantive() && c.source[i] == 0 {
			words = append(words, quoted(c.said[i].text))
		}
	}
	return words
}

//go:noinline
func absent(code, what, text string) *objection {
	return &objection{code, what + " " + quoted(text) + " is not in the cited sentences; correct it, or cite where it comes from"}
}

// facts objects to a number, date, name or other exact word that is not cited.
func (c *comparison) facts() *objection {
	for i := range c.said {
		switch w := &c.said[i]; {
		case c.source[i] > 0:
		case w.role == month, w.role == number && (c.said[i-1].role == month || c.said[i+1].role == month):
			return absent(unsupportedDate, "the date with", w.text)
		case w.role == number:
			return absent(unsupportedNumber, "the number", w.text)
		case exact[w.folded] > 0:
			return absent(unsupportedWords, "the word", w.text)
		case w.role == name && !c.onlyOpens(i):
			return absent(unsupportedName, "the name", w.text)
		}
	}
	return nil
}

// onlyOpens reports whether a word has a capital just because it starts a
// sentence. In doubt it is a name.
func (c *comparison) onlyOpens(i int) bool {
	w := &c.said[i]
	return w.opening && (opposites[w.folded] > 0 || strings.HasSuffix(w.folded, "ly") && c.said[i+1].key == ",")
}

// quantities objects to a number whose unit, bound or rate has changed.
func (c *comparison) quantities() *objection {
	for i := range c.said {
		w, from := &c.said[i], &c.cited[c.source[i]]
		switch {
		case w.role != number || from.role != number:
		case w.limit != from.limit && !c.inheritsLimit(w, from):
			return &objection{unsupportedNumber, "the statement and the cited text differ on whether " + quoted(w.text) + " is an upper or a lower limit, or neither"}
		case w.per != "" && from.per != "" && w.per != from.per:
			return &objection{unsupportedUnit, "the cited text gives " + quoted(w.text) + " as a rate per something else"}
		case w.unit != 0 && w.unit != from.unit && (from.unit != 0 || !c.allows(w.unit, from)):
			return &objection{unsupportedUnit, "the cited text does not give " + quoted(w.text) + " in " + quoted(w.unitText)}
		}
	}
	return nil
}

// inheritsLimit reports whether a tool's bare number is given the bound of
// another that is cited: 28 and "up to 5" make "up to 33".
func (c *comparison) inheritsLimit(said, from *word) bool {
	return from.inJSON && from.limit == "" &&
		slices.ContainsFunc(c.cited, func(w word) bool { return w.role == number && w.limit == said.limit })
}

// allows reports whether a cited number without a unit may take one, as the 5
// of "5 to 10 km" may, or a calculation's result.
func (c *comparison) allows(unit int, bare *word) bool {
	return bare.inJSON && unit == units["%"] || slices.ContainsFunc(c.cited, func(w word) bool { return unitOf(&w) == unit })
}

// content objects to a statement that is largely not in the cited text.
func (c *comparison) content() *objection {
	// A tool's result has few words, so a statement of it needs more of its own.
	foundPerMissing := 3
	if slices.ContainsFunc(c.source, func(j int) bool { return c.cited[j].inJSON && c.cited[j].role == number }) {
		foundPerMissing = 1
	}
	missing := c.missing()
	if found := c.found(); found == 0 || foundPerMissing*len(missing) > found {
		return &objection{unsupportedWords, "too little of the statement is in the cited sentences, which lack " +
			cmp.Or(strings.Join(missing, ", "), "all of it") + "; keep closer to their words, or cite more"}
	}
	// Outside English, a word in another's place may be a name or a number.
	for i := range c.said {
		if w := &c.said[i]; w.language != english && w.role.substantive() && c.source[i] == 0 && c.replaces(i) {
			return absent(unsupportedWords, "the word", w.text)
		}
	}
	return nil
}

// replaces reports whether the word at i stands where the cited text has
// another, which the statement does not use.
func (c *comparison) replaces(i int) bool {
	for j := range c.cited {
		if c.cited[j].role.substantive() && c.use[j] == 0 && c.agreement(i, j, -1)+c.agreement(i, j, +1) >= 2 {
			return true
		}
	}
	return false
}
