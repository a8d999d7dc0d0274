package project_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFindReadsEverything(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, project.FileName), `
plugins:
  calc:
  rates:
    path: bin/rates.wasm
    description: rates.yaml
    config: {margin: 0.10, strict: true, sort_key: date, max_tokens: 9}
    public: [sort_key]
    grants:
      http: [{host: api.example.com, methods: [POST]}]
      secrets: [{name: rates_key, host: api.example.com, file: keys/rates}]
      folders: [{path: tables, mount: /data}]
      clock: true
    limits: {fuel: 5e9, memory: 1.5GiB, output: 2 MB, depth: 1_000, effects: 0}
corpora:
  policies: {path: docs, include: ["*.md"]}
presets:
  priced:
    steps: [{name: rate, tool: rates.get, input: {to: "${spec.description}", amount: 19.90}}]
    rounds: 3
    budget: {fuel: 10, disk: 1KiB, time: 1m30s}
host: {instances: 4, memory: 2GiB}
`)
	got, err := project.Find(filepath.Dir(write(t, filepath.Join(dir, "a", "b", "note"), "")))
	if err != nil {
		t.Fatal(err)
	}
	limits := sandbox.DefaultLimits()
	equal(t, got.Plugins["calc"].Source, record.PluginSource{Builtin: "calc"})
	equal(t, got.Plugins["calc"].Limits, limits)
	limits.Fuel, limits.Memory, limits.Output, limits.Depth, limits.Effects = 5e9, 3<<29, 2e6, 1000, 0
	equal(t, got.Plugins["rates"], project.Plugin{
		Source: record.PluginSource{Path: "bin/rates.wasm"}, Description: filepath.Join(dir, "rates.yaml"),
		Config: map[string]string{"margin": "0.10", "strict": "true", "sort_key": "date", "max_tokens": "9"}, Public: []string{"sort_key"},
		Grants: abi.Grants{
			HTTP:    []abi.HTTPGrant{{Host: "api.example.com", Methods: []string{"POST"}}},
			Secrets: []abi.SecretGrant{{Name: "rates_key", Host: "api.example.com"}}, Clock: true,
		},
		Folders:     map[string]string{"/data": filepath.Join(dir, "tables")},
		SecretFiles: map[string]string{"rates_key": filepath.Join(dir, "keys", "rates")}, Limits: limits,
	})
	equal(t, got.Resolve("bin/rates.wasm"), filepath.Join(dir, "bin", "rates.wasm"))
	equal(t, got.Corpora["policies"], project.Corpus{Path: filepath.Join(dir, "docs"), Include: []string{"*.md"}})
	equal(t, got.Presets["priced"], project.Preset{
		Given:  record.Workflow{Rounds: 3, Steps: []record.ToolStep{{Name: "rate", Tool: "rates.get", Input: abi.JSON(`{"amount":19.9,"to":"${spec.description}"}`)}}},
		Budget: record.Budget{Fuel: 10, Disk: 1024}, Time: 90 * time.Second,
	})
	equal(t, got.Host, project.Host{Instances: 4, Memory: 2 << 30})
}

func TestFileIsOptional(t *testing.T) {
	dir := t.TempDir()
	got, err := project.Find(dir)
	equal(t, err, nil)
	equal(t, got, &project.Project{Dir: dir})
	for _, empty := range []string{"", "# nothing yet\nplugins:\npresets:\n"} {
		_, err := project.Parse(project.FileName, []byte(empty))
		equal(t, err, nil)
	}
}

func TestAnotherUsersFileAboveIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.Chown(write(t, filepath.Join(dir, project.FileName), ""), 54321, -1); err != nil {
		t.Skip("cannot give a file away:", err)
	}
	if _, err := project.Find(filepath.Join(dir, "below")); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("from below: %v", err)
	}
	_, err := project.Find(dir)
	equal(t, err, nil)
}

func TestPresetOverDefaults(t *testing.T) {
	defaults := record.Workflow{Retrievers: []record.Ref{"l.search"}, Reasoner: "l.reason", Rounds: 1, Checks: []record.Ref{"l.ground"}, TopK: 5}
	for preset, change := range map[string]func(*record.Workflow){
		"":                                   func(*record.Workflow) {},
		"{checks: [p.a, l.ground]}":          func(w *record.Workflow) { w.Checks = []record.Ref{"l.ground", "p.a"} },
		"{checks: [], grounding: true}":      func(*record.Workflow) {},
		"{checks: [p.a], grounding: p.g}":    func(w *record.Workflow) { w.Checks = []record.Ref{"p.g", "p.a"} },
		"{grounding: false}":                 func(w *record.Workflow) { w.Checks = nil },
		"{retrievers: [], reasoner: p.plan}": func(w *record.Workflow) { w.Retrievers, w.Reasoner = []record.Ref{}, "p.plan" },
	} {
		p, err := project.Parse(project.FileName, []byte("presets:\n  x: "+preset))
		if err != nil {
			t.Fatal(err)
		}
		want := defaults
		change(&want)
		equal(t, p.Presets["x"].Workflow(defaults), want)
	}
}

