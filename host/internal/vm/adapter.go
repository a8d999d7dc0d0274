package vm

import (
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// Some functions are not exports: a command's [abi.RunFunction], and the tools of a
// hyper-mcp plugin. An adapter turns a call of one into a call of an export, whose
// output the call's finish then turns back.

// route returns a request as the main module is to get it, with its budget. A
// fault means that the input could not be adapted.
func (p *Pool) route(request Call) (Call, *abi.Fault, error) {
	if request.Fuel == 0 {
		request.Fuel = p.budget(request)
	}
	var fault *abi.Fault
	main := p.code.main()
	switch isRun := request.Function == abi.RunFunction; {
	case p.plugin.HyperMCP:
		request, fault = callTool(request, main.functions)
	case isRun && p.plugin.Command != nil && slices.Contains(main.functions, CommandFunction):
		request, fault = runCommand(request)
	case isRun && slices.Equal(main.functions, []string{CommandFunction}):
		return request, nil, hint.Wrap(fmt.Errorf("the module has %q only if it is set up as a command", request.Function),
			`give the plugin a "command", which may be empty, or call %s`, CommandFunction)
	}
	if fault != nil {
		return request, fault, nil
	}
	return request, nil, main.checkCallable(request.Function)
}
