package host

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/record"
)

// Presets that exist in every project, which may redefine them.
const (
	// DefaultPreset answers by meaning once the English models are pulled, and
	// until then by words, unless a project file or a lock says otherwise.
	DefaultPreset = project.DefaultPreset
	// AgentPreset leaves the reasoning to an outside agent, and offers it every
	// tool of the project.
	AgentPreset = project.AgentPreset
)

// preset is a project's preset under a caller's options.
type preset struct {
	name     string
	workflow record.Workflow
	budget   record.Budget
	time     time.Duration
	// adjusted are the plugins that the options make or change.
	adjusted map[string]*plugin.Resolved
	catalog  *plugin.Catalog
	project  *project.Project
	// models are those of the semantic plugin, and folder is where they are kept.
	models weights.Set
	folder weights.Folder
}

func (h *Host) preset(ctx context.Context, catalog *plugin.Catalog, options RunOptions) (*preset, error) {
	p := &preset{name: cmp.Or(options.Preset, DefaultPreset), adjusted: map[string]*plugin.Resolved{}, catalog: catalog, project: h.project}
	base, err := h.baseOf(p.name)
	if err != nil {
		return nil, err
	}
	given, defaults := h.project.Presets[p.name], base.workflow
	p.models, p.folder = base.models, h.models()
	defaults.Citer = h.citer(catalog, p.name)
	if p.name == AgentPreset {
		defaults.Reasoner = AgentReasoner
	}
	given.Given.Reasoner = cmp.Or(options.Reasoner, given.Given.Reasoner, defaults.Reasoner)
	if given.Given.Reasoner == AgentReasoner {
		if defaults.Tools, err = p.everyTool(ctx); err != nil {
			return nil, err
		}
		defaults.Rounds = agentRounds
		if p.adjusted[AgentReasoner.Plugin()], err = agentPlugin(Agent{}, nil); err != nil {
			return nil, err
		}
	}
	p.workflow = given.Workflow(defaults)
	for _, tool := range options.Tools {
		if !slices.Contains(p.workflow.Tools, tool) {
			p.workflow.Tools = append(slices.Clip(p.workflow.Tools), tool)
		}
	}
	p.budget = record.Budget{
		Fuel: cmp.Or(options.Budget.Fuel, given.Budget.Fuel),
		Disk: cmp.Or(options.Budget.Disk, given.Budget.Disk, execute.DefaultDisk),
	}
	p.time = cmp.Or(options.Budget.Time, given.Time)
	if options.Model != (Model{}) {
		return p, p.useModel(ctx, options.Model)
	}
	return p, nil
}

// workflowFor returns how a spec is run: its question is answered, or else its
// answer is checked.
func (p *preset) workflowFor(spec record.Spec) (record.Mode, record.Workflow) {
	workflow := p.workflow
	if spec.Answer != "" {
		return record.ModeCheck, workflow.ForCheck(len(spec.Sources) == 0)
	}
	if workflow.Reasoner != AgentReasoner {
		workflow.Citer = ""
	}
	return record.ModeAsk, workflow
}

// useModel makes the llm plugin the reasoner, and grants it that one endpoint.
func (p *preset) useModel(ctx context.Context, model Model) error {
	const name = "llm"
	entry, err := p.catalog.Entry(name)
	if err != nil {
		return err
	}
	entry.Config["model"], entry.Config["url"] = cmp.Or(model.Name, entry.Config["model"]), cmp.Or(model.URL, entry.Config["url"])
	if entry.Config["model"] == "" || entry.Config["url"] == "" {
		return hint.Wrap(errors.New("a model needs both a name and a URL"), "give Model.Name and Model.URL")
	}
	if model.URL != "" {
		if entry.Grants, err = plugin.ModelGrants(model.URL); err != nil {
			return err
		}
	}
	p.workflow.Reasoner = record.NewRef(name, "reason")
	// Words alone cannot validate what a model says in its own.
	if entail := record.NewRef(name, "entail"); len(p.workflow.Checks) > 0 && !slices.Contains(p.workflow.Checks, entail) {
		p.workflow.Checks = append(p.workflow.Checks, entail)
	}
	p.adjusted[name], err = p.catalog.Pinned(ctx, name, entry)
	return err
}

func (p *preset) plugin(ctx context.Context, name string) (*plugin.Resolved, error) {
	if resolved := p.adjusted[name]; resolved != nil {
		return resolved, nil
	}
	return p.catalog.Resolve(ctx, name)
}

// withModels gives the plugins that run models those of this preset.
func (p *preset) withModels(plugins plugin.Set) (err error) {
	for name, resolved := range plugins {
		if plugins[name], err = p.catalog.WithModels(resolved, p.name, p.models, p.folder); err != nil {
			return err
		}
	}
	return nil
}

// with returns the preset with one plugin replaced.
func (p *preset) with(resolved *plugin.Resolved) *preset {
	other := *p
	other.adjusted = maps.Clone(p.adjusted)
	other.adjusted[resolved.Name] = resolved
	return &other
}

// everyTool lists the tools of the project's plugins, and the calculator.
func (p *preset) everyTool(ctx context.Context) (tools []record.Ref, err error) {
	for _, name := range sortedSet(p.catalog.Declared(), "calc") {
		resolved, err := p.plugin(ctx, name)
		if err != nil {
			return nil, err
		}
		if resolved.Source.Builtin == weights.Plugin {
			continue // its one tool packs models
		}
		functions, err := resolved.Offers()
		if err != nil {
			return nil, err
		}
		for _, function := range functions {
			if function.Kind == abi.KindTool && len(function.Extracts) == 0 {
				tools = append(tools, record.NewRef(name, function.Name))
			}
		}
	}
	return tools, nil
}

// plugins returns those to which a workflow gives a part.
func (p *preset) plugins(ctx context.Context, workflow record.Workflow) (plugin.Set, error) {
	plugins := plugin.Set{}
	for ref := range workflow.Parts() {
		var err error
		if plugins[ref.Plugin()], err = p.plugin(ctx, ref.Plugin()); err != nil {
			if !slices.Contains(p.catalog.Declared(), ref.Plugin()) {
				err = p.project.BlamePart(p.name, ref, err)
			}
			return nil, err
		}
	}
	return plugins, p.withModels(plugins)
}

// blame gives the line of a function that cannot play its part.
func (p *preset) blame(err error) error {
	if part, ok := errors.AsType[*rules.PartError](err); ok {
		return p.project.BlamePart(p.name, part.Ref, err)
	}
	return err
}
