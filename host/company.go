package host

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/live"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/record"
)

// company is the participants of one run, by name.
type company map[string]*roster.Member

func (c company) plugins() []record.Plugin {
	plugins := make([]record.Plugin, 0, len(c))
	for _, name := range slices.Sorted(maps.Keys(c)) {
		plugins = append(plugins, c[name].Plugin)
	}
	return plugins
}

// blobs returns the participants' own, before those of others.
func (c company) blobs(others ...blob.Source) blob.Source {
	var sources []blob.Source
	for _, member := range c {
		sources = append(sources, blob.FromMap(member.Blobs))
	}
	return blob.Chain(append(sources, others...)...)
}

func (c company) world() live.World {
	world := live.World{Secrets: map[string]effects.Secrets{}, Functions: map[record.Ref]live.Function{}}
	for name, member := range c {
		world.Secrets[name] = member.Secrets
		for function, handler := range member.Functions {
			world.Functions[record.NewRef(name, function)] = handler
		}
	}
	return world
}

// checkGrants refuses a workflow in which a plugin that asks for the network
// has none, before any other step has had an effect.
func (c company) checkGrants(workflow record.Workflow) error {
	for ref := range workflow.Parts() {
		member := c[ref.Plugin()]
		if len(member.Contract.Description.Wants.HTTP) > 0 && len(member.Grants.HTTP) == 0 && member.Kind == record.PluginModule {
			return hint.Wrap(fmt.Errorf("%s needs the network, and is granted no host", ref),
				"name the hosts that it may reach under plugins.%s.grants.http in spanseal.yaml", member.Name)
		}
	}
	return nil
}

// enlist loads the members' modules and keeps their blobs. If they are to run
// here, it starts to compile them.
func (h *Host) enlist(ctx context.Context, members company, here bool) error {
	if err := h.load(ctx, members, here); err != nil {
		return err
	}
	return h.keep(members)
}

// load spares a later cast the copying and hashing of the members' modules.
func (h *Host) load(ctx context.Context, members company, warm bool) error {
	for _, member := range members {
		if member.Kind == record.PluginModule {
			loaded, err := h.station.Guests.Loader.LoadDescribed(ctx, member.Plugin, member.Blobs)
			if err != nil {
				return err
			}
			if warm {
				loaded.Warm()
			}
		}
	}
	return nil
}

// keep puts the members' blobs into the store.
func (h *Host) keep(members company) error {
	for _, member := range members {
		if err := member.Store(h.station.Store.Blobs()); err != nil {
			return err
		}
	}
	return nil
}
