package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/record"
)

// office is a user's folder, with the small clerk module in it and a cache of
// its own.
type office struct {
	t   testing.TB
	dir string
}

func newOffice(t testing.TB, files map[string]string) *office {
	o := &office{t, t.TempDir()}
	clerk, err := os.ReadFile("../../host/testdata/clerk/clerk.wasm")
	o.ok(err)
	o.write("clerk.wasm", string(clerk))
	for name, content := range files {
		o.write(name, content)
	}
	return o
}

func (o *office) ok(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

func (o *office) write(name, content string) {
	o.t.Helper()
	path := filepath.Join(o.dir, name)
	o.ok(os.MkdirAll(filepath.Dir(path), 0o700))
	o.ok(os.WriteFile(path, []byte(content), 0o600))
}

func (o *office) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(o.t.Context(), program, args...)
	command.Dir, command.Env = o.dir, append(os.Environ(), "SPANSEAL_CACHE="+filepath.Join(o.dir, "cache"))
	return command
}

// spanseal returns all that a command prints, which must end with that status.
func (o *office) spanseal(status int, args ...string) string {
	o.t.Helper()
	command := o.command("spanseal", args...)
	out, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		o.ok(err)
	}
	if got := command.ProcessState.ExitCode(); got != status {
		o.t.Fatalf("%q: exit status %d, want %d\n%.3000s", args, got, status, out)
	}
	return string(out)
}

// runIDs returns those in the whole lines of a command's JSON output.
func runIDs(out string) (ids []string) {
	for line := range strings.Lines(out) {
		var result struct {
			RunID string `json:"run_id"`
		}
		if json.Unmarshal([]byte(line), &result) == nil && result.RunID != "" {
			ids = append(ids, result.RunID)
		}
	}
	return ids
}

func (o *office) wantAll(out string, parts ...string) {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(out, part) {
			o.t.Errorf("no %q in:\n%.3000s", part, out)
		}
	}
}

// forgeOutput copies the run of one call to "forged", with another output and
// every digest made anew.
func (o *office) forgeOutput(id, output string) {
	o.t.Helper()
	genuine := os.DirFS(filepath.Join(o.dir, "artifacts", "runs", id))
	o.ok(os.CopyFS(filepath.Join(o.dir, "forged"), genuine))
	run, err := record.ReadRun(genuine)
	o.ok(err)
	for call := range run.Trace.Calls() {
		call.Output = record.Blobs{}.Payload([]byte(output))
	}
	forged := record.NewRun(run.Spec, run.Plan, run.Trace, run.Texts, run.Meta)
	forged.Verification = run.Verification
	manifest := record.Manifest{Format: record.Format, Files: map[string]record.Digest{}}
	for _, digest := range run.Blobs() {
		manifest.Files[record.BlobPath(digest)] = digest
	}
	files, err := forged.Files()
	o.ok(err)
	for name, data := range files {
		manifest.Files[name] = record.Sum(data)
		o.write("forged/"+name, string(data))
	}
	text, err := record.Marshal(manifest)
	o.ok(err)
	o.write("forged/"+record.ManifestFile, string(text)+"\n")
}

func TestAReplayThatDiffersShowsWhere(t *testing.T) {
	o := newOffice(t, nil)
	o.forgeOutput(runIDs(o.spanseal(0, "call", "clerk.wasm", "shout", "--input", "hello", "--json"))[0], "gone")
	o.spanseal(0, "replay", "--frozen", "forged")
	o.wantAll(o.spanseal(2, "replay", "forged"), "(the call of clerk.shout) differs", "/call/output/text\n      recorded \"gone\"\n      replayed \"done\"")
}

