package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// loggedDoubts returns the first few doubts that plugins raised, each in the
// name of its function.
func loggedDoubts(trace record.Trace) (doubts []Doubt) {
	const most, longest = 3, 300
	for call := range trace.Calls() {
		for _, log := range call.Logs {
			text, raised := strings.CutPrefix(log.Text, abi.DoubtLog)
			if !raised || len(doubts) == most {
				continue
			}
			if doubt := (Doubt{"plugin_doubt", fmt.Sprintf("%s: %.*s", call.Function, longest, text)}); !slices.Contains(doubts, doubt) {
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}
