package answer

import (
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host/record"
)

// ClockDoubts speaks of a call whose result rests on a date that is not the real one.
func ClockDoubts(call *record.Call) []Doubt {
	if !call.NeedsClock {
		return nil
	}
	return []Doubt{{"virtual_clock", fmt.Sprintf(
		"The result of %s depends on the date or time, and it was told that today is 1 January 2025. For the real time, set grants.clock for %q in spanseal.yaml.",
		call.Function, call.Function.Plugin())}}
}

// clockDoubts has one for each such function.
func clockDoubts(trace record.Trace) (doubts []Doubt) {
	for call := range trace.Calls() {
		for _, doubt := range ClockDoubts(call) {
			if !slices.Contains(doubts, doubt) {
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}
