package host_test

import (
	"path"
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

func TestAnExclusionHoldsAroundAndWithinItsFolder(t *testing.T) {
	files := map[string]string{"spanseal.yaml": `corpora: {docs: {path: "all/hr [1]", exclude: ["archive/**", secret.md, "{pay/*/old,none}/", "**/tmp/*.md"]}}`}
	for _, name := range []string{"now.md", "archive/a.md", "pay/now.md", "pay/secret.md", "pay/2020/old/b.md", "pay/tmp/c.md", "../secret.md"} {
		files[path.Join("all/hr [1]", name)] = "Invoices are kept as " + name + " says."
	}
	d := desk.New(t, files)
	for corpus, want := range map[string]int{"all": 3, "all/hr [1]": 2, "all/hr [1]/pay": 1, "all/hr [1]/pay/tmp/..": 1, "all/hr [1]/archive": 1} {
		if got := d.Run("How long are invoices kept?", nil, host.RunOptions{Corpus: d.Path(corpus)}).Summary.Documents; got != want {
			t.Errorf("%s has %d documents, want %d", corpus, got, want)
		}
	}
}
