package folder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spanseal/spanseal/host/internal/hint"
)

func tree(t testing.TB, names ...string) {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
}

func TestAGlobThatStartsWithTheCorpusIsRefused(t *testing.T) {
	tree(t, "hr/docs/drafts/a.md", "hr/docs/b.md", "twice/twice/drafts/a.md")
	whole, err := filepath.Abs("hr/docs/drafts")
	if err != nil {
		t.Fatal(err)
	}
	for _, glob := range []string{"hr/docs/drafts", "./hr/docs/drafts/", "docs/drafts", "../docs/drafts", filepath.ToSlash(whole)} {
		if _, err := List("hr/docs", nil, []string{glob}, nil); !strings.HasSuffix(hint.Of(err), `"/drafts"`) {
			t.Errorf("%s: %v", glob, err)
		}
	}
	if found, err := List("hr/docs", nil, []string{"/drafts", "docs", "absent/drafts"}, nil); err != nil || len(found.Files) != 1 {
		t.Errorf("got %v, %v", found, err)
	}
	if found, err := List("twice", nil, []string{"twice/drafts"}, nil); err != nil || len(found.Files) != 0 {
		t.Errorf("a folder of the corpus's own name: got %v, %v", found, err)
	}
}

func TestRunsOfAnotherArtifactsFolderAreNoDocuments(t *testing.T) {
	tree(t, "run_v1_notes/a.md", "monday/runs/run_v1_"+strings.Repeat("0f", 32)+"/evidence/passage.txt")
	if found, err := List(".", nil, nil, nil); err != nil || len(found.Files) != 1 || found.Files[0].Name != "run_v1_notes/a.md" {
		t.Errorf("got %v, %v", found, err)
	}
}

func BenchmarkGlobsInADeepFolder(b *testing.B) {
	tree(b, strings.Repeat("d/", 300)+"a.md")
	for b.Loop() {
		if found, err := List(".", []string{"*.md"}, []string{"drafts", "*.pdf"}, nil); err != nil || len(found.Files) != 1 {
			b.Fatal(found, err)
		}
	}
}
