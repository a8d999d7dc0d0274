// Package plugin turns modules into the participants of a run, and calls them
// under their contracts. A participant is a [record.Plugin] and its blobs, so a
// live run and a replay load it in the same way.
package plugin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/internal/sandbox/effects"
	"github.com/spanseal/spanseal/host/internal/sandbox/wasm"
	"github.com/spanseal/spanseal/host/record"
)

// Source is what a participant is made from. Its bytes must not change afterwards.
type Source struct {
	Module []byte
	// Description is JSON, for a module that carries none.
	Description []byte
	Links       []Link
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

// Describe checks a source and returns it as a participant. It runs nothing.
func Describe(name string, source Source) (record.Plugin, record.Blobs, error) {
	if err := contract.CheckName(name); err != nil {
		return record.Plugin{}, nil, err
	}
	blobs := record.Blobs{}
	participant, err := describe(source, blobs)
	if err != nil {
		return record.Plugin{}, nil, fmt.Errorf("plugin %s: %w", name, err)
	}
	participant.Name = name
	return participant, blobs, nil
}

func describe(source Source, blobs record.Blobs) (p record.Plugin, err error) {
	description, err := descriptionOf(source.Module, source.Description)
	if err != nil {
		return p, err
	}
	terms, err := parseContract(description)
	if err != nil {
		return p, err
	}
	p = record.Plugin{
		Kind: record.PluginModule, Version: terms.Description.Version, Module: blobs.Add(source.Module),
		Grants: source.Grants, Limits: cmp.Or(source.Limits, sandbox.DefaultLimits()),
	}
	if description != nil {
		p.Description = blobs.Add(description)
	}
	var linked []string
	for _, link := range source.Links {
		linked = append(linked, link.Name)
		p.Links = append(p.Links, record.Link{Name: link.Name, Module: blobs.Add(link.Module)})
	}
	if err := checkExports(terms, source.Module, linked); err != nil {
		return p, err
	}
	config, err := encodeConfig(terms, source.Config, source.Public)
	if err != nil {
		return p, err
	}
	p.Config = blobs.Add(config)
	p.Grants.Folders = nil
	for _, mount := range slices.Sorted(maps.Keys(source.Folders)) {
		p.Grants.Folders = append(p.Grants.Folders, abi.FolderGrant{Mount: mount, Snapshot: string(blobs.Add(source.Folders[mount]))})
	}
	return p, effects.CheckGrants(p.Grants)
}

// descriptionOf returns nil if there is none. One from outside cannot overrule
// the module's own.
func descriptionOf(module, outside []byte) ([]byte, error) {
	own, err := wasm.CustomSection(module, abi.DescriptionSection)
	switch {
	case err != nil:
		return nil, err
	case own == nil:
		return outside, nil
	case outside != nil && !bytes.Equal(own, outside):
		return nil, hint.Wrap(errors.New("the module carries a description, and was given another"), `remove the plugin's "description"`)
	}
	return own, nil
}

func parseContract(description []byte) (*contract.Contract, error) {
	if description == nil {
		return contract.Undescribed(), nil
	}
	blobs := record.Blobs{}
	return contract.Of(record.Plugin{Description: blobs.Add(description)}, blobs)
}

func checkExports(terms *contract.Contract, module []byte, linked []string) error {
	exports, err := sandbox.Inspect(module, linked...)
	if err != nil {
		return err
	}
	for _, function := range terms.Description.Functions {
		for _, name := range []string{function.Name, function.Index} {
			if name != "" && !slices.Contains(exports.Functions, name) {
				return missingExport(name, exports)
			}
		}
	}
	return nil
}

func missingExport(name string, exports sandbox.Exports) error {
	err := fmt.Errorf("the description names the function %q, which the module does not export", name)
	if exports.Command {
		return hint.Wrap(err, "a WASI command has only %s; build a Go plugin with -buildmode=c-shared", sandbox.CommandFunction)
	}
	if len(exports.Functions) == 0 {
		return hint.Wrap(err, "export it with no parameters; the module exports no function that can be called")
	}
	const shown = 10
	return hint.Wrap(err, "export it with no parameters, or correct the description; the module exports %.200q",
		strings.Join(exports.Functions[:min(shown, len(exports.Functions))], ", "))
}

func encodeConfig(terms *contract.Contract, config map[string]string, public []string) ([]byte, error) {
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if err := contract.RefuseCredential(key, config[key]); err != nil && !slices.Contains(public, key) {
			return nil, err
		}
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
