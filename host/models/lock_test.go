package models_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/models"
	"github.com/spanseal/spanseal/host/record"
)

// rewrite replaces the lock, as an earlier release might have written it.
func (m machine) rewrite(lock record.Lock) {
	m.OK(project.WriteLock(m.Path(project.LockName), lock))
	m.Reopen()
}

func TestALockedPresetMovesToAnotherSet(t *testing.T) {
	m := newMachine(t, "")
	m.pretend("1", weights.English.Models...)
	m.lock()
	m.Put("spanseal.yaml", "presets: {default: {extends: multilingual}}")
	m.Reopen()
	_, err := m.plan("")
	wantError(t, err, "`spanseal models pull multilingual`")
	_, err = m.Lock(t.Context())
	wantError(t, err, "`spanseal models pull multilingual`")

	m.pretend("1", weights.Multilingual.Models...)
	embedder, _ := m.folder.Find(weights.Multilingual.Models[0])
	if files := filesIn(m.lock(), "default"); len(files) != 2 || files[weights.Embedder] != embedder.Digest {
		t.Errorf("the lock pins %v", files)
	}
	must.Get(models.Remove(m.Host, ""))
	m.wantCurrentLock()
}

func TestALockHoldsWhenASetsRolesChange(t *testing.T) {
	m := newMachine(t, "presets: {default: {extends: semantic}}")
	m.pretend("1", weights.English.Models...)
	lock := m.lock()
	// The earlier set had no reader, and a role that has since gone.
	earlier := filesIn(lock, "default")
	earlier["gone"] = earlier[weights.Embedder]
	delete(earlier, weights.Reader)
	m.rewrite(lock)
	wantEarlier := func() {
		t.Helper()
		result := must.Get(m.NewRunner(host.RunOptions{}).Call(t.Context(), host.Call{Plugin: weights.Plugin, Function: "pack", Input: []byte(`{"role": "reader", "config": 0, "tokenizer": 0, "weights": 0}`)}))
		review := must.Get(m.Review(t.Context(), result.RunDir))
		defer review.Close()
		if used, _ := review.Run.Meta.Descriptor.Plugin(weights.Plugin); !maps.Equal(used.Files, earlier) {
			t.Errorf("a run has %v, and the lock %v", used.Files, earlier)
		}
	}
	wantEarlier()

	reader := slices.IndexFunc(weights.English.Models, func(m weights.Model) bool { return m.Role == weights.Reader })
	must.Get(m.folder.Remove(weights.Set{Name: "one", Models: weights.English.Models[reader : reader+1]}))
	m.Reopen()
	wantEarlier()
	m.wantCurrentLock()

	m.pretend("1", weights.English.Models...)
	if files := filesIn(m.lock(), "default"); files["gone"] != "" || files[weights.Reader] == "" {
		t.Errorf("the new lock pins %v", files)
	}
}

func TestThisReleasePacksWhatThePinnedModuleCannot(t *testing.T) {
	m := newMachine(t, "")
	m.pretend("1", weights.English.Models...)
	lock := m.lock()
	packsNothing := lock.Plugins["text"]
	packsNothing.Source.Builtin = weights.Plugin
	lock.Plugins[weights.Plugin] = packsNothing
	m.Put("spanseal.yaml", "plugins: {semantic: {models: {embedder: {path: .}}}}")
	for _, part := range weights.Parts {
		m.Put(part, `{"model_type": "gpt2"}`)
	}
	m.rewrite(lock)
	_, err := models.Pull(t.Context(), m.Host, models.PullOptions{Set: models.Project})
	wantError(t, err, "gpt2") // which only a module that reads config.json can say
}
