package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

// Addition asks for a plugin to be added or upgraded.
type Addition struct {
	// Source is a module's path, an Extism manifest's, a URL, an OCI reference,
	// or the name of a first-party plugin or of one in the project.
	Source string
	// Name defaults to the one in the description, or else in Source.
	Name string
	// Description is a file that describes a module which carries no description.
	Description string
	Config      map[string]string
	// Links are the paths of modules, by the names that the plugin imports from.
	Links map[string]string
	// Command gives a WASI command arguments, variables and a scratch folder.
	Command bool
	// Upgrade replaces the code of a plugin that the project has. Its grants stay.
	Upgrade bool
}

// Added is a plugin as it has been pinned.
type Added struct {
	Name string `json:"name"`
	record.LockedPlugin
	Functions []abi.Function `json:"functions"`
	// Wants is all that the plugin asks for, and Ungranted the part that it
	// lacks. Paste has the lines that would grant that, to go under its entry.
	Wants     abi.Grants `json:"wants"`
	Ungranted abi.Grants `json:"ungranted"`
	Paste     []string   `json:"paste"`
	// Upgrade is set if the lock had a pin of this name.
	Upgrade *Upgrade `json:"upgrade,omitzero"`
	Edited
}

// Add vets a plugin, writes its entry in the project file and pins it. It
// approves nothing else, unless the project has no lock yet. If it fails, both
// files are as they were.
func (w *Workspace) Add(ctx context.Context, addition Addition) (added *Added, err error) {
	err = w.editing(func(draft *project.Draft, lock record.Lock) error {
		added, err = w.add(ctx, draft, lock, addition)
		return err
	})
	return added, err
}

func (w *Workspace) add(ctx context.Context, draft *project.Draft, lock record.Lock, addition Addition) (*Added, error) {
	before, plugins := draft.Project, w.catalog.For(draft.Project)
	settings, err := addition.settings(before)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(addition.Name, addition.target(before, settings.Source))
	wanted := addition.entry(before, name, settings)
	// Giving settings to a first-party plugin does not move its pin.
	var pin record.LockedPlugin
	if held := lock.Plugins[settings.Source.Builtin]; !addition.Upgrade && held.Source == settings.Source {
		pin = held
	}
	code, err := plugins.Acquire(ctx, wanted, pin)
	if err != nil {
		return nil, err
	}
	vetted, err := toolchain.Vet(ctx, code.Source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", addition.Source, err)
	}
	if name == "" {
		name = cmp.Or(vetted.Contract.Description.Name, nameIn(settings.Source))
		if addition.Upgrade && wanted.Description == "" && before.Plugins[name].Description != "" {
			// Only now is it known whose description applies.
			addition.Name = name
			return w.add(ctx, draft, lock, addition)
		}
	}
	if err := addition.checkName(before, name, settings.Source); err != nil {
		return nil, err
	}
	// A first-party plugin is upgraded in the lock alone.
	if _, declared := before.Plugins[name]; declared || !addition.Upgrade || len(addition.Config) > 0 {
		if err := draft.SetPlugin(name, settings); err != nil {
			return nil, err
		}
	}
	entry, err := w.catalog.For(draft.Project).Entry(name)
	if err != nil {
		return nil, err
	}
	if err := checkConfig(vetted.Contract, code.Config, entry.Config); err != nil {
		return nil, fmt.Errorf("plugin %q: %w", name, err)
	}
	resolved, err := plugins.Configure(ctx, name, entry, code)
	if err != nil {
		return nil, err
	}
	added, err := newAdded(resolved, wantsOf(resolved.Contract, code.Asks))
	if err != nil {
		return nil, err
	}
	if earlier, pinned := lock.Plugins[name]; pinned {
		added.Upgrade = compare(ctx, plugins, before.Plugins[name], earlier, resolved.Contract, added.Functions)
	}
	plugins.Keep(resolved)
	if added.Edited, err = w.commit(ctx, draft, lock, name, resolved); err != nil {
		return nil, err
	}
	added.Warnings = append(added.cautions(settings, resolved.Contract.Described(), code.Asks.Memory > entry.Limits.Memory), added.Warnings...)
	return added, nil
}

func (a Addition) settings(p *project.Project) (settings project.Settings, err error) {
	settings.Config, settings.Command, settings.Links = a.Config, a.Command, map[string]string{}
	for name, path := range a.Links {
		if settings.Links[name], err = fromProject(p, path); err != nil {
			return settings, err
		}
	}
	if settings.Source, err = parseSource(p, a.Source); err == nil && a.Description != "" {
		settings.Description, err = fromProject(p, a.Description)
	}
	return settings, err
}

