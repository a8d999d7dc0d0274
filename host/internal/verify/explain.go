package verify

import (
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/record"
)

// Explain words the fault of a call that a run has just made.
func Explain(plugin record.Plugin, function *contract.Function, call *record.Call, input []byte, result abi.Result) string {
	failed := made{Call: call, result: result, violation: function.CheckInput(input)}
	if failed.violation == nil {
		failed.violation = function.CheckOutput(result.Output)
	}
	return failed.explain(plugin)
}

// explain words a call's fault, with the fix where there is one.
func (call *made) explain(plugin record.Plugin) string {
	limit := func(what string, value uint64, name string) string {
		return fmt.Sprintf("%s %s, %d; if it needs more, raise limits.%s for %q in spanseal.yaml", call.Function, what, value, name, plugin.Name)
	}
	switch fault, limits := call.Fault, plugin.Limits; fault.Code {
	case abi.OutOfFuel:
		return limit("ran out of fuel at its budget", call.Budget, "fuel")
	case abi.OutOfMemory:
		return limit("needed more bytes of memory than its limit", limits.Memory, "memory")
	case abi.StackOverflow: // the default depth is also the most
		return fmt.Sprintf("%s nested deeper than its limit, %d; look for an endless recursion, or use a loop in place of a deep one", call.Function, limits.Depth)
	case abi.OutputTooLarge:
		return limit("gave more bytes than its limit", limits.Output, "output")
	case abi.TooManyEffects:
		return limit("had more effects than its limit", limits.Effects, "effects")
	case abi.InvalidInput, abi.InvalidOutput:
		if call.violation != nil {
			return fmt.Sprintf("%s: %s: %v", call.Function, map[abi.Code]string{abi.InvalidInput: "invalid input", abi.InvalidOutput: "invalid output"}[fault.Code], call.violation)
		}
	case abi.Denied, abi.EffectFailed:
		if had := call.result.Effects; len(had) > 0 && had[len(had)-1].Reply.Fault != nil {
			return effects.Explain(plugin.Name, had[len(had)-1])
		}
	case abi.PluginError:
		return fmt.Sprintf("%s reported: %.2000s", call.Function, fault.Detail)
	}
	return fmt.Sprintf("%s ended in %s: %.2000s", call.Function, call.Fault.Code, call.Fault.Detail)
}
