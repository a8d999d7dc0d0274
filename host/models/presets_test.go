package models_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/models"
	"github.com/spanseal/spanseal/host/record"
)

func TestMain(m *testing.M) { testkit.RunWithCache(m) }

// machine is a project, and a folder for models that is empty at first.
type machine struct {
	*desk.Desk
	folder weights.Folder
}

func newMachine(t *testing.T, project string) machine {
	folder := t.TempDir()
	t.Setenv("SPANSEAL_MODELS", folder)
	return machine{desk.New(t, map[string]string{"spanseal.yaml": project, "echo.wasm": "echo"}), weights.Folder(folder)}
}

// pretend pulls stand-ins, which are good for choosing and pinning but cannot be run.
func (m machine) pretend(content string, models ...weights.Model) {
	p := weights.Puller{Folder: m.folder, From: m.T.TempDir(), Packer: record.Digest(content), Progress: func(string, int64, int64) {}}
	for _, model := range models {
		dir := filepath.Join(p.From, model.Name)
		must.Do(os.MkdirAll(dir, 0o700))
		for i, part := range weights.Parts {
			model.Pins[i] = weights.Pin{}
			must.Do(os.WriteFile(filepath.Join(dir, part), nil, 0o600))
		}
		p.Set = setWith(model.Name)
		p.Pack = func(context.Context, string, []string) ([]byte, error) { return []byte(content + model.Name), nil }
		must.Get(p.Pull(m.T.Context(), model))
	}
	m.Reopen()
}

func setWith(name string) string {
	for _, set := range weights.Sets {
		if slices.ContainsFunc(set.Models, func(model weights.Model) bool { return model.Name == name }) {
			return set.ID()
		}
	}
	return "another project"
}

func (m machine) plan(preset string) (record.Plan, error) {
	runner, err := m.Runner(m.T.Context(), host.RunOptions{Preset: preset, Documents: desk.Texts("Text.")})
	if err != nil {
		return record.Plan{}, err
	}
	return runner.Plan(m.T.Context(), must.Get(record.NewSpec("Why?", nil)))
}

func (m machine) wantPart(preset string, function record.Ref) {
	m.T.Helper()
	plan, err := m.plan(preset)
	m.OK(err)
	if !slices.ContainsFunc(plan.Nodes, func(node record.Node) bool { return slices.Contains(node.Functions, function) }) {
		m.T.Errorf("preset %q does not use %s", preset, function)
	}
}

func (m machine) lock() record.Lock {
	m.T.Helper()
	locked, err := m.Lock(m.T.Context())
	m.OK(err)
	m.Reopen()
	return locked.Lock
}

func (m machine) wantCurrentLock() {
	m.T.Helper()
	if changes := must.Get(m.PreviewLock(m.T.Context())).Changes; len(changes) > 0 {
		m.T.Errorf("the lock is stale by %+v", changes)
	}
}

func filesIn(lock record.Lock, preset string) map[string]record.Digest {
	plugin, _ := record.Descriptor{Plugins: lock.Presets[preset].Plugins}.Plugin("semantic")
	return plugin.Files
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error()+host.Hint(err), part) {
			t.Errorf("got %v (%s), want an error with %q", err, host.Hint(err), part)
		}
	}
}

func TestTheDefaultFollowsTheEnglishSet(t *testing.T) {
	m := newMachine(t, "")
	m.wantPart("", "lexical.search")
	_, err := m.plan("semantic")
	wantError(t, err, "has not been pulled", "`spanseal models pull`")
	if !m.LacksModels(host.RunOptions{}) || m.LacksModels(host.RunOptions{Preset: "lexical"}) {
		t.Error("models are to be suggested unless a preset was chosen")
	}
	m.pretend("1", weights.English.Models...)
	m.wantPart("", "semantic.search")
	m.wantPart("lexical", "lexical.search")
	_, err = m.plan("multilingual")
	wantError(t, err, "`spanseal models pull multilingual`")
	if m.LacksModels(host.RunOptions{}) {
		t.Error("models are still suggested")
	}
	must.Get(models.Remove(m.Host, ""))
	m.wantPart("", "lexical.search")
}

func TestPartOfASetIsNotTakenForNone(t *testing.T) {
	m := newMachine(t, "")
	m.pretend("1", weights.English.Models[:4]...)
	_, err := m.Check(t.Context(), host.Answer{Text: "Text.", Sources: desk.Texts("Text.")}, host.RunOptions{})
	wantError(t, err, weights.English.Models[4].Name, "`spanseal models pull`")
	m.wantPart("lexical", "lexical.search")
}

func TestRemovingTakesEarlierRevisions(t *testing.T) {
	m := newMachine(t, "")
	earlier, other := weights.English.Models[0], weights.Model{Role: weights.Reader, Name: "acme/reader"}
	earlier.Revision = "earlier"
	m.pretend("1", earlier, other, weights.Multilingual.Models[0])
	for _, c := range []struct {
		set  string
		left int
	}{{models.Project, 3}, {models.English, 2}, {"", 0}} {
		must.Get(models.Remove(m.Host, c.set))
		if left := must.Get(os.ReadDir(m.folder.Path(""))); len(left) != c.left {
			t.Errorf("removing %q leaves %d files, not %d", c.set, len(left), c.left)
		}
	}
}

