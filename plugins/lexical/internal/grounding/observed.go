package grounding

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// checkClip objects if a quote means something else than it does within its
// sentences.
func checkClip(c citation) *objection {
	before, after := c.text[c.whole[0]:c.quote[0]], c.text[c.quote[1]:c.whole[1]]
	const idle, stops = " \t\r\n\"“”«»*_", ".!。！"
	toTheEnd := strings.Trim(after, idle+stops) == ""
	if toTheEnd && strings.Trim(before, idle) == "" {
		return nil
	}
	if c.whole.Len() > maxBytes {
		return overLimit
	}
	// A value may stand without its key, in any language.
	wholeValue := c.isJSON && toTheEnd && strings.HasSuffix(strings.TrimRight(before, idle+"["), ":")
	if !wholeValue && c.language() != english {
		return &objection{clipUnchecked, "only in English can a part of a sentence be checked; quote the whole sentence"}
	}
	var said, cited passage
	for _, span := range c.around {
		cited = cited.add(c.text, span, english)
		said = said.add(c.text, abi.Span{max(span[0], c.quote[0]), min(span[1], c.quote[1])}, english)
	}
	if len(said)*len(cited) > maxPairs {
		return overLimit
	}
	for _, edge := range c.quote {
		if whole := cutAt(cited, c.text, edge); whole != "" {
			return &objection{cutInsideWord, "the quote is cut inside " + quoted(whole) + "; quote all of it"}
		}
	}
	compared := newComparison(said, cited)
	compared.alignByPlace()
	if against := compared.quantities(); against != nil {
		return against
	}
	return compared.turned()
}

// cutAt returns the word, compound or quantity that an edge falls inside, if any.
func cutAt(p passage, text string, edge int) string {
	i := slices.IndexFunc(p, func(w word) bool { return w.span[1] > edge })
	if i < 0 {
		return ""
	}
	left, right := &p[i-1], &p[i]
	if right.span[0] < edge {
		return right.text
	}
	if left.role == stop || left.role == pause || right.role == pause || right.key == "?" {
		return ""
	}
	gap := text[min(left.span[1], right.span[0]):right.span[0]]
	if !strings.ContainsAny(gap, " \t\r\n\u00A0\"[") || right.key == "per" || left.role == number && isSymbol(right.text) {
		return text[left.span[0]:right.span[1]]
	}
	return ""
}

// alignByPlace links the words of a clip to the same bytes in its sentences.
func (c *comparison) alignByPlace() {
	j := 0
	for i := range c.said {
		if !c.said[i].role.substantive() {
			continue
		}
		for j < len(c.cited)-1 && (c.cited[j].span[1] < c.said[i].span[1] || c.use[j] > 0) {
			j++
		}
		if c.cited[j].role != stop {
			c.link(i, j)
		}
	}
}
