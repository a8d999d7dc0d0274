package plugin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func TestAPassingFaultIsNotRemembered(t *testing.T) {
	dir := t.TempDir()
	write := func(name string, content []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("spanseal.yaml", []byte("plugins: {echo: {path: echo.wasm}}"))
	write(project.LockName, []byte("{"))
	p, err := project.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	c := NewCatalog(p, t.TempDir(), t.TempDir())
	for _, mend := range []func(){
		func() { os.Remove(p.LockPath()) },
		func() { write("echo.wasm", testkit.Module(t, "echo")) },
	} {
		if _, err := c.Resolve(t.Context(), "echo"); err == nil {
			t.Fatal("it loaded too soon")
		}
		mend()
	}
	if _, err := c.Resolve(t.Context(), "echo"); err != nil {
		t.Fatal(err)
	}
}

func TestADescriptionHasOneDigestHoweverItIsSaved(t *testing.T) {
	const clean = "{\n\"$schema\": \"description.schema.json\", \"abi\": 1, \"name\": \"echo\", \"version\": \"1\",\n\"functions\": [{\"name\": \"run\", \"kind\": \"tool\"}]}\n"
	dir, digests := t.TempDir(), map[record.Digest]bool{}
	entry := NewEntry(record.PluginSource{Path: filepath.Join(dir, "echo.wasm")})
	entry.Description = filepath.Join(dir, "echo.json")
	must.OK(t, os.WriteFile(entry.Source.Path, testkit.Module(t, "echo"), 0o600))
	for _, saved := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n")} {
		must.OK(t, os.WriteFile(entry.Description, []byte(saved), 0o600))
		resolved, err := NewCatalog(new(project.Project), dir, dir).Describe(t.Context(), "echo", entry, record.LockedPlugin{})
		must.OK(t, err)
		digests[resolved.Description] = true
	}
	if len(digests) != 1 {
		t.Errorf("it has the digests %v", digests)
	}
}
