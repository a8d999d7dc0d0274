package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Edited is the state of a project's files after a change to one plugin.
type Edited struct {
	ProjectFile string `json:"project_file"`
	// LockFile is empty if the project has no lock.
	LockFile string `json:"lock_file,omitzero"`
	// Approved are the changes to the plugin's own config, grants and limits,
	// where the lock had it already.
	Approved []record.Difference `json:"approved"`
	// Unapproved are the project's other differences from its lock, which stay
	// so until [host.Host.Lock].
	Unapproved []record.Difference `json:"unapproved"`
	Warnings   []string            `json:"warnings"`
}

// commit writes the draft, and the lock with one plugin replaced by resolved, or
// taken out if that is nil. It edits the lock rather than make it afresh, so
// that it cannot approve anything else.
func (w *Workspace) commit(ctx context.Context, draft *project.Draft, earlier record.Lock, name string, resolved *plugin.Resolved) (Edited, error) {
	edited := Edited{ProjectFile: draft.File, LockFile: draft.LockPath()}
	_, declared := draft.Plugins[name]
	if resolved != nil {
		if err := checkParts(draft.Project, resolved); err != nil {
			return edited, err
		}
	}
	lock := replace(earlier, name, resolved, declared)
	if earlier.Format == 0 && len(draft.Servers) > 0 {
		return edited, hint.Wrap(errors.New("the project has an MCP server and no lock, and only you can approve that"), "run `spanseal lock` first")
	}
	if earlier.Format == 0 {
		return edited, draft.Commit(func() (err error) {
			edited.Warnings, err = w.firstLock(ctx, draft, lock)
			return err
		})
	}
	if err := draft.Commit(func() error { return project.WriteLock(draft.LockPath(), lock) }); err != nil {
		return edited, err
	}
	if err := w.logLock(ctx, lock); err != nil {
		return edited, err
	}
	if _, had := earlier.Plugins[name]; had && declared {
		edited.Approved = slices.DeleteFunc(project.LockChanges(earlier, lock), func(change record.Difference) bool {
			return !strings.HasPrefix(change.Pointer, "/presets/")
		})
	}
	if standing, err := w.locking(ctx, (*host.Host).PreviewLock); err != nil {
		edited.Warnings = []string{"the rest of the project cannot be locked as it stands: " + err.Error()}
	} else {
		edited.Unapproved, edited.Warnings = standing.Changes, standing.Warnings
	}
	return edited, nil
}

// logLock logs a change of the lock, as [host.Host.Lock] does.
func (w *Workspace) logLock(ctx context.Context, lock record.Lock) (err error) {
	entry := log.By(ctx).As(log.Locked)
	if entry.Lock, err = project.LockDigest(lock); err == nil {
		_, err = store.Open(w.options.ArtifactsDir).Append(entry)
	}
	return err
}

// firstLock locks a whole project. Writing the new pin first holds the download
// to the bytes that were vetted.
func (w *Workspace) firstLock(ctx context.Context, draft *project.Draft, lock record.Lock) (warnings []string, err error) {
	lock.Profile = max(lock.Profile, sandbox.FirstProfile)
	if err := project.WriteLock(draft.LockPath(), lock); err != nil {
		return nil, err
	}
	locked, err := w.locking(ctx, (*host.Host).Lock)
	if err != nil {
		return nil, err
	}
	if len(draft.Plugins) > 1 {
		warnings = []string{"the project had no lock, so its other plugins are now pinned too, with the grants that they have"}
	}
	return append(warnings, locked.Warnings...), nil
}

// replace returns a lock in which resolved stands for the plugin of that name. As
// in a fresh lock, a preset has the project's own plugins, the extractors, and
// those to which it gives a part.
func replace(lock record.Lock, name string, resolved *plugin.Resolved, declared bool) record.Lock {
	lock.Plugins, lock.Presets = maps.Collect(maps.All(lock.Plugins)), maps.Clone(lock.Presets)
	lock.Servers = maps.Clone(lock.Servers)
	delete(lock.Plugins, name)
	delete(lock.Servers, name)
	if resolved != nil {
		lock.Profile = max(lock.Profile, resolved.Profile)
	}
	if declared {
		lock.Plugins[name] = record.LockPlugin(resolved.Source, resolved.Plugin)
	}
	for key, preset := range lock.Presets {
		earlier, _ := record.Descriptor{Plugins: preset.Plugins}.Plugin(name)
		preset.Plugins = slices.DeleteFunc(slices.Clone(preset.Plugins), func(p record.Plugin) bool { return p.Name == name })
		if resolved != nil && (declared || plugin.FirstPartyExtractors()[name] != nil || uses(preset.Workflow, name)) {
			approved := resolved.Plugin
			if resolved.Source.Builtin == weights.Plugin {
				approved.Files = earlier.Files // its models are the preset's
			}
			preset.Plugins = append(preset.Plugins, approved)
			lock.Plugins[name] = record.LockPlugin(resolved.Source, resolved.Plugin)
		}
		lock.Presets[key] = preset
	}
	return lock
}

func uses(workflow record.Workflow, name string) bool {
	for ref := range workflow.Parts() {
		if ref.Plugin() == name {
			return true
		}
	}
	return false
}

// checkParts refuses a plugin that cannot play the parts which presets give it.
func checkParts(p *project.Project, resolved *plugin.Resolved) error {
	functions, err := resolved.Offers()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.Presets)) {
		for ref, kind := range p.Presets[name].Workflow(record.Workflow{}).Parts() {
			plays := func(f abi.Function) bool { return f.Name == ref.Function() && f.Kind == kind }
			if ref.Plugin() == resolved.Name && !slices.ContainsFunc(functions, plays) {
				return hint.Wrap(fmt.Errorf("preset %q needs the %s %s, which this module lacks", name, kind, ref),
					"change the preset first, or add the module beside the other with Addition.Name")
			}
		}
	}
	return nil
}
