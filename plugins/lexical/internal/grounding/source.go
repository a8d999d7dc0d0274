package grounding

import (
	"cmp"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// source is a text that claims cite, with its surroundings.
type source struct {
	text, title string
	// document is shared by the passages of one document.
	document string
	// asked is the input for which a tool gave the text, and operands are its
	// numbers and dates.
	asked    string
	operands []operand
	// offset is where the cited text starts within text. It is negative if
	// its start is unknown.
	offset int
	isJSON bool
	// sentences holds those found so far; all of them, for JSON.
	sentences []abi.Span
}

// sources holds what a check was given, by id, and prepares each text when it
// is first cited.
type sources map[string]*lazySource

type lazySource struct {
	*abi.Evidence
	prepared *source
}

func newSources(input abi.CheckInput) sources {
	all := make(sources, len(input.Evidence))
	for i := range input.Evidence {
		all[input.Evidence[i].ID] = &lazySource{Evidence: &input.Evidence[i]}
	}
	for _, claim := range input.Claims {
		all[claim.ID] = &lazySource{Evidence: &abi.Evidence{ID: claim.ID, Text: claim.Statement}}
	}
	return all
}

func newSource(evidence *abi.Evidence) *source {
	s := &source{
		text:  sentence.WithLineFeeds(evidence.Before + evidence.Text + evidence.After),
		title: evidence.Title, offset: len(evidence.Before),
		document: cmp.Or(evidence.DocID, evidence.ID),
		asked:    evidence.Asked, operands: readOperands(evidence.Asked),
	}
	if s.isJSON = isJSON(s.text); s.isJSON {
		s.text, s.sentences = readableJSON(s.text)
	}
	return s
}

// citation is a support, located in its source's text.
type citation struct {
	*source
	quote abi.Span
	// around lists the sentences that the quote touches, and whole covers
	// both them and the quote.
	around []abi.Span
	whole  abi.Span
}

func (c citation) wholeText() string { return c.text[c.whole[0]:c.whole[1]] }

// find locates a support. If its source was not given, the quote stands for it.
func (all sources) find(support abi.Citation) citation {
	var s *source
	if known := all[support.Ref]; known != nil && support.Span.Within(len(known.Text)) {
		if known.prepared == nil {
			known.prepared = newSource(known.Evidence)
		}
		s = known.prepared
	} else {
		s = newSource(&abi.Evidence{Text: support.Quote})
		s.offset = -support.Span[0]
		support.Span[1] = support.Span[0] + len(support.Quote)
	}
	return s.cite(support.Span)
}

func (s *source) cite(span abi.Span) citation {
	quote := span.Shift(s.offset)
	c := citation{source: s, quote: quote, around: s.touching(quote), whole: quote}
	if n := len(c.around); n > 0 {
		c.whole = abi.Span{min(quote[0], c.around[0][0]), max(quote[1], c.around[n-1][1])}
	}
	return c
}

// touching returns the sentences that overlap a span. It splits no more of the
// text than it must.
func (s *source) touching(span abi.Span) []abi.Span {
	end := 0
	if n := len(s.sentences); n > 0 {
		end = s.sentences[n-1][1]
	}
	for !s.isJSON && end < span[1] {
		next, ok := sentence.Next(s.text, end)
		if !ok {
			break
		}
		s.sentences, end = append(s.sentences, next.Span), next.Span[1]
	}
	first, _ := slices.BinarySearchFunc(s.sentences, span[0]+1, func(s abi.Span, at int) int { return s[1] - at })
	last := first
	for last < len(s.sentences) && s.sentences[last][0] < span[1] {
		last++
	}
	return s.sentences[first:last]
}

// language returns that of the cited sentences, or nil. One that is too short
// to tell takes it from its neighbours.
func (c citation) language() *language {
	const reach = 400
	if found := identify(c.wholeText()); found != nil {
		return found
	}
	around := c.text[max(0, c.whole[0]-reach):min(len(c.text), c.whole[1]+reach)]
	found := identify(around)
	if found == nil && isTerseEnglish(around) {
		return english
	}
	return found
}
