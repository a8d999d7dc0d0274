package host

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/replay"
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
	// Results are the outcome and the claims that differ.
	Results []Change `json:"results"`
}

// Change is one thing in which two runs differ.
type Change struct {
	// Kind is, for a cause: spec, seed, preset, workflow, budget, profile,
	// plugin, module, config, grants, limits, corpus, document, reply (of an
	// effect), outside_result (of an agent or Go code) or interruption. For a
	// result it is outcome or claim.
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

// Diff verifies and compares two runs, each named as for [Host.Review].
func (h *Host) Diff(ctx context.Context, nameA, nameB string) (*Comparison, error) {
	a, err := h.Review(ctx, nameA)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	b, err := h.Review(ctx, nameB)
	if err != nil {
		return nil, err
	}
	defer b.Close()

	var causes, results changes
	causes.setup(a.Run, b.Run)
	if err := cmp.Or(causes.plugins(a, b), causes.corpus(ctx, a, b), causes.outside(a, b)); err != nil {
		return nil, err
	}
	causes.compare("interruption", "", a.Run.Trace.Ending().Stop, b.Run.Trace.Ending().Stop)
	results.compare("outcome", "", a.Outcome, b.Outcome)
	pair(&results, "claim", byStatement(a.Claims), byStatement(b.Claims), func(statement string, a, b []Claim) {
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
	return &Comparison{a.RunID, b.RunID, causes, replay.FirstDifference(unplaced(a.Run.Trace), unplaced(b.Run.Trace), 0), results}, nil
}

func (c *changes) setup(a, b *record.Run) {
	unnamed := func(spec record.Spec) record.Spec {
		if spec.ID == spec.ContentID() {
			spec.ID = ""
		}
		return spec
	}
	c.compare("spec", "", unnamed(a.Spec), unnamed(b.Spec))
	c.compare("seed", "", a.Meta.Seed, b.Meta.Seed)
	c.compare("preset", "", a.Meta.Preset, b.Meta.Preset)
	first, second := a.Meta.Descriptor, b.Meta.Descriptor
	c.compare("workflow", "mode", first.Mode, second.Mode)
	c.compare("workflow", "", first.Workflow, second.Workflow)
	c.compare("budget", "", first.Budget, second.Budget)
	c.compare("profile", "", first.Profile, second.Profile)
}

func (c *changes) plugins(a, b *Review) (err error) {
	byName := func(r *Review) map[string]record.Plugin {
		plugins := map[string]record.Plugin{}
		for _, plugin := range r.Run.Meta.Descriptor.Plugins {
			plugins[plugin.Name] = plugin
		}
		return plugins
	}
	code := func(p record.Plugin) record.Plugin {
		return record.Plugin{Kind: p.Kind, Version: p.Version, Module: p.Module, Links: p.Links, Description: p.Description}
	}
	pair(c, "plugin", byName(a), byName(b), func(name string, first, second record.Plugin) {
		firstConfig, firstErr := a.Blob(first.Config)
		secondConfig, secondErr := b.Blob(second.Config)
		err = cmp.Or(err, firstErr, secondErr)
		c.compare("module", name, code(first), code(second))
		c.compare("config", name, legible(firstConfig), legible(secondConfig))
		c.compare("grants", name, first.Grants, second.Grants)
		c.compare("limits", name, first.Limits, second.Limits)
	})
	return err
}

func (c *changes) corpus(ctx context.Context, a, b *Review) error {
	first, second := a.verified.Set.Corpus, b.verified.Set.Corpus
	c.compare("corpus", "", a.Run.Meta.Descriptor.Corpus, b.Run.Meta.Descriptor.Corpus)
	if first == nil || second == nil || first.Digest() == second.Digest() {
		return nil
	}
	c.compare("corpus", "files not read", first.Listing().Unread, second.Listing().Unread)
	if a.verified.Withheld || b.verified.Withheld {
		*c = append(*c, Change{Kind: "corpus", Subject: "which documents is unknown: " + ErrWithheld.Error(), How: "changed"})
		return nil
	}
	documents, err := first.ChangesTo(ctx, second)
	note := func(how string, ids []string) {
		for _, id := range ids {
			*c = append(*c, Change{Kind: "document", Subject: id, How: how})
		}
	}
	note("changed", documents.Changed)
	note("added", documents.Added)
	note("removed", documents.Removed)
	return err
}

// exchange is something that a run asked of the outside, and what came back.
type exchange struct {
	question
	answer record.Message
}

type question struct {
	kind, subject string
	content       record.Digest
}

// outside notes where the same question to the outside had another answer. A
// question that only one run asked follows from some other cause.
func (c *changes) outside(a, b *Review) error {
	answers := map[question][]record.Message{}
	for _, had := range exchanges(b.Run) {
		answers[had.question] = append(answers[had.question], had.answer)
	}
	for _, had := range exchanges(a.Run) {
		if len(answers[had.question]) == 0 {
			continue
		}
		first, firstErr := a.legibleMessage(had.answer)
		second, secondErr := b.legibleMessage(answers[had.question][0])
		if err := cmp.Or(firstErr, secondErr); err != nil {
			return err
		}
		answers[had.question] = answers[had.question][1:]
		c.compare(had.kind, had.subject, first, second)
	}
	return nil
}

func exchanges(run *record.Run) (all []exchange) {
	for call := range run.Trace.Calls() {
		if plugin, _ := run.Meta.Descriptor.Plugin(call.Function.Plugin()); plugin.Kind != record.PluginModule {
			asked := question{"outside_result", string(call.Function), call.Input.SHA256}
			all = append(all, exchange{asked, record.Message{Body: call.Output, Fault: call.Fault}})
		}
		for _, effect := range call.Effects {
			var request struct {
				URL string `json:"url"`
			}
			_ = json.Unmarshal(effect.Request.Head, &request) // only HTTP has one
			subject := fmt.Sprintf("%s from %s", call.Function, cmp.Or(request.URL, "its "+string(effect.Kind)))
			content := record.Sum(append([]byte(effect.Request.Body.SHA256), effect.Request.Head...))
			all = append(all, exchange{question{"reply", subject, content}, effect.Reply})
		}
	}
	return all
}

func (r *Review) legibleMessage(message record.Message) (any, error) {
	body, err := r.Payload(message.Body)
	return struct {
		Head  abi.JSON      `json:"head,omitzero"`
		Body  any           `json:"body"`
		Sum   record.Digest `json:"body_sha256"`
		Fault *abi.Fault    `json:"fault,omitzero"`
	}{message.Head, legible(body), message.Body.SHA256, message.Fault}, err
}

// legible returns bytes as JSON if they are, so that a difference has a place.
func legible(data []byte) any {
	if jsontext.Value(data).IsValid() {
		return jsontext.Value(data)
	}
	return strings.ToValidUTF8(string(data), "\ufffd")
}

// byStatement leaves out the ids, which differ whenever anything else does.
func byStatement(claims []Claim) map[string][]Claim {
	grouped := map[string][]Claim{}
	for _, claim := range claims {
		claim.ID, claim.Supports = "", slices.Clone(claim.Supports)
		for i := range claim.Supports {
			support := &claim.Supports[i]
			support.EvidenceID, support.ClaimID, support.CallID = "", "", ""
		}
		grouped[claim.Statement] = append(grouped[claim.Statement], claim)
	}
	return grouped
}

// unplaced returns the events without the ids of steps and calls, all of which
// change with the spec.
func unplaced(trace record.Trace) []record.Event {
	events := slices.Clone(trace.Events)
	for i := range events {
		if events[i].Step = ""; events[i].Call != nil {
			events[i].Call = new(*events[i].Call)
			events[i].Call.ID = ""
		}
	}
	return events
}
