package main

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// The models of whoever runs the tests would change the default preset. This
	// program is also the scripts' spanseal, whose folder they choose.
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") != "spanseal" {
		os.Setenv("SPANSEAL_MODELS", filepath.Join(os.TempDir(), "spanseal-no-models-"+rand.Text()))
	}
	testscript.Main(m, map[string]func(){"spanseal": main})
}

// TestScripts runs each file in testdata as a user's session. They share one
// cache, so that each module is compiled once.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	extism, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/extism/go-sdk").Output()
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SPANSEAL_CACHE", cache)
			env.Setenv("HANDBOOK", filepath.Join(root, "examples", "handbook"))
			env.Setenv("MODULES", filepath.Join(root, "host", "internal", "testkit", "modules"))
			env.Setenv("EXTISM", filepath.Join(strings.TrimSpace(string(extism)), "wasm"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "capture": capture, "copydir": copyDir, "flip": flip,
		},
	})
}

// exits STATUS COMMAND... runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// capture NAME REGEXP sets a variable to the first group in the last output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// copydir FROM TO makes a real copy of a folder, with no links.
func copyDir(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// flip FILE changes the byte in the middle of a file.
func flip(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	data[len(data)/2] ^= 1
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o600))
}
