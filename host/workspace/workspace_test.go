package workspace_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/workspace"
)

func TestBadAdditionsChangeNothing(t *testing.T) {
	d := newDesk(t)
	rates := d.write("rates.wasm", described(t, "echo", "rates", "1.0.0", runTool))
	// The first lock fails only after the project file has been written.
	d.write("spanseal.yaml", "plugins:\n  gone: {path: gone.wasm}\n")
	d.refuses(workspace.Addition{Source: rates}, "gone.wasm")

	d.write("spanseal.yaml", "")
	d.add(workspace.Addition{Source: rates})
	module := func(name, rest string) string {
		return d.write("other.wasm", described(t, "echo", name, "1.0.0", rest))
	}
	d.refuses(workspace.Addition{Source: rates}, "Addition.Upgrade")
	d.refuses(workspace.Addition{Source: rates, Name: "a.b"}, "Addition.Name")
	d.refuses(workspace.Addition{Source: rates, Name: "b", Config: map[string]string{"api_key": "x"}}, "secret")
	d.refuses(workspace.Addition{Source: rates, Name: "b", Upgrade: true}, "without Addition.Upgrade")
	d.refuses(workspace.Addition{Source: d.write("text.wasm", "hello")}, "WebAssembly")
	d.refuses(workspace.Addition{Source: d.path("absent.wasm")}, "give a .wasm file")
	d.refuses(workspace.Addition{Source: "build.d/absent.wasm"}, "give a .wasm file")
	d.refuses(workspace.Addition{Source: d.options.ProjectDir}, "plugin build")
	d.refuses(workspace.Addition{Source: module("other", `"functions": [{"name": "absent", "kind": "tool"}]`)}, "does not export")
	d.refuses(workspace.Addition{Source: module("other", `"functions": [{"name": "run", "kind": "tool", "input": {"type": 5}}]`)}, "schema")
	d.refuses(workspace.Addition{Source: module("lexical", runTool)}, "first-party")
	d.refuses(workspace.Addition{Source: module("lexical", runTool), Upgrade: true}, "first-party")

	needy := module("other", runTool+`, "config": {"required": ["currency"]}`)
	d.refuses(workspace.Addition{Source: needy}, "Addition.Config")
	d.add(workspace.Addition{Source: needy, Config: map[string]string{"currency": "007"}})
	d.upToDate()
}

func TestAddingApprovesNothingElse(t *testing.T) {
	d := newDesk(t)
	_, err := workspace.Init(d.options.ProjectDir)
	must.OK(t, err)
	starter := d.read("spanseal.yaml")
	d.add(workspace.Addition{Source: d.write("a.wasm", described(t, "echo", "a", "1.0.0", runTool))})
	equal(t, d.read("spanseal.yaml"), starter+"  a:\n    path: a.wasm\n")

	d.write("a.wasm", described(t, "echo", "a", "1.0.1", runTool))
	d.write("spanseal.yaml", d.read("spanseal.yaml")+"    grants: {clock: true}\n")
	lock := d.read("spanseal.lock")
	added := d.add(workspace.Addition{Source: d.write("b.wasm", described(t, "echo", "b", "1.0.0", runTool))})
	mentions(t, added.Unapproved, "/plugins/a/module")
	mentions(t, added.Unapproved, "/plugins/a/grants/clock")
	_, err = d.call("a")
	equal(t, errors.Is(err, host.ErrPin), true)
	_, err = d.Remove(t.Context(), "b")
	must.OK(t, err)
	equal(t, d.read("spanseal.lock"), lock)

	mentions(t, d.add(workspace.Addition{Source: "a", Upgrade: true}).Approved, "/plugins/a/grants/clock")
	d.upToDate()
}

