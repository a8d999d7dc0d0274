package fleet

import (
	"testing"

	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
)

func TestAnOlderModelPluginGetsTheModel(t *testing.T) {
	const firstRelease = "308c67a332bbc52d95bc6d06b37796343ed6f7f4926901d48e1d97202ca18e03"
	g, err := newGate(&project.Project{Dir: t.TempDir()}, Allowance{ModelURL: "http://127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	admits := func(module record.Digest) bool {
		return g.checkPlugin(record.Plugin{Name: "llm", Module: module, Grants: g.model}) == nil
	}
	other := record.Sum([]byte("a build between releases"))
	if !admits(firstRelease) || admits(other) {
		t.Errorf("without a lock, the released module is admitted: %t; an unknown one: %t", admits(firstRelease), admits(other))
	}
	for source, want := range map[record.PluginSource]bool{{Builtin: "llm"}: true, {Path: "llm.wasm"}: false} {
		g.lock.Plugins = map[string]record.LockedPlugin{"llm": record.LockPlugin(source, record.Plugin{Module: other})}
		if admits(other) != want {
			t.Errorf("pinned from %+v, it is admitted: %t", source, !want)
		}
	}
}
