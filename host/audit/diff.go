package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/record"
)

// Comparison says why two runs differ, and how. In each difference, Want is the
// first run's value and Got the second's.
type Comparison struct {
	A string `json:"a"`
	B string `json:"b"`
	// Causes are the inputs that differ. Two runs that have none and are not
	// the same cannot both replay.
	Causes []Change `json:"causes"`
	// Event is the first that differs in more than the ids of steps and calls.
	Event *record.Divergence `json:"first_event"`
	// Results are what differs in the outcome, a call's output, a search's
	// passages and the claims.
	Results []Change `json:"results"`
}

// Change is one thing in which two runs differ.
type Change struct {
	// Kind is, for a cause: spec, seed, preset, workflow, budget, profile,
	// plugin, module, config, grants, limits, corpus, document, reply (of an
	// effect), outside_result (of an agent or Go code) or interruption. For a
	// result it is outcome, output, passages or claim.
	Kind string `json:"kind"`
	// Subject is the plugin, the document, the request or the claim's statement.
	Subject string `json:"subject,omitzero"`
	// How is "added" or "removed", in the second run, or "changed".
	How string `json:"how"`
	// Status is the last that a claim had, if only one of the runs has it.
	Status      record.Status       `json:"status,omitzero"`
	Differences []record.Difference `json:"differences,omitempty"`
}

type changes []Change

func (c *changes) compare(kind, subject string, a, b any) {
	if differences := jsondiff.Models(a, b); len(differences) > 0 {
		*c = append(*c, Change{Kind: kind, Subject: subject, How: "changed", Differences: differences})
	}
}

// pair notes what only one of two maps has, and hands on what both have.
func pair[V any](c *changes, kind string, a, b map[string]V, both func(name string, a, b V)) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if first, inA := a[name]; !inA {
			*c = append(*c, Change{Kind: kind, Subject: name, How: "added"})
		} else if second, inB := b[name]; !inB {
			*c = append(*c, Change{Kind: kind, Subject: name, How: "removed"})
		} else {
			both(name, first, second)
		}
	}
}

// Diff verifies and compares two runs, each named as for [host.Host.Review].
func Diff(ctx context.Context, h *host.Host, nameA, nameB string) (*Comparison, error) {
	var reviews [2]*host.Review
	var errs [2]error
	var opening sync.WaitGroup
	for i, name := range []string{nameA, nameB} {
		opening.Go(func() { reviews[i], errs[i] = h.Review(ctx, name) })
	}
	opening.Wait()
	for _, review := range reviews {
		if review != nil {
			defer review.Close()
		}
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	a, b := reviews[0], reviews[1]

	var causes, results changes
	causes.setup(a.Run, b.Run)
	if err := cmp.Or(causes.plugins(a, b), causes.corpus(ctx, a, b), causes.outside(a, b)); err != nil {
		return nil, err
	}
	causes.compare("interruption", "", a.Run.Trace.Ending().Stop, b.Run.Trace.Ending().Stop)
	results.compare("outcome", "", a.Outcome, b.Outcome)
	results.compare("output", "", outputOf(a.Call), outputOf(b.Call))
	results.compare("passages", "", passagesOf(a.Hits), passagesOf(b.Hits))
	pair(&results, "claim", byStatement(a.Claims), byStatement(b.Claims), func(statement string, a, b []host.Claim) {
		if len(a) == 1 && len(b) == 1 {
			results.compare("claim", statement, a[0], b[0])
		} else {
			results.compare("claim", statement, a, b)
		}
	})
	statuses := map[string]record.Status{}
	for _, claim := range slices.Concat(a.Claims, b.Claims) {
		statuses[claim.Statement] = claim.Status
	}
	for i, change := range results {
		if change.How != "changed" {
			results[i].Status = statuses[change.Subject]
		}
	}
	return &Comparison{a.RunID, b.RunID, causes, execute.FirstDifference(a.Run.Trace, b.Run.Trace), results}, nil
}

// byStatement leaves out the ids, which differ whenever anything else does.
func byStatement(claims []host.Claim) map[string][]host.Claim {
	grouped := map[string][]host.Claim{}
	for _, claim := range claims {
		claim.ID, claim.Supports = "", slices.Clone(claim.Supports)
		for i := range claim.Supports {
			support := &claim.Supports[i]
			support.Where = "" // it only words the rest
			support.EvidenceID, support.ClaimID, support.CallID = "", "", ""
		}
		grouped[claim.Statement] = append(grouped[claim.Statement], claim)
	}
	return grouped
}

// outputOf returns what a call gave, in a form in which a difference has a place.
func outputOf(call *host.CallResult) any {
	switch {
	case call == nil:
		return nil
	case call.Error != nil:
		return call.Error
	case call.OutputBytes != nil:
		return call.OutputBytes
	}
	return legible([]byte(call.Output))
}

func passagesOf(hits []host.Hit) (passages []string) {
	for _, hit := range hits {
		passages = append(passages, hit.DocID+": "+hit.Text)
	}
	return passages
}
