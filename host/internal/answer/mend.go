package answer

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
)

var sentenceEnd = regexp.MustCompile(`[.?!](\s|$)|[。？！]`)

// mend widens a place that starts or ends at withdrawn text to the rest of that
// sentence. A reasoner cannot cite across a struck word, so it may name only the
// half that lacks the "not".
func mend(item *rules.Item, span abi.Span) abi.Span {
	before := abi.Span{item.BlockAt(span[0])[0], span[0]}
	before[1] = before[0] + len(strings.TrimRightFunc(item.Text[before[0]:before[1]], unicode.IsSpace))
	if isWithdrawn(item, before[1]-1) {
		span[0] = before[0]
		for _, part := range item.Standing(before) {
			if ends := sentenceEnd.FindAllStringIndex(item.Text[part[0]:part[1]], -1); ends != nil {
				span[0] = part[0] + ends[len(ends)-1][1]
			}
		}
	}

	after := abi.Span{span[1], item.BlockAt(span[1] - 1)[1]}
	after[0] = after[1] - len(strings.TrimLeftFunc(item.Text[after[0]:after[1]], unicode.IsSpace))
	if isWithdrawn(item, after[0]) {
		// The place may itself end the sentence.
		for _, part := range item.Standing(abi.Span{max(span[0], span[1]-len("。")), after[1]}) {
			if end := sentenceEnd.FindStringIndex(item.Text[part[0]:part[1]]); end != nil {
				return abi.Span{span[0], max(span[1], part[0]+end[1])}
			}
		}
		span[1] = after[1]
	}
	return span
}

func isWithdrawn(item *rules.Item, at int) bool { return len(item.Standing(abi.Span{at, at + 1})) == 0 }
