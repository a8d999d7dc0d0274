package workspace

import (
	"context"
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/oci"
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
// credentials that Docker keeps. The tag must be the plugin's version, which is
// also the default, and must not name anything else yet.
func Push(ctx context.Context, file, reference string) (*Pushed, error) {
	return push(ctx, file, reference, false)
}

// ForcePush is [Push] to any tag, whatever that names now.
func ForcePush(ctx context.Context, file, reference string) (*Pushed, error) {
	return push(ctx, file, reference, true)
}

func push(ctx context.Context, file, reference string, force bool) (*Pushed, error) {
	reference = strings.TrimPrefix(reference, ociScheme)
	if err := project.RefuseLogin(record.PluginSource{OCI: reference}); err != nil {
		return nil, err
	}
	module, err := fetch.File(file)
	if err != nil {
		return nil, hint.Wrap(err, "give the .wasm file that `spanseal plugin build` makes, then the reference")
	}
	vetted, err := toolchain.VetAlone(ctx, module)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	artifact := oci.Artifact{Module: module}
	if vetted.Contract.Described() {
		artifact.Description = vetted.Contract.Description
	}
	pushed := &Pushed{Module: record.Sum(module)}
	if pushed.Reference, pushed.Exact, err = artifact.Push(ctx, reference, force); err != nil {
		return nil, err
	}
	return pushed, nil
}
