// Package desk gives a test a real host in a project folder of its own.
package desk

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

// Desk is a host, and the test that fails if it does.
type Desk struct {
	*host.Host
	T   *testing.T
	Dir string
}

// New writes files and opens a host among them. A .wasm file's content is
// the name of a test module.
func New(t *testing.T, files map[string]string, inject ...host.Injected) *Desk {
	t.Helper()
	d := &Desk{T: t, Dir: t.TempDir()}
	for name, content := range files {
		if strings.HasSuffix(name, ".wasm") {
			content = string(testkit.Module(t, content))
		}
		d.OK(os.MkdirAll(filepath.Dir(d.Path(name)), 0o700))
		d.OK(os.WriteFile(d.Path(name), []byte(content), 0o600))
	}
	var err error
	d.Host, err = host.Open(host.Options{ArtifactsDir: d.Path("artifacts"), ProjectDir: d.Dir, Inject: inject})
	d.OK(err)
	t.Cleanup(func() { d.OK(d.Close()) })
	return d
}

// Path returns that of a file in the project.
func (d *Desk) Path(name string) string { return filepath.Join(d.Dir, name) }

// OK ends the test on an error.
func (d *Desk) OK(err error) {
	d.T.Helper()
	if err != nil {
		d.T.Fatal(err)
	}
}

// NewRunner returns one for options that must be valid.
func (d *Desk) NewRunner(options host.RunOptions) *host.Runner {
	d.T.Helper()
	runner, err := d.Runner(d.T.Context(), options)
	d.OK(err)
	return runner
}

// Run makes a run, which must then pass both replays.
func (d *Desk) Run(question string, constraints map[string]any, options host.RunOptions) *host.Result {
	d.T.Helper()
	spec, err := record.NewSpec(question, constraints)
	d.OK(err)
	return d.Replayed(d.NewRunner(options).Run(d.T.Context(), spec))
}

// Replayed returns a run that has passed both replays.
func (d *Desk) Replayed(result *host.Result, err error) *host.Result {
	d.T.Helper()
	d.OK(err)
	for _, depth := range []audit.Depth{audit.ReplayFrozen, audit.Replay} {
		audits, err := audit.Runs(d.T.Context(), d.Host, []string{result.RunDir}, audit.Options{Depth: depth})
		d.OK(err)
		if checked := audits[0]; checked.Verdict != audit.Passed {
			d.T.Fatalf("%s: %s %q %+v", depth, checked.Verdict, checked.Reasons, checked.Divergence)
		}
	}
	return result
}

// Texts returns documents with the ids a, b, c and so on.
func Texts(texts ...string) []host.Document {
	documents := make([]host.Document, len(texts))
	for i, text := range texts {
		documents[i] = host.Document{ID: string(rune('a' + i)), Text: text, Source: "test"}
	}
	return documents
}

// GoPlugin returns a plugin whose one function is called run.
func GoPlugin[In, Out any](name string, kind abi.Kind, function func(In) Out) host.Injected {
	return host.Injected{
		Description: abi.Description{Name: name, Version: "1", Functions: []abi.Function{{Name: "run", Kind: kind}}},
		Handlers:    map[string]host.Handler{"run": host.Typed(func(_ context.Context, in In) (Out, error) { return function(in), nil })},
	}
}

// HasFinding reports whether a run has one with this code.
func HasFinding(result *host.Result, code string) bool {
	return slices.ContainsFunc(result.Findings, func(f record.Finding) bool { return f.Code == code })
}

// WantRun ends the test unless a run has this outcome and these findings.
func WantRun(t *testing.T, result *host.Result, outcome record.Outcome, codes ...string) {
	t.Helper()
	missing := slices.ContainsFunc(codes, func(code string) bool { return !HasFinding(result, code) })
	if result.Outcome != outcome || missing {
		t.Fatalf("got %s with %+v; want %s with %q", result.Outcome, result.Findings, outcome, codes)
	}
}

// ContentOf returns a file's text.
func ContentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Put writes a file of the project.
func (d *Desk) Put(name, content string) {
	d.T.Helper()
	d.OK(os.WriteFile(d.Path(name), []byte(content), 0o600))
}

// Reopen stands for a new process, which reads the project again and holds no blob.
func (d *Desk) Reopen() {
	d.T.Helper()
	d.OK(d.Close())
	var err error
	d.Host, err = host.Open(host.Options{ArtifactsDir: d.Path("artifacts"), ProjectDir: d.Dir, CacheDir: d.Path("cache")})
	d.OK(err)
}

// Verdicts audits runs.
func (d *Desk) Verdicts(options audit.Options, names ...string) (verdicts []audit.Verdict) {
	d.T.Helper()
	audits, err := audit.Runs(d.T.Context(), d.Host, names, options)
	d.OK(err)
	for _, checked := range audits {
		verdicts = append(verdicts, checked.Verdict)
	}
	return verdicts
}
