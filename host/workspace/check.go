package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/relay"
	"github.com/spanseal/spanseal/host/record"
)

// State is how a plugin stands to its pin.
type State string

// States.
const (
	Current  State = "current"  // its source gives the pinned bytes
	Changed  State = "changed"  // its source gives others, as when a tag has moved
	Damaged  State = "damaged"  // the copy in the cache was not the pinned one
	Unpinned State = "unpinned" // the lock does not have it
	Unknown  State = "unknown"  // its source could not be read
)

// Checked is the state of one plugin.
type Checked struct {
	Name   string              `json:"name"`
	Source record.PluginSource `json:"source"`
	State  State               `json:"state"`
	Detail string              `json:"detail,omitzero"`
}

// Check holds each plugin of the project or its lock against what its source
// gives now, and against its copy in the cache. It changes no pin.
func (w *Workspace) Check(ctx context.Context) ([]Checked, error) {
	p, err := w.project()
	if err != nil {
		return nil, err
	}
	plugins := w.catalog.For(p)
	lock, err := plugins.Lock()
	if err != nil {
		return nil, err
	}
	names := slices.AppendSeq(plugins.Declared(), maps.Keys(lock.Plugins))
	slices.Sort(names)
	var all []Checked
	for _, name := range slices.Compact(names) {
		if _, isServer := p.Servers[name]; isServer {
			all = append(all, checkServer(ctx, plugins, name, lock.Servers[name]))
		} else {
			all = append(all, check(ctx, plugins, name, lock.Plugins[name]))
		}
	}
	return all, ctx.Err()
}

func checkServer(ctx context.Context, plugins *plugin.Catalog, name string, pin record.LockedServer) Checked {
	resolved, err := plugins.Unpinned().Resolve(ctx, name)
	if errors.Is(err, plugin.ErrPin) {
		return Checked{Name: name, State: Unpinned, Detail: "approve it with `spanseal lock`"}
	}
	if err != nil {
		return Checked{Name: name, State: Unknown, Detail: err.Error()}
	}
	if err := relay.Compare(pin.Tools, resolved.Server.Tools); err != nil {
		return Checked{Name: name, State: Changed, Detail: err.Error()}
	}
	return Checked{Name: name, State: Current}
}

func check(ctx context.Context, plugins *plugin.Catalog, name string, pin record.LockedPlugin) Checked {
	entry, err := plugins.Entry(name)
	if err != nil {
		return Checked{name, pin.Source, Changed, "it is in the lock, and no longer in the project file"}
	}
	if pin.Source != entry.Source {
		return Checked{name, entry.Source, Unpinned, "pin it with `spanseal lock`"}
	}
	// Reading the source mends the cache, so that is looked at first.
	checked := Checked{name, entry.Source, Current, ""}
	if plugins.Damaged(pin) {
		checked.State, checked.Detail = Damaged, "the copy in the cache differed from its pin; no run uses such a copy"
	}
	resolved, err := plugins.Describe(ctx, name, entry, record.LockedPlugin{})
	switch {
	case errors.Is(err, fetch.ErrChanged):
		checked.State, checked.Detail = Changed, err.Error()
	case err != nil && checked.State == Current:
		checked.State, checked.Detail = Unknown, err.Error()
	case err != nil:
	case len(pin.Differences(resolved.Plugin)) > 0 && entry.Source.Builtin != "":
		checked.State, checked.Detail = Changed, fmt.Sprintf("this spanseal has %s, and runs keep to %s until `spanseal lock`",
			brief(record.LockPlugin(resolved.Source, resolved.Plugin)), brief(pin))
	case len(pin.Differences(resolved.Plugin)) > 0:
		checked.State, checked.Detail = Changed, fmt.Sprintf("its source gives %s, and the lock has %s; to take the change, add %s again with Addition.Upgrade",
			brief(record.LockPlugin(resolved.Source, resolved.Plugin)), brief(pin), name)
	default:
		plugins.Keep(resolved)
	}
	return checked
}

// brief shows enough of each part of a pin to tell it from another.
func brief(pin record.LockedPlugin) string {
	text := fmt.Sprintf("%s (module %.12s", cmp.Or(pin.Version, "no version"), pin.Module)
	if pin.Description != "" {
		text += fmt.Sprintf(", description %.12s", pin.Description)
	}
	for _, link := range pin.Links {
		text += fmt.Sprintf(", %s %.12s", link.Name, link.Module)
	}
	return text + ")"
}
