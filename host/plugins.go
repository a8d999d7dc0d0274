package host

import (
	"context"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
)

// ListedPlugin is a plugin that a host can call. Source and Problem may hold
// paths of the host.
type ListedPlugin struct {
	Name    string              `json:"name"`
	Version string              `json:"version"`
	Summary string              `json:"summary,omitzero"`
	Source  record.PluginSource `json:"source,omitzero"`
	// Server is set, and Source is not, for an outside MCP server.
	Server record.Server `json:"mcp,omitzero"`
	// Module is empty for that, and for injected Go code.
	Module    record.Digest  `json:"module,omitzero"`
	Pinned    bool           `json:"pinned"`
	Functions []abi.Function `json:"functions"`
	Wants     abi.Grants     `json:"wants"`
	Grants    abi.Grants     `json:"grants"`
	// Reaches says that it reaches beyond its input; see [Runner.Reaching].
	Reaches bool `json:"-"`
	// Problem says why the plugin cannot be loaded, if it cannot.
	Problem string `json:"problem,omitzero"`
}

// Plugins lists the project's plugins and the first-party ones by name: all, or
// only those among names. It runs none, but downloads a pinned module that the
// cache lacks.
func (h *Host) Plugins(ctx context.Context, names ...string) ([]ListedPlugin, error) {
	lock, err := h.catalog.Lock()
	if err != nil {
		return nil, err
	}
	var listed []ListedPlugin
	for _, name := range h.Names().Plugins {
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		pin, pinned := lock.Plugins[name]
		entry, _ := h.catalog.Entry(name) // injected code has none
		listing := ListedPlugin{Name: name, Version: pin.Version, Source: entry.Source, Module: pin.Module, Pinned: pinned}
		if server, isServer := h.project.Servers[name]; isServer {
			listing.Server, listing.Pinned = server.Server, server.Equal(lock.Servers[name].Server)
		}
		resolved, err := h.catalog.Resolve(ctx, name)
		if err == nil {
			err = listing.describe(resolved)
		}
		if err != nil {
			listing.Problem = err.Error()
		}
		listed = append(listed, listing)
	}
	return listed, ctx.Err()
}

func (p *ListedPlugin) describe(resolved *plugin.Resolved) (err error) {
	p.Version, p.Source, p.Module, p.Grants = resolved.Version, resolved.Source, resolved.Module, resolved.Grants
	p.Summary, p.Wants = resolved.Contract.Description.Summary, resolved.Contract.Description.Wants
	p.Reaches = reaches(resolved)
	p.Functions, err = resolved.Offers()
	return err
}
