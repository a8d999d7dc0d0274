package answer

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
)

// found gives, for each stem of the subject, the likeness of the closest word
// in some text.
type found []float64

func (f found) include(other found) {
	for t, likeness := range other {
		if likeness > f[t] {
			f[t] = likeness
		}
	}
}

// wording is how the words of a text relate to the question.
type wording struct {
	text string
	found
	// hits are those that resemble a stem of the subject.
	hits []hit
	// words is the set of the question's words that it has, and pairs that of
	// those which follow the same word as in the question.
	words, pairs uint64
	// diverges is the set of those which a word follows that the question lacks.
	diverges uint64
	// novel holds the shapes of its words that are not in the question.
	novel shape
	// gives holds the kinds of answer that it has signs of.
	gives question.Want
	// length counts its words, and others those that are neither in the question
	// nor small numbers, such as that of a clause.
	length, others int
	// counts is whether a new number stands just before one of its hits.
	counts bool
}

type hit struct {
	place int32
	likeness
	// qualified is whether the word before it has a meaning that the question lacks.
	qualified bool
}

// named returns how much of a text, such as a heading, the question has.
func (w *wording) named() float64 {
	if len(w.hits) == 0 {
		return 0
	}
	return float64(len(w.hits)) / float64(len(w.hits)+w.others)
}

// scanner compares texts with the question. It carves its small slices from
// large ones, since allocation is slow in a guest.
type scanner struct {
	*matcher
	tokens []analysis.Token
	hits   []hit
	spare  []float64
}

func newScanner(s *subject) scanner {
	return scanner{matcher: newMatcher(s), tokens: make([]analysis.Token, 0, 256), hits: make([]hit, 0, 512)}
}

// union returns all that has been found in some texts.
//
//go:noinline
func (s *scanner) union(parts ...found) found {
	if len(s.spare) < len(s.stems) {
		s.spare = make([]float64, 128*len(s.stems))
	}
	f := found(s.spare[:len(s.stems)])
	s.spare = s.spare[len(s.stems):]
	for _, part := range parts {
		f.include(part)
	}
	return f
}

func (s *scanner) scan(kind abi.BlockKind, text string) wording {
	s.tokens = layout.AppendWords(s.tokens[:0], kind, text)
	w, first := wording{text: text, found: s.union(), length: len(s.tokens)}, len(s.hits)
	var before uint64
	numbered := clauseNumber(kind, text)
	strange := -2 // the last place of a word whose meaning the question lacks
	counted := -1 // the last place that a new number may be counting
	for place, token := range s.tokens {
		m := &s.recent[(token.Hash^token.Hash>>15)%uint32(len(s.recent))]
		if m.hash != token.Hash || !m.known {
			*m = s.analyse(token.In(text), token.Hash)
		}
		w.words, w.pairs, w.gives = w.words|m.places, w.pairs|before<<1&m.places, w.gives|m.gives
		stranger, follows := m.like[0].percent == 0 && m.places == 0, before
		before = m.places
		if stranger {
			w.diverges |= follows
			if !m.grammar {
				strange = place
			}
			if m.shape&amount == 0 {
				w.others++
			}
			if int(token.Start) < numbered || place == 0 && m.shape == capital {
				continue
			}
			w.novel |= m.shape
			if m.shape&number != 0 {
				counted = place + 2
			}
			continue
		}
		for _, like := range m.like {
			// The option "-c" is neither "-C" nor the letter.
			if like.percent == 0 || !strings.HasSuffix(text[:token.End], s.stems[like.stem].option) {
				continue
			}
			s.hits, w.counts = append(s.hits, hit{int32(place), like, strange == place-1}), w.counts || place <= counted
			if like.share() > w.found[like.stem] {
				w.found[like.stem] = like.share()
			}
		}
	}
	w.hits = s.hits[first:]
	s.scanSigns(&w, text)
	return w
}

// clauseNumber returns the size of the number that opens an item, as "7.2".
func clauseNumber(kind abi.BlockKind, text string) int {
	size := 0
	for kind == abi.Item && size < len(text) && (text[size] == '.' || text[size]-'0' <= 9) {
		size++
	}
	if !strings.Contains(text[:size], ".") && !strings.HasPrefix(text[size:], ")") {
		return 0
	}
	return size
}

// scanSigns looks for what is not one word: phrases and symbols.
func (s *scanner) scanSigns(w *wording, text string) {
	if s.Wants&question.Money != 0 && strings.ContainsAny(text, "$€£¥") {
		w.gives |= question.Money
	}
	if s.Wants&question.Percentage != 0 && strings.Contains(text, "%") {
		w.gives |= question.Percentage
	}
	// The search is slow, and a phrase alone shows little.
	for t := 0; t < len(s.stems) && len(w.hits) > 0; t++ {
		for _, phrase := range s.stems[t].Phrases {
			if w.found[t] < synonymLikeness && strings.Contains(text, phrase) {
				w.found[t] = synonymLikeness
			}
		}
	}
}

// refersBack reports whether one of a text's first words is a pronoun.
func (s *scanner) refersBack(text string) bool {
	const words, bytes = 3, 40
	s.tokens = analysis.AppendTokens(s.tokens[:0], text[:min(len(text), bytes)])
	for _, token := range s.tokens[:min(len(s.tokens), words)] {
		s.folded = analysis.AppendFold(s.folded[:0], token.In(text))
		if question.IsAnaphor(s.folded) {
			return true
		}
	}
	return false
}
