package mcp_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/mcp"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/workspace"
)

// outside is a project whose plugin files is an MCP server.
type outside struct {
	t   *testing.T
	dir string
}

func peerCommand() string { return fmt.Sprintf("command: [%q, peer]", must.Get(os.Executable())) }

func newOutside(t *testing.T, settings string) outside {
	p := outside{t, t.TempDir()}
	p.set(settings)
	p.write("description", "Read a file.")
	return p
}

func (p outside) set(settings string) {
	p.write("spanseal.yaml", "presets: {agent: {}}\nplugins:\n  files:\n    mcp: {"+settings+"}\n")
}

func (p outside) write(name, text string) {
	must.OK(p.t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

func (p outside) starts() int {
	text, _ := os.ReadFile(filepath.Join(p.dir, "starts"))
	return len(text)
}

func (p outside) options() host.Options {
	return host.Options{ArtifactsDir: filepath.Join(p.dir, "artifacts"), ProjectDir: p.dir}
}

func (p outside) open() *host.Host {
	h, err := host.Open(p.options())
	must.OK(p.t, err)
	p.t.Cleanup(func() { must.OK(p.t, h.Close()) })
	return h
}

func (p outside) lock() *host.Locked {
	locked, err := p.open().Lock(p.t.Context())
	must.OK(p.t, err)
	return locked
}

// serve locks the project, and connects an agent to it.
func (p outside) serve() (*service, agent) {
	p.lock()
	s := serveHost(p.t, p.open(), mcp.Options{})
	return s, s.agent()
}

func (a agent) readsLease() {
	a.t.Helper()
	if text := textOf(a.call("files_read", `{}`)); !strings.HasPrefix(text, lease+"\nevidence_id: ") {
		a.t.Fatalf("read gave %q", text)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error()+" "+host.Hint(err), part) {
		t.Errorf("got %v; want an error with %q", err, part)
	}
}

func TestAnOutsideResultIsCitedAndReplaysAlone(t *testing.T) {
	p := newOutside(t, peerCommand())
	s, a := p.serve()
	if got := a.toolsByTitle()["files.read"].Description; got != "Read a file." || p.starts() != 1 {
		t.Errorf("the agent is offered %q, after %d starts", got, p.starts())
	}
	a.readsLease()
	const quote = `The "Rent" is due monthly.`
	if got := a.claim("observed", quote, "files_read", quote); got.Status != record.Validated {
		t.Errorf("the quote gave %+v", got)
	}
	if text := textOf(a.call("files_count", `{}`)); !strings.HasPrefix(text, `{"n":3}`) {
		t.Errorf("a structured result gave %q", text)
	}
	a.refused("files_read", `{"path": 1}`, "invalid_input", "/path")
	a.refused("files_miscount", `{}`, "output schema", "/n")
	a.refused("files_refuse", `{}`, "no such file")
	a.call("finish", `{}`)

	result := s.nextRun(record.Answered)
	if !slices.ContainsFunc(result.Doubts, func(doubt host.Doubt) bool { return doubt.Code == "outside_sandbox" }) {
		t.Errorf("the doubts are %v", result.Doubts)
	}
	auditor := outside{t, t.TempDir()}.open()
	audits, err := audit.Runs(t.Context(), auditor, []string{result.RunDir}, audit.Options{Depth: audit.Replay, Pins: []string{p.lock().Path}})
	must.OK(t, err)
	if audits[0].Verdict != audit.Passed || p.starts() != 3 {
		t.Errorf("the run is %s %q, after %d starts; want one for the run and one for each lock", audits[0].Verdict, audits[0].Reasons, p.starts())
	}
}

func TestOnlyALockedCommandIsStarted(t *testing.T) {
	p := newOutside(t, peerCommand())
	startsNothing := func() {
		t.Helper()
		before, h := p.starts(), p.open()
		_, served := mcp.New(t.Context(), h, mcp.Options{})
		_, called := must.Get(h.Runner(t.Context(), host.RunOptions{})).Call(t.Context(), host.Call{Plugin: "files", Function: "read", Input: []byte("{}")})
		_, previewed := h.PreviewLock(t.Context())
		if !errors.Is(served, host.ErrPin) || !errors.Is(called, host.ErrPin) || !errors.Is(previewed, host.ErrPin) {
			t.Errorf("got %v, %v and %v", served, called, previewed)
		}
		w := must.Get(workspace.Open(p.options()))
		defer w.Close()
		if checked := must.Get(w.Check(t.Context())); !slices.ContainsFunc(checked, func(c workspace.Checked) bool { return c.Name == "files" && c.State == workspace.Unpinned }) {
			t.Errorf("check gave %+v", checked)
		}
		_, _ = w.Add(t.Context(), workspace.Addition{Source: "calc"}) // it makes a first lock, where it may
		if p.starts() != before {
			t.Error("the command was started")
		}
	}
	startsNothing()
	if warnings := p.lock().Warnings; len(warnings) != 1 || !strings.HasSuffix(warnings[0], " peer") {
		t.Errorf("the operator is told %q", warnings)
	}
	original := p
	p = outside{t, t.TempDir()}
	must.OK(t, os.CopyFS(p.dir, os.DirFS(original.dir)))
	relative := must.Get(filepath.Rel(must.Get(os.Getwd()), p.dir))
	for _, trusted := range []string{"", relative, original.dir} {
		t.Setenv("SPANSEAL_TRUST", trusted)
		startsNothing() // the lock came with the project
	}
	t.Setenv("SPANSEAL_TRUST", p.dir)
	serveHost(t, p.open(), mcp.Options{}).agent().readsLease()

	p.set(peerCommand() + ", env: {NODE_OPTIONS: other}")
	startsNothing()
}

func TestAChangedToolIsNoticed(t *testing.T) {
	p := newOutside(t, peerCommand())
	_, a := p.serve()
	p.write("description", "Read a file, or two.")
	a.refused("files_read", `{}`, `"read" has another description`, "spanseal lock")
	changes := must.Get(p.open().PreviewLock(t.Context())).Changes
	if len(changes) != 1 || changes[0].Pointer != "/servers/files/tools/read/description" || !strings.Contains(changes[0].Got, "or two") {
		t.Errorf("the changes are %+v", changes)
	}
	p.write("description", "Read a file.")
	a.readsLease()

	a.call("files_reword", `{}`)
	for deadline := time.Now().Add(30 * time.Second); !a.call("files_read", `{}`).IsError; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a change that the server announced was not noticed")
		}
	}
}

