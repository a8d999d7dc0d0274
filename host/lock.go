package host

import (
	"context"
	"fmt"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/record"
)

// Locked is a project's lock as it has just been written.
type Locked struct {
	Path string      `json:"path"`
	Lock record.Lock `json:"lock"`
	// Changes have the earlier lock's value as Want; none if there was no lock.
	Changes []record.Difference `json:"changes"`
}

// Lock approves the project as it stands: it writes spanseal.lock with every
// module's digest, and each preset's participants, config, grants and limits.
// A host that is open keeps to the lock that it first read.
func (h *Host) Lock(ctx context.Context) (*Locked, error) {
	earlier, err := h.roster.Lock()
	if err != nil {
		return nil, err
	}
	locked := &Locked{Path: h.project.LockPath(), Lock: record.Lock{
		Format: record.LockFormat, Profile: sandbox.Profile,
		Plugins: map[string]record.LockedPlugin{}, Presets: map[string]record.LockedPreset{},
	}}
	plugins := h.roster.Unpinned()
	for _, name := range h.Presets() {
		if err := h.lockPreset(ctx, plugins, name, locked.Lock); err != nil {
			return nil, err
		}
	}
	if earlier.Format != 0 {
		locked.Changes = jsondiff.Models(earlier, locked.Lock)
	}
	return locked, project.WriteLock(locked.Path, locked.Lock)
}

// lockPreset approves a workflow's participants, the extractors that a corpus
// may need, and the project's other plugins for single calls.
func (h *Host) lockPreset(ctx context.Context, plugins *roster.Roster, name string, lock record.Lock) error {
	preset, err := h.preset(ctx, plugins, RunOptions{Preset: name})
	if err != nil {
		return err
	}
	members, err := preset.members(ctx, preset.workflow)
	if err != nil {
		return err
	}
	for _, other := range append(plugins.Declared(), guests.DefaultExtractor) {
		if members[other], err = preset.member(ctx, other); err != nil {
			return err
		}
	}
	approved := record.LockedPreset{Workflow: preset.workflow, Budget: preset.budget, Plugins: members.plugins()}
	if _, err := contract.ForRun(record.Descriptor{Plugins: approved.Plugins, Workflow: approved.Workflow}, blob.Reader(members.blobs())); err != nil {
		return fmt.Errorf("preset %q: %w", name, err)
	}
	lock.Presets[name] = approved
	for _, member := range members {
		if member.Kind == record.PluginModule {
			lock.Plugins[member.Name] = record.LockPlugin(member.Source, member.Plugin)
		}
	}
	return nil
}
