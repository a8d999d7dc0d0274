package roster

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/live"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

// Member is a participant with all that a live run needs of it.
type Member struct {
	record.Plugin
	Source record.PluginSource
	// Blobs lacks a first-party module, which stays packed until it is needed.
	Blobs    record.Blobs
	Contract *contract.Contract
	Secrets  effects.Secrets
	// Functions is set if it runs outside the sandbox.
	Functions map[string]live.Function
}

// Offers lists the member's functions with their formats filled in. Without a
// description, each export is a text tool.
func (m *Member) Offers() (functions []abi.Function, err error) {
	var names, links []string
	for _, function := range m.Contract.Description.Functions {
		names = append(names, function.Name)
	}
	if !m.Contract.Described() {
		for _, link := range m.Links {
			links = append(links, link.Name)
		}
		exports, err := vm.Inspect(m.Blobs[m.Module], links...)
		if err != nil {
			return nil, err
		}
		names = exports.Functions
	}
	for _, name := range names {
		function, _ := m.Contract.Function(name)
		functions = append(functions, function.Function)
	}
	return functions, nil
}

// Store makes sure that a store has all the member's blobs, undamaged.
func (m *Member) Store(store *blob.Store) error {
	for digest := range m.Blobs {
		if err := m.put(store, digest); err != nil {
			return err
		}
	}
	if m.Source.Builtin != "" {
		return m.put(store, m.Module)
	}
	return nil
}

func (m *Member) put(store *blob.Store, digest record.Digest) error {
	if store.Has(digest) {
		return nil
	}
	data, unpacked := m.Blobs[digest]
	if !unpacked {
		data, _ = builds.Module(m.Source.Builtin)
	}
	_, err := store.Put(data)
	return err
}
