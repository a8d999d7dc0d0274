package testkit

import (
	"bytes"
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed modules/*.wasm
var modules embed.FS

// Module returns a small guest, whose source in the modules folder says what
// it does: loop, trap, echo, fail, config, file and http export a function called
// run; cat, clock and cp are WASI commands; hyper1 and hyper2 are built as for hyper-mcp.
func Module(t testing.TB, name string) []byte {
	t.Helper()
	module, err := modules.ReadFile("modules/" + name + ".wasm")
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// CheckAssembled fails unless each .wat file in dir has its build beside it.
// The builds are committed so that other tests need no assembler.
func CheckAssembled(t *testing.T, dir string) {
	t.Helper()
	assembler := Tool(t, "wat2wasm")
	sources, _ := filepath.Glob(filepath.Join(dir, "*.wat"))
	if len(sources) == 0 {
		t.Fatalf("no .wat file in %s", dir)
	}
	for _, source := range sources {
		built, committed := filepath.Join(t.TempDir(), "module.wasm"), strings.TrimSuffix(source, ".wat")+".wasm"
		run(t, exec.Command(assembler, source, "-o", built))
		want, err := os.ReadFile(built)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(committed); !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run wat2wasm %s -o %[1]s", committed, source)
		}
	}
}
