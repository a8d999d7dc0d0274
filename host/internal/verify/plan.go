package verify

import (
	"maps"
	"slices"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// checkPlan makes the approved plan again, and holds the trace's header to it.
// The nodes that the reasoner added are made again along the trace.
func (a *audit) checkPlan() bool {
	spec, err := a.run.Spec.Checked()
	if err == nil && a.graph == nil {
		a.graph, err = rules.NewGraph(spec, a.descriptor)
	}
	if err != nil {
		return a.damage(planShape, "no_plan", record.SpecFile, "no plan follows from the spec and the descriptor: %v", err)
	}
	if !a.same(planShape, "spec_differs", record.SpecFile, record.SpecFile, a.run.Spec, spec) {
		return false
	}
	a.ledger = rules.NewLedger(a.format, a.graph.Constraints)
	a.noteSpec()
	a.notePlugins()
	a.noteCorpus()
	return a.same(traceTopology, "header_differs", record.TraceFile, "the trace's header",
		a.run.Trace.Header, rules.SetupOf(a.run).Header(a.graph.Plan()))
}

func (a *audit) noteSpec() {
	for _, name := range a.graph.Constraints.Unknown {
		if a.stepsUse(name) {
			continue
		}
		a.note(record.Warning, planShape, "unknown_constraint", name,
			"nothing enforces the constraint %q; the nearest known one is %q", name, hint.Nearest(name, record.ConstraintNames()))
	}
	if kind := a.run.Spec.ExpectedOutputType; kind != record.DefaultOutputType {
		a.note(record.Warning, planShape, "unknown_output_type", kind,
			"the spec expects the output type %q, but a reasoner gives only %q", kind, record.DefaultOutputType)
	}
	if w := a.descriptor.Workflow; len(w.Retrievers)+len(w.Tools)+len(w.Steps)+len(a.run.Spec.Sources) == 0 {
		a.note(record.Limiting, planShape, "no_sources", "run", "the run searched no corpus and had no tools, so it could find no evidence")
	}
}

// stepsUse reports whether a step's template refers to a constraint, or to all.
func (a *audit) stepsUse(constraint string) (used bool) {
	target := []string{"spec", "constraints", constraint}
	for _, step := range a.descriptor.Workflow.Steps {
		// The plan was made, so its templates are sound.
		_, _ = rules.Fill(string(step.Input), func(path []string) ([]byte, error) {
			n := min(len(path), len(target))
			used = used || slices.Equal(path[:n], target[:n])
			return []byte("null"), nil
		})
	}
	return used
}

func (a *audit) notePlugins() {
	for _, plugin := range a.descriptor.Plugins {
		if plugin.Kind != record.PluginModule {
			a.note(record.Limiting, callLinkage, "not_reexecutable", plugin.Name,
				"%q ran outside the sandbox (%s), so a replay takes its recorded results as given", plugin.Name, plugin.Kind)
		}
	}
}

// mostUnread bounds the findings of one code, which every run repeats.
const mostUnread = 100

func (a *audit) noteCorpus() {
	if a.Corpus == nil {
		return
	}
	listing := a.Corpus.Listing()
	a.summary.Documents, a.summary.Fuel = listing.Documents, listing.Extraction.Fuel
	counts := map[record.UnreadCode]int{}
	for _, unread := range listing.Unread {
		counts[unread.Code]++
		if counts[unread.Code] <= mostUnread {
			a.note(record.Warning, provenance, string(unread.Code), unread.Path, "%s", unread.Message())
		}
	}
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		if counts[code] > mostUnread {
			a.note(record.Warning, provenance, "more_unread", string(code),
				"%d files in all were not read: %s; the corpus's listing, blob %s, names each", counts[code], code.Reason(), a.Corpus.Digest())
		}
	}
}
