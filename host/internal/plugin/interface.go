package plugin

import (
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/sandbox"
)

// Interface returns a source's contract and the exports that can be called. It
// checks what [Describe] does of the module, and nothing of config or grants.
func Interface(source Source) (*contract.Contract, []string, error) {
	description, err := descriptionOf(source.Module, source.Description)
	if err != nil {
		return nil, nil, err
	}
	terms, err := parseContract(description)
	if err != nil {
		return nil, nil, err
	}
	var linked []string
	for _, link := range source.Links {
		linked = append(linked, link.Name)
	}
	if err := checkExports(terms, source.Module, linked); err != nil {
		return nil, nil, err
	}
	exports, err := sandbox.Inspect(source.Module, linked...)
	return terms, exports.Functions, err
}
