package rules

import (
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Contracts holds the contracts of a run's plugins by their names.
type Contracts map[string]*contract.Contract

// ContractOf returns a recorded plugin's contract, which a process parses once.
func ContractOf(plugin record.Plugin, blobs record.BlobReader) (*contract.Contract, error) {
	if plugin.Description == "" {
		return contract.Of(nil, plugin.Command)
	}
	return contract.ForDigest(string(plugin.Description), func() ([]byte, error) { return blobs.ReadBlob(plugin.Description) })
}

// PartError names the function that cannot play its part in a workflow.
type PartError struct {
	Ref record.Ref
	error
}

func (e *PartError) Unwrap() error { return e.error }

// ContractsOf returns the contracts of a run, and refuses a workflow that gives a
// part to a function which cannot play it.
func ContractsOf(descriptor record.Descriptor, blobs record.BlobReader) (Contracts, error) {
	set := Contracts{}
	for _, plugin := range descriptor.Plugins {
		var err error
		if set[plugin.Name], err = ContractOf(plugin, blobs); err != nil {
			return nil, fmt.Errorf("the description of plugin %q: %w", plugin.Name, err)
		}
	}
	for ref, kind := range descriptor.Workflow.Parts() {
		function := set.Function(ref)
		if function == nil {
			return nil, &PartError{ref, set.unknown(ref)}
		}
		if function.Kind != kind && descriptor.Mode != record.ModeCall {
			return nil, &PartError{ref, fmt.Errorf("%q is a %s, not a %s", ref, function.Kind, kind)}
		}
	}
	return set, nil
}

// Function returns the function that ref names, or nil.
func (c Contracts) Function(ref record.Ref) *contract.Function {
	if terms := c[ref.Plugin()]; terms != nil {
		if function, ok := terms.Function(ref.Function()); ok {
			return function
		}
	}
	return nil
}

func (c Contracts) unknown(ref record.Ref) error {
	terms := c[ref.Plugin()]
	if terms == nil {
		return fmt.Errorf("there is no plugin %q for %q", ref.Plugin(), ref)
	}
	var names []string
	for _, function := range terms.Description.Functions {
		names = append(names, function.Name)
	}
	return hint.Wrap(fmt.Errorf("plugin %q has no function %q", ref.Plugin(), ref.Function()), "it has %q", names)
}

// Tool returns a function as a reasoner is offered it.
func (c Contracts) Tool(ref record.Ref) abi.Tool {
	function := c.Function(ref)
	tool := abi.Tool{Name: string(ref), Summary: function.Summary, Input: function.Input}
	if len(tool.Input) == 0 {
		tool.Input = abi.JSON(`{}`)
		if function.InputFormat == abi.FormatText {
			tool.Input = abi.JSON(`{"type":"string"}`)
		}
	}
	return tool
}
