package roster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

// acquire puts the code from one source into a plugin.
func (r *Roster) acquire(ctx context.Context, from record.PluginSource, pin record.LockedPlugin, into *plugin.Source) (err error) {
	switch {
	case from.Builtin != "":
		var known bool
		if into.Module, known = builds.Module(from.Builtin); !known {
			return fmt.Errorf("there is no first-party plugin %q", from.Builtin)
		}
	case from.Path != "":
		into.Module, err = os.ReadFile(r.project.Resolve(from.Path))
	case from.URL != "":
		into.Module, err = r.download(pin.Module, func() ([]byte, error) { return fetch.Get(ctx, from.URL, pin.Module) })
	case from.Manifest != "":
		err = r.fromManifest(ctx, from.Manifest, into)
	default:
		err = errors.New("this kind of source is not supported")
	}
	return err
}

// download returns a pinned module from the cache, or else gets and keeps it.
func (r *Roster) download(pinned record.Digest, get func() ([]byte, error)) ([]byte, error) {
	if module, err := blob.Reader(r.modules).ReadBlob(pinned); err == nil {
		return module, nil
	}
	module, err := get()
	if err == nil {
		_, _ = r.modules.Put(module) // the cache is optional
	}
	return module, err
}

// fromManifest takes an Extism manifest's modules and config. What else it
// asks for is the operator's to grant.
func (r *Roster) fromManifest(ctx context.Context, path string, into *plugin.Source) error {
	bundle, err := fetch.Manifest(ctx, r.project.Resolve(path))
	if err != nil {
		return err
	}
	config := maps.Collect(maps.All(bundle.Config))
	maps.Copy(config, into.Config)
	into.Module, into.Config = bundle.Main, config
	for _, link := range bundle.Links {
		into.Links = append(into.Links, plugin.Link(link))
	}
	return nil
}
