package record_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// approvedRun returns a fresh descriptor of which the test's lock approves.
func approvedRun() record.Descriptor {
	d := record.Descriptor{
		Kind: record.RuntimeKind, Mode: record.ModeAsk, Profile: 1, Corpus: record.Sum(nil), Budget: record.Budget{Fuel: 900},
		Workflow: record.Workflow{Retrievers: []record.Ref{"lexical.search"}, Reasoner: "lexical.reason", Rounds: 1, Checks: []record.Ref{"lexical.ground", "pii.check"}},
	}
	for _, name := range []string{"extract", "lexical", "pii"} {
		d.Plugins = append(d.Plugins, record.Plugin{Name: name, Kind: record.PluginModule, Module: record.Sum([]byte(name)), Limits: abi.Limits{Fuel: 100}})
	}
	return d
}

func lockOf(d record.Descriptor) record.Lock {
	return record.Lock{Profile: 1, Presets: map[string]record.LockedPreset{"p": {Workflow: d.Workflow, Budget: d.Budget, Plugins: d.Plugins}}}
}

func TestALockAllowsProfilesUpToItsOwn(t *testing.T) {
	for profile, allowed := range []bool{false, true, true, false} {
		lock := record.Lock{Profile: 2, Presets: map[string]record.LockedPreset{"p": {}}}
		if found := lock.Differences("p", record.Descriptor{Kind: record.RuntimeKind, Profile: profile}); (found == nil) != allowed {
			t.Errorf("profile %d: %q", profile, found)
		}
	}
}

func TestLockDifferences(t *testing.T) {
	type run = record.Descriptor
	search := func(d *run) {
		d.Mode, d.Plugins, d.Workflow = record.ModeSearch, d.Plugins[1:2], record.Workflow{Retrievers: d.Workflow.Retrievers}
	}
	call := func(d *run) {
		d.Mode, d.Plugins, d.Budget = record.ModeCall, d.Plugins[2:], record.Budget{}
		d.Workflow = record.Workflow{Steps: []record.ToolStep{{Name: "call", Tool: "pii.scan"}}}
	}
	for name, test := range map[string]struct {
		change func(*run)
		want   string
	}{
		"the same":     {func(*run) {}, ""},
		"no extractor": {func(d *run) { d.Plugins = d.Plugins[1:] }, ""},
		"no corpus":    {func(d *run) { d.Corpus, d.Workflow.Retrievers = "", nil }, ""},
		"a search":     {search, ""},
		"a call":       {call, ""},

		"a swapped module":      {func(d *run) { d.Plugins[2].Module = "x" }, `plugin "pii": module is "x"`},
		"a swapped extractor":   {func(d *run) { d.Plugins[0].Module = "x" }, `plugin "extract": module`},
		"an added link":         {func(d *run) { d.Plugins[2].Links = []record.Link{{Name: "l"}} }, "links is"},
		"another description":   {func(d *run) { d.Plugins[2].Description = "x" }, `description is "x", but the lock has none`},
		"another config":        {func(d *run) { d.Plugins[2].Config = "x" }, "config is"},
		"a wider grant":         {func(d *run) { d.Plugins[2].Grants.Clock = true }, "grants: clock is true"},
		"a starved check":       {func(d *run) { d.Plugins[2].Limits.Fuel = 1 }, "limits: fuel is 1, but the lock has 100"},
		"a starved run":         {func(d *run) { d.Budget.Fuel = 1 }, "budget: fuel is 1"},
		"relabelled":            {func(d *run) { d.Plugins[2].Kind = record.PluginInjected }, `kind is "injected"`},
		"an unapproved agent":   {func(d *run) { d.Plugins[1].Kind = record.PluginAgent }, `kind is "agent"`},
		"a dropped check":       {func(d *run) { d.Workflow.Checks = d.Workflow.Checks[:1] }, "workflow: checks is"},
		"a dropped retriever":   {func(d *run) { d.Workflow.Retrievers = nil }, "retrievers is none"},
		"one missing":           {func(d *run) { d.Plugins = d.Plugins[:2] }, `"pii" should take part`},
		"one extra":             {func(d *run) { d.Plugins = append(d.Plugins, record.Plugin{Name: "spy"}) }, `"spy" takes part`},
		"another profile":       {func(d *run) { d.Profile = 2 }, "profile is 2"},
		"another runtime":       {func(d *run) { d.Kind = "x" }, `runtime: kind is "x"`},
		"a search that reasons": {func(d *run) { search(d); d.Workflow.Reasoner = "lexical.reason" }, "reasoner is"},
		"a call that reasons":   {func(d *run) { call(d); d.Workflow.Reasoner = "pii.reason" }, "reasoner is"},
		"a call to a stranger":  {func(d *run) { call(d); d.Workflow.Steps[0].Tool = "spy.run" }, `"spy" should take part`},
	} {
		d := approvedRun()
		test.change(&d)
		found := lockOf(approvedRun()).Differences("p", d)
		if got := strings.Join(found, "\n"); (test.want == "") != (got == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, found, test.want)
		}
	}
	if lockOf(approvedRun()).Differences("other", approvedRun()) == nil {
		t.Error("a preset that the lock lacks was approved")
	}
}

func TestLockApprovesAnyAgent(t *testing.T) {
	withAgent := func(version string, kind record.PluginKind) record.Descriptor {
		d := approvedRun()
		d.Workflow.Reasoner = "agent.reason"
		d.Plugins = slices.Insert(d.Plugins, 0, record.Plugin{Name: "agent", Kind: kind, Version: version, Config: record.Sum([]byte(version))})
		return d
	}
	lock := lockOf(withAgent("", record.PluginAgent))
	if found := lock.Differences("p", withAgent("2", record.PluginAgent)); found != nil {
		t.Error(found)
	}
	if lock.Differences("p", withAgent("", record.PluginInjected)) == nil {
		t.Error("injected code passed for an agent")
	}
}

func TestLockedPluginDifferences(t *testing.T) {
	p := approvedRun().Plugins[2]
	pin := record.LockPlugin(record.PluginSource{Path: "pii.wasm"}, p)
	p.Limits.Fuel++
	if found := pin.Differences(p); found != nil {
		t.Errorf("the same code differs: %q", found)
	}
	p.Module = "x"
	if found := pin.Differences(p); len(found) != 1 {
		t.Errorf("another module gave %q", found)
	}
}
