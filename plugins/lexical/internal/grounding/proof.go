package grounding

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
)

// Agree reports whether two quotes are the same sentences, perhaps in another
// spelling.
func Agree(a *abi.Evidence, inA abi.Span, b *abi.Evidence, inB abi.Span) bool {
	one, other := read(a.Text[inA[0]:inA[1]]), read(b.Text[inB[0]:inB[1]])
	rest, ok := cutSpelling(one, other, isEnglish(one))
	return ok && len(rest) == 0
}

// proves reports whether a statement is one or more cited sentences in a row,
// after their whole frame. No list of words could tell a harmless heading from
// one such as "Myths" or "Until 2019", so none may be left out.
func (c citation) proves(said []word) bool {
	if c.isJSON {
		return false
	}
	sentences := make([][]word, c.end-c.first)
	for i, touched := range c.touched() {
		sentences[i] = read(c.cut(touched.span))
	}
	english := isEnglish(slices.Concat(sentences...))
	for first, opening := range c.touched() {
		rest, ok := cutFrame(said, c.frame(opening.block), english)
		for i := first; ok && i < len(sentences) && c.touched()[i].block == opening.block; i++ {
			rest, ok = cutSpelling(rest, sentences[i], english)
			if ok && len(rest) == 0 {
				return c.isWhole(c.first+i) && c.frameIsKnown(c.first+first)
			}
		}
	}
	return false
}

// isWhole reports whether a sentence ends in the passage, so that it cannot go
// on beyond the text that the check was given.
func (s *source) isWhole(number int) bool {
	return s.sentences[number].span[1] <= len(s.Before)+len(s.Text)
}

// frameIsKnown reports whether nothing but its frame governs a sentence. In a
// text without an outline, any earlier line without a full stop may.
func (s *source) frameIsKnown(number int) bool {
	start := s.sentences[number].span[0]
	if start < len(s.Before) {
		return false
	}
	if len(s.Outline) > 0 {
		return !slices.ContainsFunc(passage.Frame(s.Outline, s.sentences[number].block), func(governor int) bool {
			return s.Outline[governor].Clipped
		})
	}
	for line := range strings.Lines(s.text[:start]) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasSuffix(line, ".") && !strings.HasSuffix(line, "。") {
			return false
		}
	}
	return true
}

// cutFrame returns what follows a frame in a statement. The stops and colons
// that join the frame's blocks are the writer's choice.
func cutFrame(said, frame []word, english bool) (rest []word, ok bool) {
	joins := func(w word) bool { return w.key == "." || w.key == ":" }
	opening := true
	for _, w := range frame {
		switch {
		case joins(w):
			if len(said) > 0 && joins(said[0]) {
				said = said[1:]
			}
		case len(said) > 0 && said[0].spells(w, english, opening):
			said = said[1:]
		default:
			return nil, false
		}
		opening = joins(w)
	}
	return said, true
}

// cutSpelling returns what follows a sentence in a statement that starts with
// it. The statement's last full stop is optional.
func cutSpelling(said, sentence []word, english bool) (rest []word, ok bool) {
	for i, w := range sentence {
		if i == len(said) {
			return nil, i > 0 && i == len(sentence)-1 && w.key == "."
		}
		if !said[i].spells(w, english, i == 0) {
			return nil, false
		}
	}
	rest = said[len(sentence):]
	if len(rest) == 1 && rest[0].key == "." {
		rest = nil
	}
	return rest, len(sentence) > 0
}

// spells reports whether two words are one. Case matters, as in "mW" and "MW",
// unless they open a sentence. Numbers are read only in English, since
// elsewhere 1,500 may be one and a half.
func (w word) spells(other word, english, opening bool) bool {
	switch {
	case w.kind == number && !english:
		return w.text == other.text
	case opening && w.kind != number && other.kind != number:
		return strings.EqualFold(w.spelling, other.spelling)
	}
	return w.spelling == other.spelling && w.unit == other.unit
}
