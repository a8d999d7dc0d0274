package workspace

import (
	"context"
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/oci"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/host/record"
)

// Pushed is a module in a registry.
type Pushed struct {
	Reference string `json:"reference"`
	// Exact names the same artifact by its digest, which cannot move.
	Exact  string        `json:"exact"`
	Module record.Digest `json:"module"`
}

// Push vets the module in a file and publishes it in an OCI registry, with the
// credentials that Docker keeps.
func Push(ctx context.Context, file, reference string) (*Pushed, error) {
	reference = strings.TrimPrefix(reference, ociScheme)
	if err := project.RefuseLogin(record.PluginSource{OCI: reference}); err != nil {
		return nil, err
	}
	module, err := fetch.File(file)
	if err != nil {
		return nil, hint.Wrap(err, "give the .wasm file that `spanseal plugin build` makes, then the reference")
	}
	vetted, err := toolchain.Vet(ctx, plugin.Source{Module: module})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	pushed := &Pushed{Reference: reference, Module: record.Sum(module)}
	if pushed.Exact, err = oci.Push(ctx, reference, module, vetted.Contract.Description); err != nil {
		return nil, err
	}
	return pushed, nil
}
