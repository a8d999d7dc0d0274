package host_test

import (
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

func TestAnExcludedFileIsNeverRetrievedHoweverItsFolderIsNamed(t *testing.T) {
	d := desk.New(t, map[string]string{
		"spanseal.yaml":       `corpora: {docs: {path: docs, include: ["*.md"], exclude: ["archive/**"]}}`,
		"docs/now.md":         "Invoices are kept for seven years.",
		"docs/note.txt":       "Invoices are kept in the cellar.",
		"docs/archive/old.md": "Invoices are kept for two years.",
	})
	// Each order, since whichever comes first fills the runner's cache.
	for _, paths := range [][]string{{"docs", ""}, {"", "./docs/"}} {
		runner := d.NewRunner(host.RunOptions{SpecDir: d.Dir})
		for _, path := range paths {
			constraints, want := map[string]any{}, 1
			if path != "" {
				constraints["corpus_path"], want = path, 2
			}
			spec, err := record.NewSpec("How long are invoices kept?", constraints)
			d.OK(err)
			result, err := runner.Run(t.Context(), spec)
			d.OK(err)
			if result.Summary.Documents != want {
				t.Errorf("corpus_path %q of %q read %d documents, want %d", path, paths, result.Summary.Documents, want)
			}
		}
	}
}
