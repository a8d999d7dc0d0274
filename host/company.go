package host

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/live"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/internal/sandbox/effects"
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
