package roster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/testkit"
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
	r := New(p, blob.NewStore(t.TempDir()), nil, nil)
	for _, mend := range []func(){
		func() { os.Remove(p.LockPath()) },
		func() { write("echo.wasm", testkit.Module(t, "echo")) },
	} {
		if _, err := r.Member(t.Context(), "echo"); err == nil {
			t.Fatal("it loaded too soon")
		}
		mend()
	}
	if _, err := r.Member(t.Context(), "echo"); err != nil {
		t.Fatal(err)
	}
}
