package host_test

import (
	"bytes"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/sandbox"
)

// One is written in Go and one in C, and neither knows of this host.
func TestProgramsFromNPMRunAndReplay(t *testing.T) {
	for name, c := range map[string]struct {
		sandbox.Invocation
		written, start string
	}{
		"esbuild.wasm": {sandbox.Invocation{
			Args: []string{"src/app.ts", "--bundle", "--minify-whitespace", "--format=esm", "--outdir=dist"},
			Files: map[string]sandbox.Content{
				"src/app.ts": []byte(`import {n} from "./lib"; console.log(n)`),
				"src/lib.ts": []byte(`export const n: number = 42`),
			},
		}, "dist/app.js", "var n=42;console.log(n);"},
		"flite.wasm": {sandbox.Invocation{
			Args:  []string{"-f", "say.txt", "-o", "say.wav"},
			Files: map[string]sandbox.Content{"say.txt": []byte("Hello.")},
		}, "say.wav", "RIFF"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			module := testkit.Program(t, name)
			d := desk.New(t, nil)
			runner := must.Get(d.Runner(t.Context(), host.RunOptions{}))
			result := must.Get(runner.Call(t.Context(), host.Call{File: module, Invocation: &c.Invocation}))
			if !result.Call.OK || len(result.Doubts) > 0 {
				t.Fatalf("got %+v and the doubts %v", result.Call.Error, result.Doubts)
			}
			if written := must.Get(host.CompletionOf(result.Call)).Files[c.written]; !bytes.HasPrefix(written, []byte(c.start)) {
				t.Errorf("%s starts with %.80q", c.written, written)
			}
			if verdicts := d.Verdicts(audit.Options{Depth: audit.Replay}, result.RunDir); verdicts[0] != audit.Passed {
				t.Errorf("its replay is %s", verdicts[0])
			}
		})
	}
}
