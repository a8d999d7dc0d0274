package host_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

func TestMain(m *testing.M) { testkit.RunWithCache(m) }

// desk is a host in a project folder of its own.
type desk struct {
	*host.Host
	t   *testing.T
	dir string
}

// newDesk writes files and opens a host among them. A .wasm file's content is
// the name of a test module.
func newDesk(t *testing.T, files map[string]string, inject ...host.Injected) *desk {
	t.Helper()
	d := &desk{t: t, dir: t.TempDir()}
	for name, content := range files {
		if strings.HasSuffix(name, ".wasm") {
			content = string(testkit.Module(t, content))
		}
		d.ok(os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
		d.ok(os.WriteFile(d.path(name), []byte(content), 0o600))
	}
	var err error
	d.Host, err = host.Open(host.Options{ArtifactsDir: d.path("artifacts"), ProjectDir: d.dir, Inject: inject})
	d.ok(err)
	t.Cleanup(func() { d.ok(d.Close()) })
	return d
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d *desk) ok(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) runner(options host.RunOptions) *host.Runner {
	d.t.Helper()
	runner, err := d.Runner(d.t.Context(), options)
	d.ok(err)
	return runner
}

// run makes a run, which must then pass both replays.
func (d *desk) run(question string, constraints map[string]any, options host.RunOptions) *host.Result {
	d.t.Helper()
	spec, err := record.NewSpec(question, constraints)
	d.ok(err)
	return d.replayed(d.runner(options).Run(d.t.Context(), spec))
}

func (d *desk) replayed(result *host.Result, err error) *host.Result {
	d.t.Helper()
	d.ok(err)
	for _, depth := range []host.Depth{host.ReplayFrozen, host.Replay} {
		audits, err := d.Audit(d.t.Context(), []string{result.RunDir}, host.AuditOptions{Depth: depth})
		d.ok(err)
		if audit := audits[0]; audit.Verdict != host.Passed {
			d.t.Fatalf("%s: %s %q %+v", depth, audit.Verdict, audit.Reasons, audit.Divergence)
		}
	}
	return result
}

// texts returns documents with the ids a, b, c and so on.
func texts(texts ...string) []host.Document {
	documents := make([]host.Document, len(texts))
	for i, text := range texts {
		documents[i] = host.Document{ID: string(rune('a' + i)), Text: text, Source: "test"}
	}
	return documents
}

// goPlugin returns a plugin whose one function is called run.
func goPlugin[In, Out any](name string, kind abi.Kind, function func(In) Out) host.Injected {
	return host.Injected{
		Description: abi.Description{Name: name, Version: "1", Functions: []abi.Function{{Name: "run", Kind: kind}}},
		Handlers:    map[string]host.Handler{"run": host.Typed(func(_ context.Context, in In) (Out, error) { return function(in), nil })},
	}
}

func hasFinding(result *host.Result, code string) bool {
	return slices.ContainsFunc(result.Findings, func(f record.Finding) bool { return f.Code == code })
}

func wantRun(t *testing.T, result *host.Result, outcome record.Outcome, codes ...string) {
	t.Helper()
	missing := slices.ContainsFunc(codes, func(code string) bool { return !hasFinding(result, code) })
	if result.Outcome != outcome || missing {
		t.Fatalf("got %s with %+v; want %s with %q", result.Outcome, result.Findings, outcome, codes)
	}
}
