package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/internal/sandbox/wasm"
	"github.com/spanseal/spanseal/host/record"
)

// Interface returns a source's contract and the exports that can be called. It
// checks what [Describe] does of the module, and nothing of config or grants.
func Interface(source Source) (*contract.Contract, []string, error) {
	_, terms, exports, err := inspect(source)
	return terms, exports.Functions, err
}

func inspect(source Source) (description []byte, terms *contract.Contract, exports sandbox.Exports, err error) {
	module := source.Module
	if source.Build != nil {
		module = source.Build.Interface
	}
	if description, err = descriptionOf(module, source.Description); err != nil {
		return nil, nil, exports, err
	}
	if terms, err = parseContract(description); err != nil {
		return nil, nil, exports, err
	}
	var linked []string
	for _, link := range source.Links {
		linked = append(linked, link.Name)
	}
	if exports, err = sandbox.Inspect(module, linked...); err != nil {
		return nil, nil, exports, err
	}
	return description, terms, exports, checkExports(terms, exports)
}

// descriptionOf returns nil if there is none. One from outside cannot overrule
// the module's own.
func descriptionOf(module, outside []byte) ([]byte, error) {
	own, err := wasm.CustomSection(module, abi.DescriptionSection)
	switch {
	case err != nil:
		return nil, err
	case own == nil:
		return outside, nil
	case outside != nil && !bytes.Equal(own, outside):
		return nil, hint.Wrap(errors.New("the module carries a description, and was given another"), `remove the plugin's "description"`)
	}
	return own, nil
}

func parseContract(description []byte) (*contract.Contract, error) {
	if description == nil {
		return contract.Undescribed(), nil
	}
	blobs := record.Blobs{}
	return contract.Of(record.Plugin{Description: blobs.Add(description)}, blobs)
}

func checkExports(terms *contract.Contract, exports sandbox.Exports) error {
	for _, function := range terms.Description.Functions {
		for _, name := range []string{function.Name, function.Index} {
			if name != "" && !slices.Contains(exports.Functions, name) {
				return missingExport(name, exports)
			}
		}
	}
	return nil
}

func missingExport(name string, exports sandbox.Exports) error {
	err := fmt.Errorf("the description names the function %q, which the module does not export", name)
	if exports.Command {
		return hint.Wrap(err, "a WASI command has only %s; build a Go plugin with -buildmode=c-shared", sandbox.CommandFunction)
	}
	if len(exports.Functions) == 0 {
		return hint.Wrap(err, "export it with no parameters; the module exports no function that can be called")
	}
	const shown = 10
	return hint.Wrap(err, "export it with no parameters, or correct the description; the module exports %.200q",
		strings.Join(exports.Functions[:min(shown, len(exports.Functions))], ", "))
}
