package host

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/weights"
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
	// Warnings name the plugins that see document text and can reach the network,
	// and the MCP servers.
	Warnings []string `json:"warnings"`
}

// Lock approves the project as it stands: it writes spanseal.lock with every
// module's digest, each preset's plugins, config, grants and limits, and each
// corpus's globs. It starts each MCP server of the project, to pin its tools,
// and notes in the user's data folder that this folder may start it again.
// A host that is open keeps to the lock that it first read.
func (h *Host) Lock(ctx context.Context) (*Locked, error) {
	catalog := h.catalog.Approving()
	locked, err := h.draftLock(ctx, catalog, h.presetNames(true), h.corpusFilters())
	if err != nil {
		return nil, err
	}
	for name := range locked.Lock.Plugins {
		if resolved, err := catalog.Resolve(ctx, name); err == nil {
			catalog.Keep(resolved)
		}
	}
	if err := catalog.Approve(locked.Lock); err != nil {
		return nil, err
	}
	before, _ := os.ReadFile(locked.Path) // any failure counts as a change
	if err := project.WriteLock(locked.Path, locked.Lock); err != nil {
		return nil, err
	}
	digest, err := project.LockDigest(locked.Lock)
	if err == nil && digest != record.Sum(before) {
		_, err = h.Log().Append(ctx, LogEntry{Event: EventLocked, Lock: digest})
	}
	return locked, err
}

func (h *Host) digestLock() (record.Digest, error) {
	lock, err := h.catalog.Lock()
	if err != nil || lock.Format == 0 {
		return "", err
	}
	return project.LockDigest(lock)
}

// PreviewLock returns what [Host.Lock] would, and writes nothing. A lock does not
// become stale because models were pulled, so it adds no preset for those. Nor does
// it add corpora to a lock from before they were pinned.
func (h *Host) PreviewLock(ctx context.Context) (*Locked, error) {
	earlier, err := h.catalog.Lock()
	if err != nil {
		return nil, err
	}
	corpora := h.corpusFilters()
	if earlier.Format != 0 && earlier.Corpora == nil {
		corpora = nil
	}
	return h.draftLock(ctx, h.catalog.Unpinned(), h.Names().Presets, corpora)
}

func (h *Host) draftLock(ctx context.Context, catalog *plugin.Catalog, presets []string, corpora map[string]record.Filter) (*Locked, error) {
	earlier, err := catalog.Lock()
	if err != nil {
		return nil, err
	}
	locked := &Locked{Path: h.project.LockPath(), First: earlier.Format == 0, Lock: record.Lock{
		Format: record.LockFormat, Profile: sandbox.FirstProfile,
		Plugins: map[string]record.LockedPlugin{}, Presets: map[string]record.LockedPreset{}, Corpora: corpora,
		Servers: map[string]record.LockedServer{},
	}}
	for _, name := range presets {
		if err := h.lockPreset(ctx, catalog, name, locked); err != nil {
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

// lockPreset approves a workflow's plugins, the extractors that a corpus
// may need, and the project's other plugins for single calls.
func (h *Host) lockPreset(ctx context.Context, catalog *plugin.Catalog, name string, locked *Locked) error {
	preset, err := h.preset(ctx, catalog, RunOptions{Preset: name})
	if err != nil {
		return err
	}
	plugins, err := preset.plugins(ctx, preset.workflow)
	if err != nil {
		return err
	}
	for _, other := range slices.AppendSeq(catalog.Declared(), maps.Keys(plugin.FirstPartyExtractors())) {
		if plugins[other], err = preset.plugin(ctx, other); err != nil {
			return err
		}
	}
	if err := preset.withModels(plugins); err != nil {
		return err
	}
	approved := record.LockedPreset{Workflow: preset.workflow, Budget: preset.budget, Plugins: plugins.Records()}
	if preset.models.Name != weights.English.Name {
		approved.Models = preset.models.Name
	}
	if _, err := rules.ContractsOf(record.Descriptor{Plugins: approved.Plugins, Workflow: approved.Workflow}, blob.Reader(plugins.Blobs())); err != nil {
		return preset.blame(err)
	}
	locked.Lock.Presets[name] = approved
	locked.Lock.Profile = max(locked.Lock.Profile, plugins.Profile())
	for _, resolved := range plugins {
		if resolved.Kind == record.PluginModule {
			locked.Lock.Plugins[resolved.Name] = record.LockPlugin(resolved.Source, resolved.Plugin)
		}
		if resolved.Server != nil {
			locked.Lock.Servers[resolved.Name] = *resolved.Server
		}
		if warning := resolved.Exposure(approved.Workflow); warning != "" {
			locked.Warnings = append(locked.Warnings, warning)
		}
	}
	return nil
}
