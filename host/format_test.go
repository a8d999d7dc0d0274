package host_test

import (
	"bytes"
	"io/fs"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/record"
)

func TestEveryFileOfARunHasItsSchema(t *testing.T) {
	d := newDesk(t, map[string]string{"docs/a.md": "# Records\n\n" + sevenText, "docs/b.bin": "\x00", "http.wasm": "http"},
		proposing(says(abi.Derived, "Invoices are kept seven years.", "a.md"), says(abi.Observed, "x", "a.md: x")))
	denied := host.Call{File: d.path("http.wasm"), Function: "run", Input: []byte(`{"url":"http://127.0.0.1:1/"}`)}
	for _, result := range []*host.Result{
		d.run(retention, map[string]any{"chunk_chars": 300}, host.RunOptions{Corpus: d.path("docs")}),
		d.run(retention, nil, host.RunOptions{Corpus: d.path("docs"), Reasoner: "model.run"}),
		d.run(retention, nil, host.RunOptions{Corpus: d.path("docs"), Budget: host.Budget{Fuel: 1}}),
		d.replayed(d.runner(host.RunOptions{}).Call(t.Context(), denied)),
	} {
		review, err := d.Review(t.Context(), result.RunID)
		d.ok(err)
		defer review.Close()
		files := map[string]string{
			record.SpecFile: "spec", record.PlanFile: "run/plan", record.TraceFile: "run/trace",
			record.VerifyFile: "run/verify", record.MetaFile: "run/meta", record.ManifestFile: "run/manifest",
		}
		if corpus := review.Run.Meta.Descriptor.Corpus; corpus != "" {
			files[record.BlobPath(corpus)] = "run/corpus"
		}
		for _, event := range review.Run.Trace.Events {
			if event.Index != nil {
				files[record.BlobPath(event.Index.Provenance)] = "run/index"
			}
		}
		for path, name := range files {
			text, err := fs.ReadFile(review.Files, path)
			d.ok(err)
			for line := range bytes.Lines(text) {
				if err := schema.Builtin(name).Validate(line); err != nil {
					t.Errorf("%s: %v in %s", path, err, line)
				}
			}
		}
	}
}
