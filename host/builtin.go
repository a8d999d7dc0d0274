package host

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/record"
)

// lexicalWorkflow and semanticWorkflow fill in what a preset leaves unsaid. A run
// records the outcome, so changing these changes no sealed run.
var (
	lexicalWorkflow = record.Workflow{
		Retrievers: []record.Ref{"lexical.search"}, Reasoner: "lexical.reason", Checks: []record.Ref{"lexical.ground"},
		Rounds: 8, TopK: 8, MaxCitations: 3,
	}
	semanticWorkflow = record.Workflow{
		Retrievers: []record.Ref{"semantic.search"}, Reasoner: "semantic.reason", Checks: []record.Ref{"lexical.ground"},
		Rounds: 8, TopK: 8, MaxCitations: 3,
	}
)

// citer returns the citer of a preset that names none. A lock that approves the
// preset without one may pin a lexical plugin that has none.
func (h *Host) citer(catalog *plugin.Catalog, preset string) record.Ref {
	approved, locked := h.approvedPresets()[preset]
	relocking := catalog != h.catalog
	if h.replaces("lexical") || locked && !relocking && approved.Workflow.Citer == "" {
		return ""
	}
	return "lexical.cite"
}

// base is a built-in preset, from which every preset starts.
type base struct {
	workflow record.Workflow
	// models are those of the semantic plugin, wherever it has a part.
	models weights.Set
}

// baseOf returns what the preset of that name starts from.
func (h *Host) baseOf(name string) (base, error) {
	if own, defined := h.project.Presets[name]; defined {
		name = cmp.Or(own.Extends, project.LexicalPreset)
	} else if name == DefaultPreset || name == AgentPreset {
		name = h.usualBase()
	}
	if name == project.LexicalPreset {
		return base{lexicalWorkflow, weights.English}, nil
	}
	i := slices.IndexFunc(weights.Sets, func(set weights.Set) bool { return set.Preset == name })
	switch {
	case i < 0:
		return base{}, hint.Wrap(fmt.Errorf("there is no preset %q", name), "the presets are %q; spanseal.yaml defines others", h.Names().Presets)
	case h.replaces(weights.Plugin):
		return base{}, hint.Wrap(fmt.Errorf("preset %q needs the first-party plugin %s, and the project has its own of that name", name, weights.Plugin), "rename that plugin")
	}
	workflow := semanticWorkflow
	if name == weights.English.Preset { // no other set has a judge
		workflow.Checks = append(slices.Clip(workflow.Checks), "semantic.judge")
	}
	return base{workflow, weights.Sets[i]}, nil
}

// usualBase names what the default and the agent's preset start from, unless the
// project defines them. Pulling models changes it only where nothing else decides.
func (h *Host) usualBase() string {
	if own, defined := h.project.Presets[DefaultPreset]; defined {
		return cmp.Or(own.Extends, project.LexicalPreset)
	}
	semantic := false
	if approved, locked := h.approvedPresets()[DefaultPreset]; locked {
		semantic = approved.Workflow.Reasoner == semanticWorkflow.Reasoner
	} else {
		// With part of the set, the error names what is missing. Words alone would hide it.
		semantic = h.models().HasAny(weights.English)
	}
	if semantic && !h.replaces(weights.Plugin, "lexical") {
		return weights.English.Preset
	}
	return project.LexicalPreset
}

// approvedPresets is empty if the lock cannot be read, which finding any plugin reports.
func (h *Host) approvedPresets() map[string]record.LockedPreset {
	lock, _ := h.catalog.Lock()
	return lock.Presets
}

// replaces reports whether the project has its own plugin under any of these
// names of first-party ones.
func (h *Host) replaces(names ...string) bool {
	return slices.ContainsFunc(h.catalog.Declared(), func(name string) bool {
		return slices.Contains(names, name) && h.project.Plugins[name].Source.Builtin != name
	})
}

func (h *Host) models() weights.Folder { return weights.Folder(h.options.ModelsDir) }

// presetNames lists the presets that a server offers and a lock approves. A
// project that defines any has only those, so that no caller of a server can get
// round their checks. Otherwise there are the built-in ones of the lock, and with
// pulled those whose models are here.
func (h *Host) presetNames(pulled bool) []string {
	names := slices.Collect(maps.Keys(h.project.Presets))
	if len(names) == 0 && !h.replaces(weights.Plugin, "lexical") {
		for _, set := range weights.Sets {
			if _, approved := h.approvedPresets()[set.Preset]; approved || pulled && h.models().Has(set) {
				names = append(names, set.Preset, project.LexicalPreset)
			}
		}
	}
	return sortedSet(names, DefaultPreset)
}

// LacksModels reports whether runs under these options go by words alone only
// because no models have been pulled.
func (h *Host) LacksModels(options RunOptions) bool {
	_, defined := h.project.Presets[DefaultPreset]
	chosen := options.Preset != "" || defined || len(h.approvedPresets()) > 0 || h.replaces(weights.Plugin, "lexical")
	return !chosen && !h.models().HasAny(weights.English)
}