func TestANewCheckIsAppliedToAnOldRunWithoutChangingIt(t *testing.T) {
	o := newOffice(t, map[string]string{"docs/talk.txt": "Rumour says that receipts are kept for ever.", "docs/rule.txt": "Badges are renewed every spring."})
	rumour := runIDs(o.spanseal(0, "ask", "How long are receipts kept?", "--corpus", "docs", "--json"))[0]
	rule := runIDs(o.spanseal(0, "ask", "When are badges renewed?", "--corpus", "docs", "--json"))[0]
	o.spanseal(0, "export", rumour, "-o", "run.zip", "--without-corpus")
	for _, run := range []string{rumour, "run.zip"} {
		o.wantAll(o.spanseal(0, "verify", run, "--check", "clerk.wasm"), "clerk.check rejected the claim: hearsay")
		o.spanseal(2, "verify", run, "--check", "clerk.wasm", "--fail-on-verify")
	}
	o.wantAll(o.spanseal(0, "verify", rule, "--check", "clerk.wasm", "--check", "lexical", "--fail-on-verify", "--json"),
		`{"id":"clerk.check","status":"passed"}`, `{"id":"lexical.ground","status":"passed"}`)
	o.wantAll(o.spanseal(0, "verify", "artifacts", "--fail-on-verify"), "2 runs: 2 passed")
	o.wantAll(o.spanseal(1, "verify", rule, "--check", "calc"), `no function of the kind "check"`)
}

func TestTerminalEscapesStayText(t *testing.T) {
	const escapes = "\x1b[2J\x1b]0;title\a\u009b31m\u202e\b"
	name := "a" + escapes + ".md"
	if filepath.Separator != '/' {
		name = "a\u009b\u202e.md" // Windows allows no control character of ASCII
	}
	question, document := "How long are invoices "+escapes+" kept?", "# On "+escapes+"\n\nInvoices "+escapes+" are kept for seven years."
	spec, err := json.Marshal(map[string]any{"description": question, "constraints": map[string]int{escapes: 1}, "expected": map[string]string{"contains": escapes + "x"}})
	o := newOffice(t, map[string]string{"docs/" + name: document, "docs/" + name + ".bin": "", "spec.json": string(spec) + "\n"})
	o.ok(err)
	first := runIDs(o.spanseal(0, "ask", question, "--corpus", "docs", "--json"))[0]
	o.write("docs/"+name, strings.Replace(document, "seven", "ten", 1))
	second := runIDs(o.spanseal(0, "run", "--spec", "spec.json", "--corpus", "docs", "--json"))[0]
	call := runIDs(o.spanseal(0, "call", "clerk.wasm", "shout", "--input", escapes, "--json"))[0]
	o.forgeOutput(call, escapes)
	o.ok(os.CopyFS(filepath.Join(o.dir, "littered"), os.DirFS(filepath.Join(o.dir, "forged"))))
	o.write("littered/"+name, "")

	for _, command := range []struct {
		status int
		args   []string
	}{
		{0, []string{"ask", question, "--corpus", "docs"}},
		{0, []string{"search", question, "--corpus", "docs"}},
		{0, []string{"plan", "--spec", "spec.json", "--corpus", "docs"}},
		{0, []string{"batch", "spec.json", "--corpus", "docs"}},
		{0, []string{"call", "clerk.wasm", "shout", "--input", escapes}},
		{0, []string{"show", second}},
		{0, []string{"show", "forged"}},
		{0, []string{"verify", second}},
		{2, []string{"verify", "littered"}},
		{2, []string{"replay", "forged"}},
		{0, []string{"runs"}},
		{0, []string{"diff", first, second}},
		{0, []string{"diff", call, "forged"}},
		{0, []string{"keygen", name}},
		{2, []string{"sign", "littered", "--key", name + ".key"}},
		{2, []string{"export", "littered", "-o", "runs.zip", "--with-corpus"}},
		{1, []string{"runs", "remove", "--document", name + "x"}},
		{1, []string{"show", name}},
	} {
		for _, format := range []string{"--json=false", "--json"} {
			out := o.spanseal(command.status, append(command.args, format)...)
			if at := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && dangerous(r) }); at >= 0 || !strings.Contains(out, `\u202e`) {
				t.Errorf("%q %s has an escape at byte %d, or shows none as text: %q", command.args, format, at, out)
			}
			if command.args[0] == "keygen" {
				break // a second would be refused
			}
		}
	}
}
