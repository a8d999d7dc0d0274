package plugin

import (
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/vm"
)

// Interface returns a source's contract and the exports that can be called. It
// checks what [Describe] does of the module, and nothing of config or grants.
func Interface(source Source) (*contract.Contract, []string, error) {
	_, terms, exports, err := inspect(source)
	return terms, exports.Functions, err
}

func inspect(source Source) (description []byte, terms *contract.Contract, exports vm.Exports, err error) {
	module := source.Module
	if source.Build != nil {
		module = source.Build.Interface
	}
	if description, err = vm.DescriptionOf(module, source.Description); err != nil {
		return nil, nil, exports, err
	}
	if terms, err = contract.Of(description, source.Command); err != nil {
		return nil, nil, exports, err
	}
	var linked []string
	for _, link := range source.Links {
		linked = append(linked, link.Name)
	}
	if exports, err = vm.Inspect(module, linked...); err != nil {
		return nil, nil, exports, err
	}
	exports = exports.With(source.Command)
	terms, err = terms.Bind(exports.Functions, exports.Command)
	return description, terms, exports, err
}