// entry returns as much of the plugin's new entry as is needed to vet its code.
func (a Addition) entry(p *project.Project, name string, settings project.Settings) project.Plugin {
	var earlier project.Plugin
	if a.Upgrade {
		earlier = p.Plugins[name]
	}
	entry := project.Plugin{
		Source: settings.Source, Description: cmp.Or(p.Resolve(settings.Description), earlier.Description),
		Links: maps.Collect(maps.All(earlier.Links)), Command: earlier.Command,
	}
	for link, path := range settings.Links {
		entry.Links[link] = p.Resolve(path)
	}
	if settings.Command {
		entry.Command = cmp.Or(entry.Command, &abi.Command{})
	}
	return entry
}

// target returns the name that the source alone settles, if it does.
func (a Addition) target(p *project.Project, source record.PluginSource) string {
	if _, declared := p.Plugins[a.Source]; declared || source.Builtin != "" {
		return a.Source
	}
	var users []string
	for name, entry := range p.Plugins {
		if entry.Source == source {
			users = append(users, name)
		}
	}
	if a.Upgrade && len(users) == 1 {
		return users[0]
	}
	return ""
}

func (a Addition) checkName(p *project.Project, name string, source record.PluginSource) error {
	if err := contract.CheckName(name); err != nil {
		return hint.Wrap(err, "choose one with Addition.Name: up to 64 letters, digits, hyphens and underscores")
	}
	_, declared := p.Plugins[name]
	firstParty := builds.Named(name) != nil
	switch {
	case firstParty && source.Builtin != name && (!declared || p.Plugins[name].Source.Builtin == name):
		// Under that name, a stranger's module would take over every preset.
		return hint.Wrap(fmt.Errorf("%q is the name of a first-party plugin", name), "choose another with Addition.Name")
	case declared && !a.Upgrade:
		return hint.Wrap(fmt.Errorf("the project has a plugin %q already", name),
			"replace it with Addition.Upgrade, or keep both by giving this one another Addition.Name")
	case a.Upgrade && !declared && !firstParty:
		return hint.Wrap(fmt.Errorf("the project has no plugin %q to upgrade", name), "say which with Addition.Name, or add this one without Addition.Upgrade")
	}
	return nil
}

// checkConfig comes early, because a plugin that cannot load would stop every run.
func checkConfig(terms *contract.Contract, defaults, given map[string]string) error {
	config := maps.Collect(maps.All(defaults))
	maps.Copy(config, given)
	return hint.Wrap(terms.CheckConfig(config), "set it with Addition.Config")
}

func newAdded(resolved *plugin.Resolved, wants abi.Grants) (added *Added, err error) {
	added = &Added{
		Name: resolved.Name, LockedPlugin: record.LockPlugin(resolved.Source, resolved.Plugin),
		Wants: wants, Ungranted: effects.Lacking(wants, resolved.Grants),
	}
	var unwritten error
	added.Paste, unwritten = grantLines(added.Ungranted)
	added.Functions, err = resolved.Offers()
	return added, errors.Join(err, unwritten)
}

// cautions are what to weigh before granting anything.
func (a *Added) cautions(settings project.Settings, described, wantsMoreMemory bool) (cautions []string) {
	warn := func(format string, args ...any) { cautions = append(cautions, fmt.Sprintf(format, args...)) }
	switch {
	case len(a.Ungranted.HTTP) == 0:
	case slices.ContainsFunc(a.Functions, plugin.Reads):
		warn("%s will see the text of documents, and asks for the network: it could send that text to any host you grant", a.Name)
	default:
		warn("%s asks for the network: it could send whatever a reasoner or a step passes it, the text of documents included, to any host you grant", a.Name)
	}
	switch {
	case described:
	case len(a.Functions) == 1 && a.Functions[0].Name == sandbox.CommandFunction:
		warn("%s is a WASI command with only stdin and stdout; for arguments and files, add it with Addition.Command", a.Name)
	default:
		warn("%s has no description, so each export is a text tool with no schema; give one with Addition.Description", a.Name)
	}
	if wantsMoreMemory {
		warn("the manifest allows more memory than the limit of %s; raise limits.memory if it needs that", a.Name)
	}
	for _, path := range append([]string{settings.Source.Path, settings.Source.Manifest, settings.Description}, slices.Sorted(maps.Values(settings.Links))...) {
		if path != "" && !filepath.IsLocal(path) {
			warn("%s lies outside the project, so a colleague may not have it", path)
		}
	}
	return cautions
}
