// Package plugin connects a run's record to the sandbox. [Describe] turns a
// module with its config and grants into a [record.Plugin] and its blobs, and a
// [Loader] makes those callable. A live run and a replay both start from the
// record, so they load a plugin in the same way.
package plugin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

// Source is what a plugin is made from. Its bytes must not change afterwards.
type Source struct {
	Module []byte
	// Build, if set, stands in for Module.
	Build *builds.Build
	// Description is JSON, for a module that carries none.
	Description []byte
	Links       []Link
	Command     *abi.Command
	Config      map[string]string
	// Public lists the config keys that only look like credentials.
	Public []string
	// Grants has no folders: those come from Folders.
	Grants abi.Grants
	// Folders maps each mount to a [Snapshot].
	Folders map[string][]byte
	// Limits, if wholly zero, are [sandbox.DefaultLimits].
	Limits abi.Limits
}

// Link is a module that the plugin imports by name.
type Link struct {
	Name   string
	Module []byte
}

// unnamed is the name of a plugin that neither its user nor a description names.
const unnamed = "unnamed"

// Describe checks a source and returns it as a run records it. It runs nothing.
// An empty name leaves that to the description. A Build is left packed, and is
// not among the blobs.
func Describe(name string, source Source) (record.Plugin, record.Blobs, error) {
	if name == "" {
		return describe(name, source)
	}
	if err := contract.CheckName(name); err != nil {
		return record.Plugin{}, nil, err
	}
	recorded, blobs, err := describe(name, source)
	if err != nil {
		return record.Plugin{}, nil, fmt.Errorf("plugin %s: %w", name, err)
	}
	return recorded, blobs, nil
}

func describe(name string, source Source) (p record.Plugin, blobs record.Blobs, err error) {
	description, terms, _, err := inspect(source)
	if err != nil {
		return p, nil, err
	}
	p, blobs = record.Plugin{
		Name: cmp.Or(name, terms.Description.Name, unnamed), Kind: record.PluginModule, Version: terms.Description.Version,
		Command: source.Command, Grants: source.Grants, Limits: cmp.Or(source.Limits, sandbox.DefaultLimits()),
	}, record.Blobs{}
	if source.Build != nil {
		p.Module = record.Digest(source.Build.Digest)
	} else {
		p.Module = blobs.Add(source.Module)
	}
	if description != nil {
		p.Description = blobs.Add(description)
	}
	for _, link := range source.Links {
		p.Links = append(p.Links, record.Link{Name: link.Name, Module: blobs.Add(link.Module)})
	}
	if err := checkCommand(source.Command, source.Public); err != nil {
		return p, nil, err
	}
	config, err := encodeConfig(terms, source.Config, source.Public)
	if err != nil {
		return p, nil, err
	}
	p.Config = blobs.Add(config)
	p.Grants.Folders = nil
	for _, mount := range slices.Sorted(maps.Keys(source.Folders)) {
		p.Grants.Folders = append(p.Grants.Folders, abi.FolderGrant{Mount: mount, Snapshot: string(blobs.Add(source.Folders[mount]))})
	}
	return p, blobs, effects.CheckGrants(p.Grants)
}

func checkCommand(command *abi.Command, public []string) error {
	if command == nil {
		return nil
	}
	if _, err := record.Marshal(command); err != nil {
		return fmt.Errorf("arguments and variables must be UTF-8: %w", err)
	}
	return cmp.Or(vm.CheckCommand(command), contract.CheckVariables(command.Env, public))
}

func encodeConfig(terms *contract.Contract, config map[string]string, public []string) ([]byte, error) {
	if err := contract.RefuseCredentials(config, public); err != nil {
		return nil, err
	}
	if err := terms.CheckConfig(config); err != nil {
		return nil, err
	}
	text, err := record.Marshal(config)
	if err == nil && len(text) > maxConfig {
		err = hint.Wrap(fmt.Errorf("the config is larger than %d MiB", maxConfig>>20), "grant a folder for bulky data")
	}
	return text, err
}
