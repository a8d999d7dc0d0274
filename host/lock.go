package host

import (
	"context"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract/contracts"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Locked is the lock of a project as it stands.
type Locked struct {
	Path string      `json:"path"`
	Lock record.Lock `json:"lock"`
	// First is set if the project had no lock. Otherwise Changes are all the
	// differences from that lock, whose values they have as Want.
	First   bool                `json:"first"`
	Changes []record.Difference `json:"changes"`
	// Warnings name the plugins that see document text and can reach the network.
	Warnings []string `json:"warnings"`
}

// Lock approves the project as it stands: it writes spanseal.lock with every
// module's digest, and each preset's participants, config, grants and limits.
// A host that is open keeps to the lock that it first read.
func (h *Host) Lock(ctx context.Context) (*Locked, error) {
	plugins := h.station.Roster.Unpinned()
	locked, err := h.draftLock(ctx, plugins)
	if err != nil {
		return nil, err
	}
	for name := range h.station.Project.Plugins {
		if member, err := plugins.Member(ctx, name); err == nil {
			plugins.Keep(member)
		}
	}
	return locked, project.WriteLock(locked.Path, locked.Lock)
}

// PreviewLock returns what [Host.Lock] would, and writes nothing.
func (h *Host) PreviewLock(ctx context.Context) (*Locked, error) {
	return h.draftLock(ctx, h.station.Roster.Unpinned())
}

func (h *Host) draftLock(ctx context.Context, plugins *roster.Roster) (*Locked, error) {
	earlier, err := plugins.Lock()
	if err != nil {
		return nil, err
	}
	locked := &Locked{Path: h.station.Project.LockPath(), First: earlier.Format == 0, Lock: record.Lock{
		Format: record.LockFormat, Profile: sandbox.Profile,
		Plugins: map[string]record.LockedPlugin{}, Presets: map[string]record.LockedPreset{},
	}}
	for _, name := range h.Names().Presets {
		if err := h.lockPreset(ctx, plugins, name, locked); err != nil {
			return nil, err
		}
	}
	if !locked.First {
		locked.Changes = project.LockChanges(earlier, locked.Lock)
	}
	slices.Sort(locked.Warnings)
	locked.Warnings = slices.Compact(locked.Warnings)
	return locked, nil
}

// lockPreset approves a workflow's participants, the extractors that a corpus
// may need, and the project's other plugins for single calls.
func (h *Host) lockPreset(ctx context.Context, plugins *roster.Roster, name string, locked *Locked) error {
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
	if _, err := contracts.ForRun(record.Descriptor{Plugins: approved.Plugins, Workflow: approved.Workflow}, blob.Reader(members.blobs())); err != nil {
		return preset.blame(err)
	}
	locked.Lock.Presets[name] = approved
	for _, member := range members {
		if member.Kind == record.PluginModule {
			locked.Lock.Plugins[member.Name] = record.LockPlugin(member.Source, member.Plugin)
		}
		if warning := member.Exposure(approved.Workflow); warning != "" {
			locked.Warnings = append(locked.Warnings, warning)
		}
	}
	return nil
}
