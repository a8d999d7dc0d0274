package host_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
)

// TestGuides does what the README and the operator's and auditor's guides say,
// in a folder that holds only documents.
func TestGuides(t *testing.T) {
	d, bin := desk.New(t, nil), t.TempDir()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", bin, "../cmd/spanseal").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, folder := range []string{"examples/handbook", "policies"} {
		d.OK(os.CopyFS(d.Path(folder), os.DirFS("../examples/handbook")))
	}
	page := func(path, until string) string {
		text, err := os.ReadFile(path)
		d.OK(err)
		before, _, _ := strings.Cut(string(text), until)
		return before
	}
	installed := strings.NewReplacer("go run ./cmd/spanseal", "spanseal", "\ngo install ", "\n# ", "\ngo test ", "\n# ")
	for _, markdown := range []string{
		installed.Replace(page("../README.md", "\n## ")),
		testkit.Section(t, "../docs/operating.md", "## From a folder to answers"),
		testkit.Section(t, "../docs/auditing.md", "## Handing runs over"),
		page("../docs/auditing.md", "\n## "),
	} {
		testkit.Follow(t, markdown, d.Dir, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	links, headings := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	unlinkable := regexp.MustCompile(`[^\w -]`)
	err := filepath.WalkDir("..", func(page string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(page) != ".md" || strings.Contains(page, "templates") || strings.Contains(page, "node_modules") {
			return err
		}
		text, err := os.ReadFile(page)
		for _, link := range links.FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			linked, _ := os.ReadFile(target)
			anchored := slices.ContainsFunc(headings.FindAllStringSubmatch(string(linked), -1), func(heading []string) bool {
				return strings.ReplaceAll(unlinkable.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == link[2]
			})
			if _, err := os.Stat(target); err != nil || (link[2] != "" && !anchored) {
				t.Errorf("%s links to %s", page, link[0])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
