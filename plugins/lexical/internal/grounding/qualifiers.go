package grounding

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// qualifiers returns where the sentences end that qualify those before number
// next, or zero if none does, and whether one of them is a revocation.
func (s *source) qualifiers(next int) (end int, revoked bool) {
	if s.isJSON || next == 0 {
		return 0, false
	}
	var sequels []sentence.Sequel
	var ends []int
	for previous := s.sentences[next-1]; len(sequels) < sentence.MaxSequels; next++ {
		at, found := s.sentenceAfter(previous, next)
		if !found {
			break
		}
		// In an outline that is only guessed, each sentence is a block.
		breaks := strings.Count(s.cut(abi.Span{min(previous.span[1], at.span[0]), at.span[0]}), "\n")
		opens := breaks > 1 || breaks == 1 && at.block != previous.block
		sequels, ends = append(sequels, sentence.Sequel{Text: s.cut(at.span), Opens: opens}), append(ends, at.span[1])
		previous = at
	}
	count, revoked := sentence.Qualifiers(sequels)
	if count == 0 {
		return 0, false
	}
	return ends[count-1], revoked
}

// sentenceAfter returns the sentence with that number, if it is prose. Past the
// last, it reads on in the text after the passage, which has no outline.
func (s *source) sentenceAfter(previous sentenceAt, number int) (sentenceAt, bool) {
	if number >= len(s.sentences) {
		next, found := sentence.Next(s.text, max(previous.span[1], len(s.Before)+len(s.Text)))
		return sentenceAt{next.Span, abi.NoParent}, found && next.Kind != sentence.Heading && next.Kind != sentence.Row
	}
	at := s.sentences[number]
	if at.block == abi.NoParent {
		return at, true
	}
	kind := s.Outline[at.block].Kind
	return at, kind == abi.Paragraph || kind == abi.LeadIn || kind == abi.Item || kind == abi.Note
}
