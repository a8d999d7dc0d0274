package host_test

import (
	"bytes"
	"io/fs"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

func TestEveryFileOfARunHasItsSchema(t *testing.T) {
	d := desk.New(t, map[string]string{"docs/a.md": "# Records\n\n" + sevenText, "docs/b.bin": "\x00", "http.wasm": "http"},
		proposing(says(abi.Derived, "Invoices are kept seven years.", "a.md"), says(abi.Observed, "x", "a.md: x")))
	denied := host.Call{File: d.Path("http.wasm"), Function: "run", Input: []byte(`{"url":"http://127.0.0.1:1/"}`)}
	for _, result := range []*host.Result{
		d.Run(retention, map[string]any{"chunk_chars": 300}, host.RunOptions{Corpus: d.Path("docs")}),
		d.Run(retention, nil, host.RunOptions{Corpus: d.Path("docs"), Reasoner: "model.run"}),
		d.Run(retention, nil, host.RunOptions{Corpus: d.Path("docs"), Budget: host.Budget{Fuel: 1}}),
		d.Replayed(d.NewRunner(host.RunOptions{}).Call(t.Context(), denied)),
	} {
		review, err := d.Review(t.Context(), result.RunID)
		d.OK(err)
		defer review.Close()
		files := map[string]string{
			record.SpecFile: "spec", record.PlanFile: "run/plan", record.TraceFile: "run/trace",
			record.VerifyFile: "run/verify", record.MetaFile: "run/meta", record.ManifestFile: "run/manifest",
		}
		if len(review.Run.Texts) > 0 {
			files[record.TextsFile] = "run/evidence"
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
			d.OK(err)
			for line := range bytes.Lines(text) {
				if err := schema.Builtin(name).Validate(line); err != nil {
					t.Errorf("%s: %v in %s", path, err, line)
				}
			}
		}
	}
}