func TestOnlySomeTools(t *testing.T) {
	p := newOutside(t, peerCommand()+", only: [read]")
	_, a := p.serve()
	if tools := a.toolsByTitle(); tools["files.read"] == nil || tools["files.crash"] != nil {
		t.Errorf("the agent is offered %v", tools)
	}
	p.set(peerCommand() + ", only: [raed]")
	_, err := p.open().Lock(t.Context())
	wantError(t, err, `no tool "raed"`)
}

// peerOverHTTP returns the URL of a peer, and a way to make it forget its sessions.
func peerOverHTTP(t *testing.T, stateless bool) (url string, restart func()) {
	var handler atomic.Pointer[sdk.StreamableHTTPHandler]
	restart = func() {
		server := peer("Read a file.")
		options := &sdk.StreamableHTTPOptions{Stateless: stateless, JSONResponse: stateless, PropagateRequestCancellation: true}
		handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options))
	}
	restart()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.Load().ServeHTTP(w, r) }))
	t.Cleanup(site.Close)
	return site.URL, restart
}

func TestAServerThatFailsIsRecordedAndWorksAgain(t *testing.T) {
	url, _ := peerOverHTTP(t, true)
	for _, test := range []struct{ name, settings, tool, want string }{
		{"command hangs", peerCommand() + ", timeout: 2s", "hang", "no answer within 2s"},
		{"command crashes", peerCommand(), "crash", "exit status 3"},
		{"command floods", peerCommand(), "flood", "more than 16 MiB"},
		{"command floods its log", peerCommand(), "babble", "more than 16 MiB"},
		{"URL hangs", "timeout: 2s, url: " + url, "hang", "no answer within 2s"},
		{"URL floods", "url: " + url, "flood", "more than 16 MiB"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s, a := newOutside(t, test.settings).serve()
			a.refused("files_"+test.tool, `{}`, "plugin_error", test.want)
			a.readsLease()
			a.claim("observed", "Pets are not allowed.", "files_read", "Pets are not allowed.")
			a.call("finish", `{}`)
			findings := s.nextRun(record.Answered).Findings
			if !slices.ContainsFunc(findings, func(finding record.Finding) bool { return strings.Contains(finding.Message, test.want) }) {
				t.Errorf("the run has %+v", findings)
			}
		})
	}
}

