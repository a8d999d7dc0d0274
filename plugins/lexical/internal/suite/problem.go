package suite

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
)

// Problem is a question, with what marks its answer unless it has none.
type Problem struct {
	Question string `json:"description"`
	Expected struct {
		// Contains holds texts of which any one makes a quote right. Without
		// any, the quote must cover Span in the document.
		Contains []string `json:"contains"`
		DocID    string   `json:"doc_id"`
		Span     abi.Span `json:"span"`
		Abstain  bool     `json:"abstain"`
	} `json:"expected"`
}

// Shown returns the places of a reasoner's output in the order in which a person
// sees them: the claims, and then the closest.
func Shown(out abi.ReasonOutput) (places []abi.Place) {
	for _, claim := range out.Claims {
		places = append(places, abi.Place{Ref: claim.Supports[0].Ref, Span: *claim.Supports[0].Span})
	}
	return append(places, out.Closest...)
}

// Framed returns the text of a place, after that of the blocks that govern it.
func (a Asking) Framed(place abi.Place) string {
	evidence := &a.Evidence[number(place)]
	text := evidence.Text[place.Span[0]:place.Span[1]]
	at := slices.IndexFunc(evidence.Outline, func(b abi.Block) bool { return !b.Kind.Inner() && b.Span[1] > place.Span[0] })
	for at >= 0 && evidence.Outline[at].Parent != abi.NoParent {
		at = evidence.Outline[at].Parent
		b := evidence.Outline[at]
		if b.Span[1] > 0 {
			b.Text = evidence.Text[max(b.Span[0], 0):b.Span[1]]
		}
		text = b.Text + " > " + text
	}
	return text
}

func number(place abi.Place) int {
	n, _ := strconv.Atoi(place.Ref) // Ask wrote it
	return n
}

// Right reports whether a place answers a problem, as the eval command judges it.
func (a Asking) Right(p Problem, place abi.Place) bool {
	if len(p.Expected.Contains) == 0 {
		at := place.Span.Shift(a.Starts[number(place)])
		return a.Evidence[number(place)].DocID == p.Expected.DocID && at[0] <= p.Expected.Span[0] && p.Expected.Span[1] <= at[1]
	}
	text := squeeze(a.Framed(place))
	return slices.ContainsFunc(p.Expected.Contains, func(want string) bool { return strings.Contains(text, squeeze(want)) })
}

// squeeze makes one space of each run of white space and cell separators.
func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '|' || unicode.IsSpace(r) }), " ")
}
