package fleet

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

// Allowance is what a worker lets every plugin of a job have. The worker's own
// project file allows more to the plugins that it names. With neither, a job
// gets no grants and the default limits.
type Allowance struct {
	// Hosts are "host" or "host:port", and Secrets are "name@host".
	Hosts, Secrets []string
	Clock, Wait    bool
	// ModelURL allows what naming a [host.Model] grants, to the first-party llm alone.
	ModelURL string
	// Fuel and Memory raise the limits of a call, and Disk the budget of a run.
	Fuel, Memory, Disk uint64
	// Kept bounds the bytes of modules, models and corpora that the worker keeps
	// between jobs. The default is 4 GiB.
	Kept uint64
	// Pace is as in [host.RunOptions].
	Pace func(context.Context) error
}

// gate decides which jobs a worker takes.
type gate struct {
	Allowance
	// grants are for every plugin, and model for the first-party llm.
	grants, model abi.Grants
	plugins       map[string]project.Plugin
	lock          record.Lock
}

func newGate(p *project.Project, allowance Allowance) (g *gate, err error) {
	g = &gate{Allowance: allowance, plugins: p.Plugins}
	g.grants.Clock, g.grants.Wait = g.Clock, g.Wait
	if g.ModelURL != "" {
		if g.model, err = plugin.ModelGrants(g.ModelURL); err != nil {
			return nil, err
		}
	}
	for _, host := range g.Hosts {
		grant, err := effects.ParseHost(host)
		if err != nil {
			return nil, err
		}
		g.grants.HTTP = append(g.grants.HTTP, grant)
	}
	for _, secret := range g.Secrets {
		name, host, found := strings.Cut(secret, "@")
		if !found {
			return nil, hint.Wrap(fmt.Errorf("secret %.64q has no host", secret), "name the one host that may receive it, as in model_key@api.example.com")
		}
		g.grants.Secrets = append(g.grants.Secrets, abi.SecretGrant{Name: name, Host: host})
	}
	if err := cmp.Or(effects.CheckGrants(g.grants), effects.CheckGrants(g.model)); err != nil {
		return nil, err
	}
	g.Disk = max(g.Disk, execute.DefaultDisk)
	for _, preset := range p.Presets {
		g.Disk = max(g.Disk, preset.Budget.Disk)
	}
	g.lock, err = p.Lock()
	return g, err
}

// admit returns the world for a descriptor that asks no more than is allowed.
// A replay has no effects and is bounded by its record, so only its limits count.
func (g *gate) admit(descriptor record.Descriptor, replay bool) (world execute.World, err error) {
	if err := descriptor.Check(); err != nil {
		return world, err
	}
	if descriptor.Profile < sandbox.FirstProfile || descriptor.Profile > sandbox.Profile {
		return world, hint.Wrap(fmt.Errorf("the job needs sandbox profile %d, and this worker has %d", descriptor.Profile, sandbox.Profile),
			"run the same version of spanseal on the workers")
	}
	if replay {
		for _, plugin := range descriptor.Plugins {
			if err := g.checkLimits(plugin); err != nil {
				return world, err
			}
		}
		return world, nil
	}
	if err := remote.Sendable(descriptor); err != nil {
		return world, err
	}
	if disk := descriptor.Budget.Disk; disk == 0 || disk > g.Disk {
		return world, hint.Wrap(fmt.Errorf("the job may record more than the %d bytes that this worker allows", g.Disk), "raise the worker's Allowance.Disk")
	}
	world = execute.World{Secrets: map[string]effects.Secrets{}, Pace: g.Pace}
	for _, plugin := range descriptor.Plugins {
		if err := g.checkPlugin(plugin); err != nil {
			return world, err
		}
		world.Secrets[plugin.Name] = effects.Secrets{Files: g.plugins[plugin.Name].SecretFiles}
	}
	return world, nil
}

func (g *gate) checkPlugin(plugin record.Plugin) error {
	pin, pinned := g.lock.Plugins[plugin.Name]
	if pinned {
		if differences := pin.Differences(plugin); len(differences) > 0 {
			return hint.Wrap(fmt.Errorf("%w: %s", host.ErrPin, strings.Join(differences, "; ")), "give the worker the submitter's %s, if the change is meant", project.LockName)
		}
	}
	own, model := g.plugins[plugin.Name].Grants, abi.Grants{}
	if plugin.Name == "llm" && g.firstParty(plugin) {
		model = g.model
	}
	allowed := effects.Union(own, model, g.grants)
	if err := effects.CheckGrants(plugin.Grants); err != nil {
		return fmt.Errorf("plugin %.64q: %w", plugin.Name, err)
	}
	if excess := effects.Excess(plugin.Grants, allowed); excess != "" {
		return hint.Wrap(fmt.Errorf("plugin %.64q asks for %s, which this worker does not allow", plugin.Name, excess),
			"grant it under plugins.%.64s.grants in the worker's spanseal.yaml, or allow it to all its jobs", plugin.Name)
	}
	// A module chooses where in a request a secret goes, and could have a model
	// spell it back. So a name alone, which any module may take, earns none.
	allowed.Secrets = g.grants.Secrets
	if !pinned && !g.firstParty(plugin) && effects.Excess(plugin.Grants, allowed) != "" {
		return hint.Wrap(fmt.Errorf("plugin %.64q asks for a secret, and this worker does not pin its module", plugin.Name),
			"run `spanseal lock` in the submitter's project, and put that %s beside the worker's spanseal.yaml", project.LockName)
	}
	return g.checkLimits(plugin)
}

// firstParty reports whether a plugin is a first-party one, of any release or
// as the worker's own lock has it.
func (g *gate) firstParty(plugin record.Plugin) bool {
	pin := g.lock.Plugins[plugin.Name]
	pinned := pin.Source.Builtin == plugin.Name && pin.Module == plugin.Module
	return len(plugin.Links) == 0 && (pinned || builds.FirstParty(plugin.Name, string(plugin.Module)))
}

func (g *gate) checkLimits(plugin record.Plugin) error {
	allowed := sandbox.DefaultLimits()
	if own, named := g.plugins[plugin.Name]; named {
		allowed = own.Limits
	}
	allowed.Fuel = max(allowed.Fuel, g.Fuel)
	allowed.Memory = max(allowed.Memory, g.Memory)
	if over := vm.FirstExcess(plugin.Limits, allowed); over != nil {
		return hint.Wrap(fmt.Errorf("plugin %.64q asks for a %s limit of %d, and this worker allows %d", plugin.Name, over.Name, over.Asked, over.Allowed),
			"raise plugins.%.64s.limits.%s in the worker's spanseal.yaml, or allow it to all its jobs", plugin.Name, over.Name)
	}
	return nil
}