func TestGrantsAreTheOperatorsToPaste(t *testing.T) {
	d := newDesk(t)
	d.write("spanseal.yaml", "presets:\n  careful: {checks: [judge.run]}\n")
	added := d.add(workspace.Addition{Source: d.write("judge.wasm", described(t, "echo", "judge", "1.0.0",
		`"functions": [{"name": "run", "kind": "check"}], "wants": {"http": [{"host": "*.example.com", "methods": ["POST"]}],
		"secrets": [{"name": "token", "host": "api.example.com"}], "folders": [{"mount": "/a: b #c"}], "clock": true}`))})
	mentions(t, added.Warnings, "judge will see the text of documents")
	equal(t, added.Ungranted, added.Wants)
	equal(t, strings.Contains(d.files(), "example.com"), false)

	d.write("spanseal.yaml", d.read("spanseal.yaml")+strings.ReplaceAll(strings.Join(added.Paste, "\n"), "<folder>", t.TempDir())+"\n")
	locked, err := d.host().Lock(t.Context())
	must.OK(t, err)
	equal(t, locked.Warnings, []string{"judge will see the text of documents, and can send it to *.example.com"})
	equal(t, len(d.add(workspace.Addition{Source: "judge", Upgrade: true}).Paste), 0)

	_, err = d.Remove(t.Context(), "judge")
	fails(t, err, `preset "careful" uses`)
	d.refuses(workspace.Addition{Source: d.write("next.wasm", described(t, "echo", "judge", "2.0.0", runTool)), Upgrade: true}, "needs the check judge.run")
}

func TestOnlyAPluginThatSeesTextIsWarnedOf(t *testing.T) {
	for preset, warnings := range map[string]int{
		`{}`:                   0,
		`{tools: [web.fetch]}`: 1,
		`{steps: [{name: a, tool: web.fetch, input: {url: "${spec.description}"}}]}`:                                                                                 0,
		`{steps: [{name: a, tool: web.fetch, input: {url: "${evidence.0.text}"}}]}`:                                                                                  1,
		`{steps: [{name: a, tool: calc.calculate, input: {expression: "${evidence.0.text}"}}, {name: b, tool: web.fetch, input: {url: "${steps.a.output.value}"}}]}`: 1,
	} {
		d := newDesk(t)
		d.write("spanseal.yaml", "plugins:\n  web: {grants: {http: [{host: example.com}]}}\npresets:\n  p: "+preset)
		locked, err := d.host().PreviewLock(t.Context())
		must.OK(t, err)
		equal(t, len(locked.Warnings), warnings)
	}
}

func TestUpgradeShowsWhatChanges(t *testing.T) {
	d := newDesk(t)
	first := described(t, "http", "rates", "1.0.0",
		`"functions": [{"name": "run", "kind": "tool", "input": {"type": "object"}}, {"name": "status", "kind": "tool"}], "wants": {"clock": true}`)
	d.add(workspace.Addition{Source: d.write("rates.wasm", first)})
	other := d.colleague()

	second := described(t, "http", "rates", "2.0.0",
		`"functions": [{"name": "run", "kind": "tool", "input": {"type": "array"}}, {"name": "headers", "kind": "tool"}], "wants": {"http": [{"host": "example.com"}]}`)
	added := d.add(workspace.Addition{Source: d.write("rates.wasm", second), Upgrade: true})
	equal(t, added.Upgrade.From.Version+" "+added.Version, "1.0.0 2.0.0")
	equal(t, added.Upgrade.Functions, workspace.Turnover{Added: []string{"headers"}, Removed: []string{"status"}})
	equal(t, added.Upgrade.Capabilities, workspace.Turnover{Added: []string{"http example.com"}, Removed: []string{"clock"}})
	mentions(t, added.Upgrade.Changes, `/functions/run/input/type expected "object", found "array"`)
	equal(t, strings.Contains(d.files(), "example.com"), false)
	d.upToDate()

	other.write("rates.wasm", second)
	equal(t, other.add(workspace.Addition{Source: "rates", Upgrade: true}).Upgrade.Compared, false)
}