func TestAServerThatForgetsItsSessionLosesNoCall(t *testing.T) {
	url, restart := peerOverHTTP(t, false)
	_, a := newOutside(t, "url: "+url).serve()
	a.readsLease()
	restart()
	a.readsLease()
}

func TestARedirectIsNotFollowedToAnotherServer(t *testing.T) {
	url, _ := peerOverHTTP(t, true)
	front := httptest.NewServer(http.RedirectHandler(url, http.StatusTemporaryRedirect))
	defer front.Close()
	_, err := newOutside(t, "url: "+front.URL).open().Lock(t.Context())
	wantError(t, err, "not in the lock")
}

func TestAServerGetsOnlyItsOwnSecretsAndNoneIsStored(t *testing.T) {
	secret := rand.Text()
	t.Setenv("SPANSEAL_SECRET_OWN", secret)
	t.Setenv("SPANSEAL_SECRET_OTHER", "of another plugin")
	url, _ := peerOverHTTP(t, false)
	for settings, want := range map[string]string{
		peerCommand() + `, env: {API_KEY: "{{secret:own}}", PORT: 80}`:   "API_KEY=[secret:own]\nPATH=" + os.Getenv("PATH") + "\nPORT=80",
		`headers: {Authorization: "Bearer {{secret:own}}"}, url: ` + url: "Bearer [secret:own]",
	} {
		p := newOutside(t, settings)
		s, a := p.serve()
		if got := textOf(a.call("files_given", `{}`)); !strings.HasPrefix(got, want+"\nevidence_id") && runtime.GOOS != "windows" {
			t.Errorf("the server was given %q", got)
		}
		if !strings.Contains(settings, url) {
			a.refused("files_crash", `{}`, "out of order [secret:own]")
		}
		a.call("finish", `{}`)
		<-s.sealed
		must.OK(t, filepath.WalkDir(p.dir, func(path string, _ fs.DirEntry, err error) error {
			if text, _ := os.ReadFile(path); strings.Contains(string(text), secret) {
				t.Errorf("%s has the secret", path)
			}
			return err
		}))
	}
}

func TestMistakesInAServersEntry(t *testing.T) {
	for settings, want := range map[string]string{
		``:                                       "either a command or a url",
		`command: [a], url: "https://a.invalid"`: "either a command or a url",
		`command: npx -y server`:                 "command: [PROGRAM, ARGUMENT]",
		`command: [a], args: [b]`:                "args",
		`command: [a], timeout: 5`:               "90s",
		`command: [a], headers: {A: b}`:          "headers go with a url",
		`command: [a], env: {GITHUB_TOKEN: b}`:   "spanseal.yaml:4: plugins.files.mcp.env.GITHUB_TOKEN: it looks like a credential",
		`command: [a, --api-key, b]`:             "command.2: it looks like a credential",
		`command: [a, "postgres://me:b@db/x"]`:   "command.1: it looks like a credential",
		`url: "https://a.invalid/?token=b"`:      "send a secret in a header",
		`url: "http://a.invalid", headers: {Authorization: "{{secret:a}}"}`: "use https",
		"command: [a]}\n    grants: {clock: true":                           "keep only mcp",
	} {
		_, err := host.Open(newOutside(t, settings).options())
		wantError(t, err, want)
	}
	for settings, want := range map[string]string{
		`command: ["no-such-program -y"]`:                   "each argument as an item",
		peerCommand() + `, env: {KEY: "{{secret:absent}}"}`: "set SPANSEAL_SECRET_ABSENT",
	} {
		_, err := newOutside(t, settings).open().Lock(t.Context())
		wantError(t, err, want)
	}
}
