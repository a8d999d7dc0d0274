package audit_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

func worded(changes []audit.Change) string {
	var lines []string
	for _, change := range changes {
		line := strings.TrimSpace(fmt.Sprint(change.Kind, " ", change.How, " ", change.Subject))
		for _, difference := range change.Differences {
			line += " " + difference.Pointer
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "; ")
}

func TestDiffNamesTheOneThingThatChanged(t *testing.T) {
	var rate atomic.Value
	rate.Store(desk.SteadyRate())
	d := desk.ForClerk(t, func() string { return rate.Load().(string) })
	question, options := desk.ClerkQuestion, host.RunOptions{}
	project := func(old, with string) func() {
		return func() {
			d.Put("spanseal.yaml", strings.Replace(desk.ContentOf(t, d.Path("spanseal.yaml")), old, with, 1))
		}
	}
	before := d.Run(question, nil, options)
	for _, step := range []struct {
		change                 func()
		causes, event, results string
	}{
		{func() {}, "", "", ""},
		{func() { question = "And now?" }, "spec changed /description", "clerk.search", "claim changed Nothing is kept. /supports/0/"},
		{func() { options.Seed++ }, "seed changed", "clerk.measure", "claim added 7ff8"},
		{project("shelf: top", "shelf: low"), "config changed clerk /shelf", "", ""},
		{project("max_citations: 8", "max_citations: 9"), "workflow changed /max_citations", "clerk.reason", ""},
		{func() {
			module, err := wasm.WithCustomSection([]byte(desk.ContentOf(t, d.Path("clerk.module"))), "other", nil)
			d.OK(err)
			d.Put("clerk.module", string(module))
		}, "module changed clerk /module", "", ""},
		{func() { rate.Store(`{"rate": 20.10}`) }, "/rate /body/rate /body_sha256", "clerk.fetch", `claim removed {"rate": 19.90}; claim added {"rate": 20.10}`},
		{func() {
			d.Put("docs/invoices.txt", "Invoices are kept for eight years.\n")
			d.OK(os.Rename(d.Path("docs/rumour.txt"), d.Path("docs/gossip.txt")))
		}, "corpus changed; document changed invoices.txt; document added gossip.txt; document removed rumour.txt", "index_used", "claim added Invoices are kept for eight years."},
	} {
		step.change()
		d.Reopen()
		after := d.Run(question, nil, options)
		comparison, err := audit.Diff(t.Context(), d.Host, before.RunID, after.RunDir)
		d.OK(err)
		causes, event, results := worded(comparison.Causes), "", worded(comparison.Results)
		if comparison.Event != nil {
			event = comparison.Event.Reason
		}
		if strings.Count(causes, ";") != strings.Count(step.causes, ";") {
			t.Errorf("the causes are %q, want %q", causes, step.causes)
		}
		for _, pair := range [][2]string{{causes, step.causes}, {event, step.event}, {results, step.results}} {
			if got, want := pair[0], pair[1]; !strings.Contains(got, want) || (want == "" && got != "") {
				t.Errorf("with %q: got %q, want %q", step.causes, got, want)
			}
		}
		before = after
	}
}

func TestDiffBlamesCodeOutsideTheSandbox(t *testing.T) {
	tokens := 0
	d := desk.New(t, nil, desk.GoPlugin("moody", abi.KindReasoner, func(abi.ReasonInput) abi.ReasonOutput {
		tokens++
		return abi.ReasonOutput{Tokens: tokens}
	}))
	options := host.RunOptions{Reasoner: "moody.run"}
	comparison, err := audit.Diff(t.Context(), d.Host, d.Run("Why?", nil, options).RunID, d.Run("Why?", nil, options).RunID)
	d.OK(err)
	if causes := worded(comparison.Causes); !slices.Contains(strings.Fields(causes), "/body/tokens") || !strings.HasPrefix(causes, "outside_result changed moody.run") {
		t.Error(causes)
	}
}