func TestMistakes(t *testing.T) {
	const plugin = "plugins:\n  a:\n    path: a.wasm\n"
	for _, test := range [][3]string{
		{"\nplugin:\n", `:2: plugin: unknown key "plugin"`, `"plugins"`},
		{plugin + "    grants:\n      htp: []", `:5: plugins.a.grants.htp: unknown key`, `"http"`},
		{plugin + "    url: https://example.com/a.wasm", ":2: plugins.a: it has several sources: path, url", "keep one"},
		{"plugins:\n  a: {url: 'https://example.com/a?v=1&X-Amz-Signature=0'}", `:2: plugins.a: the URL's parameter "X-Amz-Signature"`, "add the file"},
		{"plugins:\n  a: {oci: 'me:0@example.com/a'}", ":2: plugins.a: the reference holds a login", "docker login"},
		{"plugins:\n  a: a.wasm", ":2: plugins.a: expected", "{path: rates.wasm}"},
		{plugin + "    grants: {http: [a.example]}", ":4: plugins.a.grants.http.0: expected", "{host: "},
		{plugin + "    limits: {memory: 8GiB}", ":4: plugins.a.limits: a memory limit", "at most 4 GiB"},
		{"plugins:\n  clac:", ":2: plugins.clac: it has no source", "calc"},
		{"plugins:\n  a: {builtin: none}", `:2: plugins.a.builtin: there is no first-party plugin`, "calc"},
		{"plugins:\n  a.b: {path: x}", `:2: plugins.a.b: "a.b" does not match`, "letters"},
		{plugin + "    config:\n      apiKey: hunter2", `:5: plugins.a.config.apiKey: the config key "apiKey" looks like a credential`, "public"},
		{plugin + "    config:\n      list: [1]", ":5: plugins.a.config.list: expected", ""},
		{plugin + "    limits: {memory: 64M}", `:4: plugins.a.limits.memory: "64M" is not`, "64MiB"},
		{plugin + "    limits: {fuel: 1.5}", `:4: plugins.a.limits.fuel: "1.5" is not`, "5e6"},
		{plugin + "    limits: {fuel: 1e30}", `:4: plugins.a.limits.fuel: 1e30 is too large`, "9007199254740991"},
		{plugin + "    grants:\n      http:\n        - host: a.example\n        - host: https://b.example", ":7: plugins.a.grants.http.1:", "no scheme"},
		{plugin + "    grants:\n      secrets:\n        - {name: k, host: a.example}", ":6: plugins.a.grants.secrets.0:", "http grants"},
		{plugin + "    grants:\n      folders:\n        - {path: a, mount: /d}\n        - {path: b, mount: /d}", ":7: plugins.a.grants.folders.1:", "its own mount"},
		{plugin + "    grants: {clock: yes}", `:4: plugins.a.grants.clock: expected boolean, found the string "yes"`, ""},
		{"corpora:\n  a: {include: [x]}", `:2: corpora.a: the key "path" is missing`, ""},
		{"presets:\n  a:\n    checks:\n      - pii", `:4: presets.a.checks.0: "pii" does not name a function`, "PLUGIN.FUNCTION"},
		{"presets:\n  a:\n    budget: {time: soon}", `:3: presets.a.budget.time:`, "90s"},
		{"presets:\n  a:\n    budget: {time: 90}", `:3: presets.a.budget.time:`, "90s"},
		{"hots: {}\ncorpra: {}", ":1: hots: unknown key \"hots\" (the nearest known key is \"host\")\nspanseal.yaml:2: corpra", ""},
	} {
		_, err := project.Parse(project.FileName, []byte(test[0]))
		if err == nil || !strings.Contains(err.Error(), project.FileName+test[1]) || !strings.Contains(hint.Of(err), test[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\ngave %v, hint %q\nwant %s, hint %q", test[0], err, hint.Of(err), test[1], test[2])
		}
	}
}

func TestEditsKeepTheRest(t *testing.T) {
	const before = "# Ours.\nplugins:\n  rates:\n    path: old.wasm\n    grants: {clock: true} # agreed in May\n\n# Documents\ncorpora:\n"
	path := write(t, filepath.Join(t.TempDir(), project.FileName), before)
	content := func() string { data, _ := os.ReadFile(path); return string(data) }

	edit := func(finish error, change func(*project.Draft) error) error {
		draft, err := (&project.Project{Dir: filepath.Dir(path)}).Edit()
		equal(t, err, nil)
		if err := change(draft); err != nil {
			return err
		}
		return draft.Commit(func() error { return finish })
	}
	set := func(name string, source record.PluginSource, description string) func(*project.Draft) error {
		return func(d *project.Draft) error {
			return d.SetPlugin(name, project.Settings{Source: source, Description: description})
		}
	}

	equal(t, edit(nil, set("pii", record.PluginSource{URL: "https://example.com/pii.wasm"}, "pii.json")), nil)
	equal(t, content(), strings.Replace(before, "May\n", "May\n  pii:\n    url: https://example.com/pii.wasm\n    description: pii.json\n", 1))
	equal(t, edit(nil, func(d *project.Draft) error { return d.RemovePlugin("pii") }), nil)
	if edit(nil, set("a.b", record.PluginSource{Path: "x"}, "")) == nil || edit(os.ErrInvalid, set("a", record.PluginSource{Path: "x"}, "")) == nil {
		t.Error("a bad edit was accepted")
	}
	equal(t, content(), before)

	equal(t, edit(nil, set("rates", record.PluginSource{OCI: "registry.example/rates:2"}, "")), nil)
	equal(t, content(), strings.NewReplacer("    path: old.wasm\n", "", "May\n", "May\n    oci: registry.example/rates:2\n").Replace(before))

	path = filepath.Join(t.TempDir(), project.FileName)
	equal(t, edit(nil, set("a", record.PluginSource{Path: "a.wasm"}, "")), nil)
	equal(t, content(), "plugins:\n  a:\n    path: a.wasm\n")
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("plugins:\n  a: {path: a, limits: {memory: 1.5GiB}, config: {k: 1}}\npresets:\n  p: {grounding: a.b, steps: [{name: s, tool: a.b, input: [1]}]}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := project.Parse("f", data); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("the error does not name the file: %v", err)
		}
	})
}
