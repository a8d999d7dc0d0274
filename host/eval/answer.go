package eval

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// longestQuote keeps a whole document from passing as an answer.
	longestQuote = 600
	// firstShown is how many places a person is taken to read.
	firstShown = 3
)

// place is a claim or a close passage, as a person sees it.
type place struct {
	docID string
	// spans are those of the quote and of its frame.
	spans []abi.Span
	quote string
	// text is the frame, the quote, and the statement of a derived claim.
	text string
}

func newPlace(docID string, span *abi.Span, frame []host.FrameBlock, quote string) place {
	p := place{docID: docID, quote: quote}
	for _, block := range frame {
		p.spans, p.text = append(p.spans, block.DocSpan), p.text+block.Quote+" "
	}
	if span != nil {
		p.spans = append(p.spans, *span)
	}
	p.text += quote
	return p
}

// placesOf returns what a result shows, best first: each validated claim by its
// first support, and then the closest passages.
func placesOf(result *host.Result) (places []place) {
	for _, claim := range result.Claims {
		if claim.Status != record.Validated || len(claim.Supports) == 0 {
			continue
		}
		support := claim.Supports[0]
		p := newPlace(support.DocID, support.DocSpan, support.Frame, cmp.Or(support.Sentence, support.Quote))
		if claim.Kind == abi.Derived {
			p.text += " " + claim.Statement
		}
		places = append(places, p)
	}
	for _, near := range result.Closest {
		places = append(places, newPlace(near.DocID, near.DocSpan, near.Frame, near.Quote))
	}
	return places
}

// judgeAnswer gives a verdict on a run that is done, and reports whether the
// right place is among the first that it shows.
func judgeAnswer(expected Expected, result *host.Result) (verdict Verdict, found bool) {
	places := placesOf(result)
	right := slices.IndexFunc(places[:min(len(places), firstShown)], expected.isMetBy)
	switch {
	case result.Answer == nil:
		return Abstained, right >= 0
	case right == 0:
		return Right, true
	}
	return Wrong, right >= 0
}

func (e Expected) isMetBy(p place) bool {
	text := flatten(p.text)
	has := func(part string) bool { return strings.Contains(text, flatten(part)) }
	switch {
	case quoteLength(p.quote) > longestQuote, slices.ContainsFunc(e.Not, has):
		return false
	case e.Span != nil:
		covers := func(span abi.Span) bool { return span[0] <= e.Span[0] && e.Span[1] <= span[1] }
		return p.docID == e.DocID && slices.ContainsFunc(p.spans, covers)
	}
	return slices.ContainsFunc(e.wanted(), has)
}

// flatten makes each run of white space and cell separators one space.
func flatten(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '|' || unicode.IsSpace(r) }), " ")
}

// bestSupport returns the first support of the best validated claim, if any.
func bestSupport(result *host.Result) *host.Support {
	if claims := result.Claims; len(claims) > 0 && claims[0].Status == record.Validated && len(claims[0].Supports) > 0 {
		return &claims[0].Supports[0]
	}
	return nil
}

// quoteLength counts characters. A Han character says about as much as three
// of an alphabet.
func quoteLength(quote string) (length int) {
	for _, r := range quote {
		length++
		if unicode.Is(unicode.Han, r) {
			length += 2
		}
	}
	return length
}