func TestDownloadsArePinnedAndCached(t *testing.T) {
	first, second := described(t, "echo", "rates", "1.0.0", runTool), described(t, "echo", "rates", "2.0.0", runTool)
	for _, kind := range []string{"url", "manifest"} {
		t.Run(kind, func(t *testing.T) {
			d, site := newDesk(t), newDesk(t)
			site.write("rates.wasm", first)
			server := httptest.NewServer(http.FileServer(http.Dir(site.options.ProjectDir)))
			defer server.Close()
			source := server.URL + "/rates.wasm"
			manifest := fmt.Sprintf(`{"wasm": [{"url": %q}], "allowed_hosts": ["*"]}`, source)
			d.refuses(workspace.Addition{Source: strings.Replace(source, "://", "://me:hunter2@", 1)}, "holds a login")
			d.refuses(workspace.Addition{Source: source + "?private_token=hunter2"}, "looks like a credential")
			if kind == "manifest" {
				source = d.write("rates.json", manifest)
			}
			equal(t, len(d.add(workspace.Addition{Source: source}).Wants.HTTP) == 1, kind == "manifest")
			equal(t, d.state("rates"), workspace.Current)

			site.write("rates.wasm", second)
			equal(t, d.state("rates"), workspace.Changed)
			d.upToDate()
			other := d.colleague()
			other.write("rates.json", manifest)
			_, err := other.call("rates")
			equal(t, errors.Is(err, host.ErrPin), true)
			other.add(workspace.Addition{Source: "rates", Upgrade: true})

			server.Close()
			d.runs("rates", first)
			other.runs("rates", second)
			equal(t, d.state("rates"), workspace.Unknown)
			d.damage(first)
			equal(t, d.state("rates"), workspace.Damaged)
			_, err = d.call("rates")
			equal(t, errors.Is(err, host.ErrPin), true)
			fails(t, err, "cache is damaged")
		})
	}
}

func TestDescriptionFromOutside(t *testing.T) {
	d := newDesk(t)
	bare := string(testkit.Module(t, "echo"))
	description := func(version string) string {
		return d.write("echo.json", `{"abi": 1, "name": "parrot", "version": "`+version+`", `+runTool+`}`)
	}
	mentions(t, d.add(workspace.Addition{Source: d.write("echo.wasm", bare)}).Warnings, "echo has no description")
	added := d.add(workspace.Addition{Source: d.path("echo.wasm"), Description: description("1.0.0")})
	equal(t, added.Name+" "+string(added.Module), "parrot "+string(sum(bare)))
	description("1.1.0")
	equal(t, d.state("parrot"), workspace.Changed)
	equal(t, d.add(workspace.Addition{Source: "parrot", Upgrade: true}).Version, "1.1.0")
	d.upToDate()
}

func TestFirstPartyPluginsLoseOnlyTheirSettings(t *testing.T) {
	d := newDesk(t)
	d.write("spanseal.yaml", "plugins:\n  lexical: {limits: {fuel: 1e9}}\n")
	mentions(t, d.add(workspace.Addition{Source: "web"}).Paste, "host: <host>")
	for _, name := range []string{"web", "lexical"} {
		_, err := d.Remove(t.Context(), name)
		must.OK(t, err)
		d.upToDate()
	}
	before := d.files()
	d.add(workspace.Addition{Source: "lexical", Upgrade: true})
	equal(t, d.files(), before)
}

func TestSimultaneousAdditionsAllLand(t *testing.T) {
	d := newDesk(t)
	module := d.write("m.wasm", described(t, "echo", "m", "1.0.0", runTool))
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			if _, err := d.Add(t.Context(), workspace.Addition{Source: module, Name: fmt.Sprint("m", i)}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	equal(t, strings.Count(d.read("spanseal.yaml"), "m.wasm"), 4)
	d.upToDate()
}

func TestOneChangeDoesNotCrowdOutAnother(t *testing.T) {
	d := newDesk(t)
	d.write("m.wasm", string(testkit.Module(t, "echo")))
	lock := func(entry string) *host.Locked {
		text := "plugins:\n"
		for i := range 30 {
			text += fmt.Sprintf("  m%d: %s\n", i, entry)
		}
		d.write("spanseal.yaml", text)
		locked, err := d.host().Lock(t.Context())
		must.OK(t, err)
		return locked
	}
	lock("{path: m.wasm}")
	equal(t, len(lock("{path: m.wasm, grants: {clock: true}}").Changes), 30)
}