func TestAnAgentsSearchFollowsTheEnglishSet(t *testing.T) {
	m := newMachine(t, "")
	search := func() []host.Hit {
		documents := desk.Texts("Paper is shredded each quarter.", "Dogs and cats must stay outside.")
		runner := must.Get(m.Runner(t.Context(), host.RunOptions{Preset: host.AgentPreset, Documents: documents}))
		conversation := must.Get(runner.Converse(t.Context(), must.Get(record.NewSpec("Why?", nil)), host.Agent{}))
		hits := must.Get(conversation.Search(t.Context(), "pets", 1))
		must.Get(conversation.Abandon(t.Context()))
		return hits
	}
	if hits := search(); len(hits) > 0 {
		t.Fatalf("words alone find %+v", hits)
	}
	t.Setenv("SPANSEAL_MODELS", testkit.Models(t))
	m.Reopen()
	if hits := search(); len(hits) != 1 || hits[0].DocID != "b" {
		t.Errorf("with models it finds %+v", hits)
	}
}

func TestAProjectKeepsWhatItDefines(t *testing.T) {
	for project, preset := range map[string]string{
		"presets: {default: {top_k: 3}}":         "default",
		"presets: {semantic: {top_k: 3}}":        "semantic",
		"plugins: {semantic: {path: echo.wasm}}": "default",
	} {
		m := newMachine(t, project)
		m.pretend("1", weights.English.Models...)
		m.wantPart(preset, "lexical.search")
		if offered := m.Names().Presets; slices.Contains(offered, "lexical") {
			t.Errorf("with %s, a server offers %q", project, offered)
		}
	}
	m := newMachine(t, "presets: {default: {extends: multilingual}}")
	m.pretend("1", weights.Multilingual.Models...)
	m.wantPart("", "semantic.search")
}

func TestPullingLeavesALockAsItIs(t *testing.T) {
	m := newMachine(t, "")
	m.lock()
	m.pretend("1", weights.English.Models...)
	m.wantPart("", "lexical.search")
	m.wantCurrentLock()
	if lock := m.lock(); len(filesIn(lock, "semantic")) != 5 || lock.Presets["default"].Workflow.Reasoner != "lexical.reason" {
		t.Errorf("locking again gives %+v", lock.Presets)
	}
}

func TestALockPinsTheModelsOfEachPreset(t *testing.T) {
	m := newMachine(t, "")
	m.pretend("1", slices.Concat(weights.English.Models, weights.Multilingual.Models)...)
	lock := m.lock()
	english, multilingual := filesIn(lock, "default"), filesIn(lock, "multilingual")
	if len(english) != 5 || len(multilingual) != 2 || english["embedder"] == multilingual["embedder"] {
		t.Fatalf("it pins %v and %v", english, multilingual)
	}
	// A colleague who has no models sees a current lock, and gets no answer by words.
	must.Get(models.Remove(m.Host, ""))
	m.wantCurrentLock()
	ask := func() error {
		_, err := m.Ask(t.Context(), "Why?", host.RunOptions{Documents: desk.Texts("Text.")})
		return err
	}
	wantError(t, ask(), "is missing", "`spanseal models pull`")
	m.pretend("2", weights.English.Models...)
	wantError(t, ask(), "is missing", "`spanseal lock`")
}

func TestAProjectNamesAModel(t *testing.T) {
	own := weights.Model{Role: "reranker", Name: "acme/ranker", Revision: strings.Repeat("a", 40)}
	m := newMachine(t, "plugins: {semantic: {models: {reranker: {name: acme/ranker, revision: "+own.Revision+"}}}}")
	m.pretend("1", weights.English.Models...)
	_, err := m.plan("")
	wantError(t, err, "acme/ranker", "has not been pulled")
	m.pretend("1", own)
	if files := filesIn(m.lock(), "default"); len(files) != 5 || files["reranker"] != record.Sum([]byte("1acme/ranker")) {
		t.Errorf("the lock pins %v", files)
	}
	m.pretend("2", own)
	if _, err := m.plan(""); !errors.Is(err, host.ErrPin) {
		t.Errorf("with other weights: %v", err)
	}
}

func TestAModelIsNamedByOneFixedSource(t *testing.T) {
	for entry, cause := range map[string]string{
		"semantic: {models: {reader: {name: a/b, revision: main}}}": "must be a commit",
		"semantic: {models: {reader: {name: a/b, path: b}}}":        "one source",
		"semantic: {models: {reader: {name: ../b}}}":                "reader.name",
		"semantic: {models: {writer: {path: b}}}":                   "writer",
		"lexical: {models: {reader: {path: b}}}":                    "only the first-party plugin semantic",
	} {
		dir := t.TempDir()
		must.Do(os.WriteFile(filepath.Join(dir, "spanseal.yaml"), []byte("plugins: {"+entry+"}"), 0o600))
		_, err := host.Open(host.Options{ProjectDir: dir})
		wantError(t, err, cause)
	}
}

func TestADamagedModelIsRefusedWithItsCause(t *testing.T) {
	for cause, content := range map[string]string{"is cut short: it has 1 of 41 bytes": "1", "is damaged": strings.Repeat("x", 41)} {
		m := newMachine(t, "")
		m.pretend("1234", weights.English.Models[1:]...)
		m.pretend("123", weights.English.Models[0])
		path := m.folder.Path(must.Get(models.List(m.Host))[0].Digest)
		must.Do(os.Chmod(path, 0o600))
		must.Do(os.WriteFile(path, []byte(content), 0))
		_, err := m.Ask(t.Context(), "Why?", host.RunOptions{Documents: desk.Texts("Text.")})
		wantError(t, err, `"embedder"`, cause, "`spanseal models pull`")
		if listed := must.Get(models.List(m.Host)); listed[0].State != models.Damaged || listed[1].State != models.Pulled || listed[5].State != models.Absent {
			t.Errorf("the list is %+v", listed)
		}
	}
}
