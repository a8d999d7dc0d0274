package compiler

import (
	"errors"
	"os"
	"runtime"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// stubbed compiles a module, and returns its stub and folder.
func stubbed(t *testing.T) (Module, string) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("wazero makes no machine code here")
	}
	dir := t.TempDir()
	module := must.Get(Compile(t.Context(), jobOf(dir, harmless)))[0]
	if !module.Stub {
		t.Fatal("there is no stub, so this wazero compiles when it is cancelled")
	}
	return module, dir
}

func loadIn(t *testing.T, interpreter bool, dir string, module Module) error {
	r := must.Get(NewRuntime(t.Context(), interpreter, dir))
	defer r.Close()
	_, err := r.Load(t.Context(), module)
	return err
}

// Package vm's tests then run such code, and compare it with the interpreter.
func TestAStubFindsItsCode(t *testing.T) {
	module, dir := stubbed(t)
	if err := loadIn(t, false, dir, module); err != nil {
		t.Fatal(err)
	}
}

func TestAStubIsNeverCompiled(t *testing.T) {
	module, dir := stubbed(t)
	if err := loadIn(t, true, dir, module); !errors.Is(err, errNoMachineCode) {
		t.Errorf("on the interpreter: %v", err)
	}
	// This is also what a processor with other features finds.
	for _, file := range codeFiles(dir) {
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
	}
	if err := loadIn(t, false, dir, module); !errors.Is(err, errNoMachineCode) {
		t.Errorf("without its code: %v", err)
	}
	if left := codeFiles(dir); len(left) > 0 {
		t.Errorf("wazero wrote %q", left)
	}
}
