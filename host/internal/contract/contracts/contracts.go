// Package contracts gathers the contracts of all the plugins in a run, and checks
// that each function can play the part that the workflow gives it.
package contracts

import (
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Set holds the contracts of a run's plugins by their names.
type Set map[string]*contract.Contract

// Of returns a recorded plugin's contract, which a process parses once.
func Of(plugin record.Plugin, blobs record.BlobReader) (*contract.Contract, error) {
	if plugin.Description == "" {
		return contract.Undescribed(), nil
	}
	return contract.ForDigest(string(plugin.Description), func() ([]byte, error) { return blobs.ReadBlob(plugin.Description) })
}

// PartError names the function that cannot play its part in a workflow.
type PartError struct {
	Ref record.Ref
	error
}

func (e *PartError) Unwrap() error { return e.error }

// ForRun returns the contracts of a run, and refuses a workflow that gives a
// part to a function which cannot play it.
func ForRun(descriptor record.Descriptor, blobs record.BlobReader) (Set, error) {
	set := Set{}
	for _, plugin := range descriptor.Plugins {
		var err error
		if set[plugin.Name], err = Of(plugin, blobs); err != nil {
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
func (s Set) Function(ref record.Ref) *contract.Function {
	if terms := s[ref.Plugin()]; terms != nil {
		if function, ok := terms.Function(ref.Function()); ok {
			return function
		}
	}
	return nil
}

func (s Set) unknown(ref record.Ref) error {
	terms := s[ref.Plugin()]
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
func (s Set) Tool(ref record.Ref) abi.Tool {
	function := s.Function(ref)
	tool := abi.Tool{Name: string(ref), Summary: function.Summary, Input: function.Input}
	if len(tool.Input) == 0 {
		tool.Input = abi.JSON(`{}`)
		if function.InputFormat == abi.FormatText {
			tool.Input = abi.JSON(`{"type":"string"}`)
		}
	}
	return tool
}
