package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// Bind returns the contract of a module that has these exports, and refuses a
// description that names a function which is not among them. command says that
// the module is a WASI command.
func (c *Contract) Bind(exports []string, command bool) (*Contract, error) {
	if !c.Described() {
		bound := Undescribed()
		bound.functions = map[string]*Function{}
		for _, name := range exports {
			bound.functions[name] = textTool(name)
		}
		bound.names = exports
		return bound, nil
	}
	if c.Description.Interface == abi.HyperMCP {
		return c, nil // its tools are not exports
	}
	for _, function := range c.Description.Functions {
		for _, name := range []string{function.Name, function.Index, function.Piece} {
			if name != "" && !slices.Contains(exports, name) {
				return nil, missingExport(name, exports, command)
			}
		}
	}
	return c, nil
}

func missingExport(name string, exports []string, command bool) error {
	err := fmt.Errorf("the description names the function %q, which the module does not export", name)
	if name == commandExport {
		return hint.Wrap(fmt.Errorf("the module is not a WASI command: it does not export %s", name),
			"call one of its functions; to give those variables and a scratch folder, describe them")
	}
	if command && name == abi.RunFunction {
		return hint.Wrap(err, `give the plugin a "command", which may be empty; or build a Go plugin with -buildmode=c-shared`)
	}
	if command {
		return hint.Wrap(err, "a WASI command has only %s; build a Go plugin with -buildmode=c-shared", exports[0])
	}
	if len(exports) == 0 {
		return hint.Wrap(err, "export it with no parameters; the module exports no function that can be called")
	}
	const shown = 10
	return hint.Wrap(err, "export it with no parameters, or correct the description; the module exports %.200q",
		strings.Join(exports[:min(shown, len(exports))], ", "))
}

// Functions lists the described functions, or else the exports given to
// [Contract.Bind], with their formats filled in.
func (c *Contract) Functions() []abi.Function {
	functions := make([]abi.Function, len(c.names))
	for i, name := range c.names {
		functions[i] = c.functions[name].Function
	}
	return functions
}

// Function returns a described function or a retriever's index export. An
// undescribed plugin is taken to have any function.
func (c *Contract) Function(name string) (*Function, bool) {
	f, found := c.functions[name]
	if !found && !c.Described() {
		return textTool(name), true
	}
	return f, found
}

// Find is [Contract.Function] with an error that suggests the nearest name.
func (c *Contract) Find(name string) (*Function, error) {
	if f, found := c.Function(name); found {
		return f, nil
	}
	name = fmt.Sprintf("%.256s", name)
	return nil, hint.Wrap(fmt.Errorf("there is no function %q", name), "did you mean %q?", hint.Nearest(name, c.names))
}

// textTool is an export of which nothing is known.
func textTool(name string) *Function {
	return newFunction(abi.Function{Name: name, Kind: abi.KindTool, InputFormat: abi.FormatText, OutputFormat: abi.FormatText})
}
