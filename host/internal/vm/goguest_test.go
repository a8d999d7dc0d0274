package vm

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

func TestGoGuest(t *testing.T) {
	plugin := pluginOf(testkit.BuildGuest(t, "testdata/guest"))
	plugin.Mounts = []Mount{{Path: "/data", FS: fstest.MapFS{
		"a.txt": {Data: []byte("alpha")}, "sub/b.txt": {Data: []byte("beta")},
	}}}
	engine := start(t, Options{MaxInstances: 8})
	pool := load(t, engine, plugin)

	t.Run("time is virtual", func(t *testing.T) {
		wantOutput(t, invoke(t, pool, Call{Function: "now"}), "2025-01-01 00:00:00")
		wantOutput(t, invoke(t, pool, Call{Function: "sleep"}), "1m0s")
	})

	t.Run("only a result that rests on the date needs the clock", func(t *testing.T) {
		// A collection reads the time of day, and so does measuring a sleep.
		for function, needs := range map[string]bool{"now": true, "collect": false, "sleep": false, "random": false} {
			wantEqual(t, function, invoke(t, pool, Call{Function: function, ProbeClock: true}).NeedsClock, needs)
		}
		wantEqual(t, "unasked", invoke(t, pool, Call{Function: "now"}).NeedsClock, false)
		wantFault(t, invoke(t, pool, Call{Function: "collect", Grants: &abi.Grants{Clock: true}}), abi.Denied, "clock")
	})

	t.Run("granted time is an effect", func(t *testing.T) {
		granted := &abi.Grants{Clock: true, Wait: true}
		clock := replying(abi.Message{Head: abi.JSON(`{"nanoseconds":1000000000000000000}`)})
		wantOutput(t, invoke(t, pool, Call{Function: "now", Grants: granted, Effects: clock}), "2001-09-09 01:46:40")
		wantFault(t, invoke(t, pool, Call{Function: "now", Grants: granted}), abi.Denied, "clock")

		var waits []string
		for _, effect := range invoke(t, pool, Call{Function: "sleep", Grants: granted, Effects: clock}).Effects {
			if effect.Kind == abi.EffectWait {
				waits = append(waits, string(effect.Request.Head[:len(`{"nanoseconds":599`)]))
			}
		}
		wantEqual(t, "waits of a minute less the readings of the clock", waits, []string{`{"nanoseconds":599`})
	})

	t.Run("random bytes come from the seed", func(t *testing.T) {
		draw := func(seed byte) string {
			return string(invoke(t, pool, Call{Function: "random", Seed: [32]byte{seed}}).Output)
		}
		if first := draw(1); first == draw(2) || first != draw(1) {
			t.Fatalf("seeds 1, 2 and 1 gave %q, %q and %q", first, draw(2), draw(1))
		}
	})

	t.Run("streams become logs", func(t *testing.T) {
		wantEqual(t, "logs", invoke(t, pool, Call{Function: "print"}).Logs, []abi.Log{
			{Level: "stdout", Text: "one"}, {Level: "stderr", Text: "bad \uFFFD"},
			{Level: "stdout", Text: "two"}, {Level: "stdout", Text: "three"},
		})
	})

	t.Run("mounts are read-only", func(t *testing.T) {
		wantOutput(t, invoke(t, pool, Call{Function: "files"}), `a.txt=alpha
sub/b.txt=beta
lp
ha
2025-01-01
open /data/missing: No such file or directory
open /elsewhere: Bad file number
open /data/a.txt: Read-only file system
remove /data/a.txt: Read-only file system
`)
	})

	t.Run("a large heap is undone", func(t *testing.T) {
		first := invoke(t, pool, Call{Function: "hoard"})
		wantOutput(t, first, "100")
		wantEqual(t, "second call", invoke(t, pool, Call{Function: "hoard"}), first)
		wantEqual(t, "fresh call", invokeFresh(t, pool, Call{Function: "hoard", Fuel: DefaultLimits().Fuel}), first)

		small := plugin
		small.Limits.Memory = 32 << 20
		wantFault(t, invoke(t, load(t, engine, small), Call{Function: "hoard"}), abi.OutOfMemory, "")
	})

	t.Run("memory levels off", func(t *testing.T) {
		wantLevel(t, func() {
			var calls sync.WaitGroup
			for range 100 {
				calls.Go(func() {
					for range 50 {
						if result, err := pool.Call(t.Context(), Call{Function: "random"}); err != nil || result.Fault != nil {
							t.Errorf("got %+v, %v", result, err)
						}
					}
				})
			}
			calls.Wait()
		})
	})
}

func TestGoGuestBuiltAsACommand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "command.wasm")
	build := exec.Command("go", "build", "-trimpath", "-o", path, "./testdata/guest")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	module := readFile(t, path)
	exports, _ := Inspect(module)
	wantEqual(t, "exports", exports, Exports{Functions: []string{CommandFunction}, Command: true})

	pool := load(t, start(t, Options{Interpreter: true}), pluginOf(module))
	result := invoke(t, pool, Call{Function: CommandFunction, Input: []byte("quiet")})
	wantOutput(t, result, "QUIET")
	wantEqual(t, "logs", result.Logs, []abi.Log{{Level: "stderr", Text: "done"}})
	if _, err := pool.Call(t.Context(), Call{Function: "now"}); !strings.Contains(hint.Of(err), "-buildmode=c-shared") {
		t.Fatalf("got %v, want a hint that names the flag", err)
	}
}
