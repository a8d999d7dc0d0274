package answer

import (
	"slices"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

func TestAPluginsDoubtIsShownOnceInItsName(t *testing.T) {
	call := &record.Call{Function: "p.reason", Logs: []abi.Log{{Text: "no doubt: here"}, {Text: "doubt: It is dark."}}}
	trace := record.Trace{Events: []record.Event{{Type: record.CallMade, Call: call}, {Type: record.CallMade, Call: call}}}
	if got := loggedDoubts(trace); !slices.Equal(got, []Doubt{{"plugin_doubt", "p.reason: It is dark."}}) {
		t.Errorf("got %v", got)
	}
}
