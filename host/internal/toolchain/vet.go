package toolchain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/internal/vm/compiler"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Vetted is what a module says of itself.
type Vetted struct {
	// Contract is [contract.Undescribed] if there is no description.
	Contract *contract.Contract
	// Exports are the functions that can be called.
	Exports []string
	// BeyondExtism names the imports that stock Extism lacks.
	BeyondExtism []string
	// Links, from [VetAlone], names the modules that a project must link to it.
	Links []string
}

// Vet refuses a module that a host could not load: one with a bad description
// or schema, a missing export, an unknown import, an unsupported feature or
// invalid code. It runs nothing. Of source it reads only the module, its links
// and its description, so it passes a plugin that has yet to be configured.
func Vet(ctx context.Context, source plugin.Source) (*Vetted, error) {
	var (
		vetted Vetted
		err    error
	)
	if vetted.Contract, vetted.Exports, err = plugin.Interface(source); err != nil {
		return nil, err
	}
	if len(vetted.Exports) == 0 {
		return nil, hint.Wrap(errNothingToCall, "export a function that has no parameters and returns an i32, or %s", sandbox.CommandFunction)
	}
	if err := vetCode(ctx, source.Module); err != nil {
		return nil, err
	}
	for _, link := range source.Links {
		if link.Module == nil { // from VetAlone
			continue
		}
		if err := vetCode(ctx, link.Module); err != nil {
			return nil, fmt.Errorf("linked module %q: %w", link.Name, err)
		}
	}
	vetted.BeyondExtism, err = BeyondExtism(source.Module)
	return &vetted, err
}

// notLinks are the modules in which compilers leave what a program lacks.
var notLinks = []string{"env", "gojs", "__wbindgen_placeholder__"}

// VetAlone is [Vet] for a module that no project has yet, and so no links. It
// takes any other module that this one imports from to be one.
func VetAlone(ctx context.Context, module []byte) (*Vetted, error) {
	decoded, err := wasm.Interface(module)
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	for _, wanted := range decoded.Imports {
		if !vm.IsHostModule(wanted.Module) && !slices.Contains(notLinks, wanted.Module) {
			needed[wanted.Module] = true
		}
	}
	source, names := plugin.Source{Module: module}, slices.Sorted(maps.Keys(needed))
	for _, name := range names {
		source.Links = append(source.Links, plugin.Link{Name: name})
	}
	vetted, err := Vet(ctx, source)
	if err != nil {
		return nil, err
	}
	vetted.Links = names
	return vetted, nil
}

// BeyondExtism returns the sorted names of a module's imports that stock Extism lacks.
func BeyondExtism(module []byte) (names []string, err error) {
	decoded, err := wasm.Interface(module)
	if err != nil {
		return nil, err
	}
	for _, wanted := range decoded.Imports {
		if wanted.Module == abi.HostModule || wanted.Module == abi.TensorModule {
			names = append(names, wanted.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

var errNothingToCall = errors.New("the module exports no function that can be called")

// vetCode finds what is unsupported or ill typed, and makes no machine code.
func vetCode(ctx context.Context, module []byte) error {
	_, err := compiler.Compile(ctx, compiler.Job{Sources: []compiler.Source{{Binary: module}}, Interpreter: true})
	return err
}
