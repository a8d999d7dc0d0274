package plugin

import (
	"context"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

// Resolved is a plugin whose code has been found, with all that a live run needs
// of it.
type Resolved struct {
	record.Plugin
	Source record.PluginSource
	// Blobs lacks a first-party module, which stays packed until it is needed.
	Blobs    record.Blobs
	Contract *contract.Contract
	Secrets  effects.Secrets
	// Profile is the lowest sandbox profile that its modules need, if it has any.
	Profile int
	// Handlers is set, by function, if it runs outside the sandbox.
	Handlers map[string]Handler
	// Server is set if it is an outside MCP server.
	Server *record.LockedServer
	// origins says where each of its files is.
	origins map[string]origin
}

// Handler is a function that runs outside the sandbox.
type Handler func(ctx context.Context, input []byte) (output []byte, err error)

// Offers lists the plugin's functions with their formats filled in. Without a
// description, each export is a text tool.
func (r *Resolved) Offers() (functions []abi.Function, err error) {
	var names, links []string
	for _, function := range r.Contract.Description.Functions {
		names = append(names, function.Name)
	}
	if !r.Contract.Described() {
		for _, link := range r.Links {
			links = append(links, link.Name)
		}
		exports, err := vm.Inspect(r.Blobs[r.Module], links...)
		if err != nil {
			return nil, err
		}
		names = exports.Functions
	}
	for _, name := range names {
		function, _ := r.Contract.Function(name)
		functions = append(functions, function.Function)
	}
	return functions, nil
}

// Load makes the plugin callable. Its files are read in place from the store, so
// it puts them there first.
func (r *Resolved) Load(ctx context.Context, loader *Loader, store *blob.Store) (*Plugin, error) {
	if err := r.storeFiles(store); err != nil {
		return nil, err
	}
	return loader.load(ctx, r.Plugin, r.reader(store))
}

// reader spares a loader what resolving has done: hashing the blobs, and finding
// the profile. The plugin's files are in others.
func (r *Resolved) reader(others ...blob.Source) *checkedReader {
	source := blob.Chain(blob.FromMap(r.Blobs), blob.Chain(others...))
	return &checkedReader{source: source, room: maxPluginBytes, hashed: r.Blobs, profile: r.Profile}
}

// shelf is a [blob.Store] or a [blob.Cache].
type shelf interface {
	Has(record.Digest) bool
	Put([]byte) (record.Digest, error)
}

func (r *Resolved) put(store shelf, digest record.Digest) error {
	if store.Has(digest) {
		return nil
	}
	data, unpacked := r.Blobs[digest]
	if !unpacked {
		data, _ = builds.Module(r.Source.Builtin)
	}
	_, err := store.Put(data)
	return err
}
