package answer

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Place is a quotation that is worth reading, but is no part of the answer.
type Place struct {
	Origin
	// Quote is the text there, less any that is withdrawn.
	Quote string `json:"quote"`
	// Line is the quote with its frame, for reading. A link shows only its words.
	Line string `json:"line"`
	// Differs means that it disagrees with the answer or, without one, with the
	// first place.
	Differs bool `json:"differs,omitzero"`
}

const (
	maxPlaces     = 3
	maxPlaceChars = 600
)

// link matches a Markdown link that leads to an address, a path or an anchor.
var link = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`!?\[([^][]+)\]\((?:[a-z]+:|[./#{])[^()]*\)`)
})

// WithoutLinks shows only the words of a line's links.
func WithoutLinks(line string) string { return link().ReplaceAllString(line, "$1") }

// closest returns the places that the reasoner named, or else the passages in the
// order found. It leaves out what the answer already quotes.
func (r Reader) closest(claims []Claim) (places []Place) {
	var shown []Origin
	for _, claim := range claims {
		for _, support := range claim.Supports {
			if claim.Status == record.Validated {
				shown = append(shown, support.Origin)
			}
		}
	}
	candidates := r.Ledger.Closest()
	if len(candidates) == 0 {
		candidates = r.passages()
	}
	for _, candidate := range candidates {
		item := r.Ledger.Item(candidate.Ref)
		if !candidate.Span.Within(len(item.Text)) {
			continue
		}
		span, cut := excerpt(item, mend(item, candidate.Span))
		if span.Len() <= 0 {
			continue
		}
		place := Place{origin(item, span), item.Visible(span), WithoutLinks(item.Line(span)), candidate.Differs}
		if cut {
			place.Line += " …"
		}
		if slices.ContainsFunc(shown, place.repeats) {
			continue
		}
		places, shown = append(places, place), append(shown, place.Origin)
		if len(places) == maxPlaces {
			break
		}
	}
	return places
}

// passages returns each from its first block that is not a heading, since the
// headings come with it anyway.
func (r Reader) passages() (places []abi.Place) {
	for _, item := range r.Ledger.Items() {
		if item.FromTool() {
			continue
		}
		span := abi.Span{0, len(item.Text)}
		for _, block := range item.Outline {
			if block.Span[1] > 0 && block.Kind != abi.Heading && block.Kind != abi.Furniture && !block.Kind.Inner() {
				span[0] = min(max(block.Span[0], 0), span[1])
				break
			}
		}
		places = append(places, abi.Place{Ref: item.ID, Span: span})
	}
	return places
}

// excerpt trims white space and withdrawn text from the ends of a span, and cuts it
// after a word if it is too long to show. It keeps the text on both sides of a
// withdrawn word, since either side may say "not".
func excerpt(item *rules.Item, span abi.Span) (shown abi.Span, cut bool) {
	room := maxPlaceChars
	for _, part := range item.Standing(span) {
		text := item.Text[part[0]:part[1]]
		start := part[1] - len(strings.TrimLeftFunc(text, unicode.IsSpace))
		text = strings.TrimSpace(text)
		if !utf8.ValidString(text) || text == "" {
			continue
		}
		if shown.Len() == 0 {
			shown[0] = start
		}
		kept := firstWords(text, room)
		if kept != "" {
			shown[1] = start + len(kept)
		}
		if kept != text {
			return shown, true
		}
		room -= utf8.RuneCountInString(text)
	}
	return shown, false
}

// firstWords returns up to so many characters of a text, and ends after a word if
// one is near.
func firstWords(text string, chars int) string {
	for end := range text {
		if chars == 0 {
			if gap := strings.LastIndexFunc(text[:end], unicode.IsSpace); gap > end/2 {
				end = gap
			}
			return strings.TrimRightFunc(text[:end], unicode.IsSpace)
		}
		chars--
	}
	return text
}

func (p Place) repeats(other Origin) bool {
	if p.DocSpan == nil || other.DocSpan == nil {
		return p.EvidenceID == other.EvidenceID
	}
	return p.DocID == other.DocID && p.DocSpan[0] < other.DocSpan[1] && other.DocSpan[0] < p.DocSpan[1]
}
