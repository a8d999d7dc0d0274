package verify

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// made is a recorded call with its payloads restored.
type made struct {
	*record.Call
	// input is nil where it quotes a corpus that is withheld.
	input  []byte
	result abi.Result
	// violation is the schema that the call broke, if it broke one.
	violation error
}

// checkCall takes the step's next call, which must be to function. It returns
// no call if the run was interrupted there.
func (a *audit) checkCall(s *step, function record.Ref, handed rules.Handed) (call *made, whole bool) {
	event, finished := s.take(record.CallMade)
	if !finished {
		var abandoned bool
		if event, abandoned = s.take(record.CallAbandoned); !abandoned || !s.cut {
			return nil, s.cut || a.damage(callLinkage, "call_missing", s.node.ID, "the %s step lacks its call of %q", s.node.Kind, function)
		}
	}
	recorded, subject := event.Call, eventName(event)
	if recorded.Function != function || !slices.Equal(recorded.Blobs, handed.Digests) {
		return nil, a.damage(callLinkage, "call_differs", subject, "%s calls %q with %d blobs, expected %q with the %d that its step hands over",
			subject, recorded.Function, len(recorded.Blobs), function, len(handed.Digests))
	}
	if call, whole = a.restore(recorded, s.node.ID, subject); !whole {
		return nil, false
	}
	a.summary.Calls++
	a.summary.Effects += len(recorded.Effects)
	a.summary.Tokens += loggedTokens(recorded.Logs)
	plugin, _ := a.descriptor.Plugin(function.Plugin())
	if !a.checkFuel(recorded, plugin.Limits.Budget(uint64(recorded.Input.Size)+uint64(handed.Bytes)), subject) || !a.checkEffects(call, plugin, subject) {
		return nil, false
	}
	if !finished {
		bare := record.NewCall(s.node.ID, function, recorded.Input, recorded.Blobs, recorded.Budget)
		bare.Effects = recorded.Effects
		return nil, a.same(callLinkage, "call_differs", subject, "the abandoned call of "+subject, recorded, bare)
	}
	if !a.checkSchemas(call, subject) {
		return nil, false
	}
	if call.Fault != nil {
		a.fail(s, record.CallFailed, callLinkage, string(call.Fault.Code), call.ID, "%s", call.explain(plugin))
	}
	return call, true
}

func loggedTokens(logs []abi.Log) (total int) {
	for _, log := range logs {
		digits, found := strings.CutPrefix(log.Text, abi.TokensLog)
		if tokens, err := strconv.ParseUint(digits, 10, 31); found && err == nil {
			total += int(tokens)
		}
	}
	return total
}

// restore checks a call's id and brings back its payloads.
func (a *audit) restore(recorded *record.Call, step, subject string) (*made, bool) {
	if id := recorded.ContentID(step); recorded.ID != id {
		return nil, a.damage(contentHashes, "id_differs", subject, "%s gives its call the id %q, expected %q", subject, recorded.ID, id)
	}
	call := &made{Call: recorded}
	var err error
	if call.input, err = recorded.Input.Bytes(a.blobs, a.documents); err != nil && !errors.Is(err, errWithheld) {
		return nil, a.damage(contentHashes, "payload_differs", subject, "%s: input: %v", subject, err)
	}
	if call.result, err = recorded.Result(a.blobs); err != nil {
		return nil, a.damage(contentHashes, "payload_differs", subject, "%s: %v", subject, err)
	}
	return call, true
}

// checkFuel holds a call to its due budget, so that no check was starved. Only
// the run's own budget can cut it short.
func (a *audit) checkFuel(call *record.Call, due uint64, subject string) bool {
	least := due
	if total := a.descriptor.Budget.Fuel; total > 0 {
		least = min(due, total-min(total, a.summary.Fuel))
	}
	a.summary.Fuel += call.Fuel
	if call.Budget < least || call.Budget > due || call.Fuel > call.Budget {
		return a.damage(callLinkage, "budget_differs", subject, "%s spends %d of %d fuel, but its plugin's limits give it %d", subject, call.Fuel, call.Budget, due)
	}
	return true
}

func (a *audit) checkEffects(call *made, plugin record.Plugin, subject string) bool {
	for i, effect := range call.result.Effects {
		if !effects.Permitted(plugin.Grants, effect) {
			return a.damage(toolCapability, "effect_not_granted", subject, "effect %d of %s (%s %s) is not among the grants of %q",
				i, subject, effect.Kind, effect.Request.Head, plugin.Name)
		}
	}
	return true
}

// checkSchemas validates a call again. It must have the fault that a violation
// gives, and no such fault without one.
func (a *audit) checkSchemas(call *made, subject string) bool {
	function := a.Contracts.Function(call.Function)
	if !function.HasSchema() && a.once("schema "+string(call.Function)) {
		a.note(record.Warning, pluginIO, "no_schema", string(call.Function), "%q has no schema, so its input and output were not validated", call.Function)
	}
	var code abi.Code
	if call.Fault != nil {
		code = call.Fault.Code
	}
	want := call.Fault
	if code == abi.InvalidInput || code == abi.InvalidOutput {
		want = nil
	}
	if call.input != nil || call.Input.Size == 0 {
		call.violation = a.format.CheckInput(function, call.input)
		if call.violation != nil {
			want = contract.Fault(abi.InvalidInput, call.violation)
		}
	} else if code == abi.InvalidInput {
		return true
	}
	if want == nil {
		call.violation = a.format.CheckOutput(function, call.result.Output)
		want = contract.Fault(abi.InvalidOutput, call.violation)
	}
	return call.Fault == want || a.same(pluginIO, "fault_differs", subject, "the fault of "+subject, call.Fault, want)
}
