package manual_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestTheReadmeListsEveryPage(t *testing.T) {
	_, table, _ := strings.Cut(read(t, "README.md"), "\n## Pages\n")
	for _, page := range docs(t) {
		if !strings.Contains(table, "]("+page+")") {
			t.Errorf("the README's table lacks %s", page)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	links, headings := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	unlinkable := regexp.MustCompile(`[^\w -]`)
	err := filepath.WalkDir(root, func(page string, _ fs.DirEntry, err error) error {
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
	must.OK(t, err)
}
