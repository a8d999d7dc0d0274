// Package python_test tries the Python package as its users get it.
package python_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// TestInstalledWheel builds the wheel offline, installs it in a new virtual
// environment, and runs the Python tests there against a built binary. Nothing
// of the checkout is within their reach.
func TestInstalledWheel(t *testing.T) {
	tools, err := exec.Command("python3", "-c",
		"import langchain_core, setuptools, build, pip, pytest, venv, pathlib; print(pathlib.Path(pytest.__file__).parents[1])").Output()
	if err != nil {
		const lack = "needs a python3 with build, langchain-core, pip, pytest and setuptools"
		if os.Getenv("CI") == "true" {
			t.Fatal(lack)
		}
		t.Skip(lack)
	}
	dir := t.TempDir()
	python, binary := filepath.Join(dir, "env", "bin", "python"), filepath.Join(dir, "spanseal")
	if runtime.GOOS == "windows" {
		python, binary = filepath.Join(dir, "env", "Scripts", "python.exe"), binary+".exe"
	}
	for from, to := range map[string]string{".": "source", "tests": "tests", "../../examples/handbook": "examples/handbook", "../../examples/langchain": "examples/langchain"} {
		if err := os.CopyFS(filepath.Join(dir, to), os.DirFS(from)); err != nil {
			t.Fatal(err)
		}
	}
	run(t, ".", "go", "build", "-o", binary, "../../cmd/spanseal")
	run(t, dir, "python3", "-m", "build", "--no-isolation", "--outdir", "dist", "source")
	if err := os.RemoveAll(filepath.Join(dir, "source")); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "python3", "-m", "venv", "--without-pip", "env")
	run(t, dir, "python3", "-m", "pip", "--python", python, "install", "--no-index", "--only-binary", ":all:", "--find-links", "dist", "spanseal")

	// The environment has nothing else, so this needs only the standard library.
	installed := run(t, dir, python, "-I", "-c", "import spanseal; print(spanseal.__path__[0])")
	if _, err := os.Stat(filepath.Join(installed, "py.typed")); err != nil {
		t.Error(err)
	}
	t.Setenv("SPANSEAL_BIN", binary)
	t.Setenv("SPANSEAL_MODELS", t.TempDir())
	t.Setenv("SPANSEAL_CACHE", filepath.Join(dir, "cache"))
	// pytest is borrowed from the tools, whose folder comes after the environment's own.
	t.Log(run(t, dir, python, "-I", "-c",
		"import sys; sys.path.append(sys.argv[1]); import pytest; sys.exit(pytest.main(['-q', 'tests']))", strings.TrimSpace(string(tools))))

	t.Setenv("LANGSMITH_TRACING", "false")
	chain := run(t, dir, python, "-I", "-c",
		"import runpy, sys; sys.path.append(sys.argv[1]); runpy.run_path('examples/langchain/rag.py', run_name='__main__')", strings.TrimSpace(string(tools)))
	if !strings.HasPrefix(chain, "validated: According to") || !strings.Contains(chain, "rejected: Footage") {
		t.Errorf("the LangChain example printed:\n%s", chain)
	}

	manual, err := os.ReadFile("../../docs/python.md")
	if err != nil {
		t.Fatal(err)
	}
	var examples []byte
	for _, block := range regexp.MustCompile("(?s)```python(.*?)```").FindAllSubmatch(manual, -1) {
		examples = append(examples, block[1]...)
	}
	if output := run(t, dir, python, "-I", "-c", string(examples)); !strings.Contains(output, "validated [('records.md'") {
		t.Errorf("the manual's examples printed:\n%s", output)
	}
}

func run(t *testing.T, dir, program string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}
