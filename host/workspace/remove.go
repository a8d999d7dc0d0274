package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

// Remove takes a plugin out of the project file and the lock, unless a preset
// names it. Its module's file stays, and sealed runs keep their own copies.
func (w *Workspace) Remove(ctx context.Context, name string) (edited Edited, err error) {
	err = w.editing(func(draft *project.Draft, lock record.Lock) error {
		if err := checkUnused(draft.Project, name); err != nil {
			return err
		}
		if err := draft.RemovePlugin(name); err != nil {
			return err
		}
		if lock.Format == 0 {
			edited.ProjectFile = draft.File
			return draft.Commit(func() error { return nil })
		}
		// A first-party plugin loses only its settings, and keeps its pinned module.
		var plain *plugin.Resolved
		if builds.Named(name) != nil {
			entry := plugin.NewEntry(record.PluginSource{Builtin: name})
			if plain, err = w.catalog.For(draft.Project).Describe(ctx, name, entry, lock.Plugins[name]); err != nil {
				return err
			}
		}
		edited, err = w.commit(ctx, draft, lock, name, plain)
		return err
	})
	return edited, err
}

func checkUnused(p *project.Project, name string) error {
	_, isServer := p.Servers[name]
	if _, declared := p.Plugins[name]; !declared && !isServer {
		return hint.Wrap(fmt.Errorf("%s has no plugin %.80q", project.FileName, name), "it has %q", slices.Sorted(maps.Keys(p.Plugins)))
	}
	for _, preset := range slices.Sorted(maps.Keys(p.Presets)) {
		if uses(p.Presets[preset].Workflow(record.Workflow{}), name) {
			return hint.Wrap(fmt.Errorf("preset %q uses plugin %q", preset, name), "take it out of presets.%s in %s first", preset, project.FileName)
		}
	}
	return nil
}
