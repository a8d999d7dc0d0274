package sandbox

import (
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
)

// Fault is a failure of the plugin's own making: it ran out of fuel, trapped,
// lacked a grant, broke a schema or reported an error. The same call always
// ends in the same fault.
type Fault struct {
	Function string
	Code     abi.Code
	// Detail is the plugin's own message, or a few stable words.
	Detail string

	// violation says in a sentence how a schema was broken.
	violation error
}

func newFault(function *contract.Function, input []byte, result Result) *Fault {
	fault := &Fault{Function: function.Name, Code: result.Fault.Code, Detail: result.Fault.Detail}
	switch fault.Code {
	case abi.InvalidInput:
		fault.violation = function.CheckInput(input)
	case abi.InvalidOutput:
		fault.violation = function.CheckOutput(result.Output)
	}
	return fault
}

// Error quotes the detail, since a plugin may have written it.
func (f *Fault) Error() string {
	switch {
	case f.violation != nil:
		return fmt.Sprintf("%s: %s: %v", f.Function, f.Code, f.violation)
	case f.Detail != "":
		return fmt.Sprintf("%s: %s: %q", f.Function, f.Code, f.Detail)
	}
	return fmt.Sprintf("%s: %s", f.Function, f.Code)
}
