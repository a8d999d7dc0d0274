package audit_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/vm/compiler/compilertest"
)

func TestAModuleTooCostlyToCompileGetsNoVerdict(t *testing.T) {
	d := desk.New(t, nil)
	d.Put("costly.wasm", string(compilertest.WideCalls(24, 30)))
	call := func() (*host.Result, error) {
		return d.NewRunner(host.RunOptions{}).Call(t.Context(), host.Call{File: d.Path("costly.wasm"), Function: "run"})
	}
	if result, err := call(); err == nil || !strings.Contains(err.Error(), "too complex") {
		t.Fatalf("a call gave %+v and %v, want no run", result, err)
	}

	t.Setenv("SPANSEAL_COMPILE", "unbounded")
	d.Reopen()
	sealed, err := call()
	d.OK(err)
	for mode, want := range map[string]audit.Verdict{"": audit.CouldNotCheck, "unbounded": audit.Passed} {
		t.Setenv("SPANSEAL_COMPILE", mode)
		d.OK(os.RemoveAll(d.Path("cache")))
		d.Reopen()
		if got := d.Verdicts(audit.Options{Depth: audit.Replay}, sealed.RunID); !slices.Equal(got, []audit.Verdict{want}) {
			t.Errorf("in mode %q the replay is %v, want %v", mode, got, want)
		}
	}
}
