package vm

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// footprint returns the process's resident bytes, mappings and descriptors.
func footprint(t *testing.T) (resident, mappings, descriptors int) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	for range 3 { // wazero unmaps machine code in finalisers
		debug.FreeOSMemory()
	}
	pages, _ := strconv.Atoi(strings.Fields(string(readFile(t, "/proc/self/statm")))[1])
	open, _ := os.ReadDir("/proc/self/fd")
	return pages * os.Getpagesize(), strings.Count(string(readFile(t, "/proc/self/maps")), "\n"), len(open)
}

// wantLevel fails if doing work a second time leaves the process larger.
func wantLevel(t *testing.T, work func()) {
	work()
	resident, mappings, descriptors := footprint(t)
	work()
	if r, m, d := footprint(t); r > resident+12<<20 || m > mappings+100 || d > descriptors {
		t.Fatalf("resident bytes went from %d to %d, mappings from %d to %d, descriptors from %d to %d",
			resident, r, mappings, m, descriptors, d)
	}
}

func liveInstances(engine *Engine) (live int) {
	for i := range engine.capacity.slots {
		if engine.capacity.slots[i].instance != nil {
			live++
		}
	}
	return live
}

func TestDroppedModulesLeaveNothing(t *testing.T) {
	engine, module, loaded := start(t, Options{}), fixture(t, "state").Module.Bytes, 0
	wantLevel(t, func() {
		for range 250 {
			loaded++
			distinct, _ := wasm.WithCustomSection(module, "n", []byte(strconv.Itoa(loaded)))
			pool, err := engine.Load(t.Context(), pluginOf(distinct))
			if err != nil {
				t.Fatal(err)
			}
			invoke(t, pool, Call{Function: "run"})
			pool.Close()
		}
	})
	wantEqual(t, "pools, code and instances", []int{len(engine.pools), len(engine.compiled), liveInstances(engine)}, []int{0, 0, 0})
}

func TestLoadingContextDoesNotOutliveLoad(t *testing.T) {
	engine, plugin := start(t, Options{}), pluginOf(testkit.Module(t, "echo"))
	ctx, cancel := context.WithCancel(t.Context())
	pool, err := engine.Load(ctx, plugin)
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	wantOutput(t, invoke(t, pool, Call{Function: "run", Input: []byte("still")}), "still")
	if _, err := engine.Load(ctx, fixture(t, "state")); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want cancellation", err)
	}
}

func TestPoolsShareCode(t *testing.T) {
	var compiles atomic.Int32
	engine := start(t, Options{OnCompile: func() func() { return func() { compiles.Add(1) } }})
	pools := map[string]*Pool{}
	for _, value := range []string{"one", "two"} {
		plugin := pluginOf(testkit.Module(t, "config"))
		plugin.Config = map[string]string{"key": value}
		pools[value] = load(t, engine, plugin)
	}
	for value, pool := range pools {
		wantOutput(t, invoke(t, pool, Call{Function: "run", Input: []byte("key")}), value)
		pool.Close()
	}
	wantEqual(t, "compiles", compiles.Load(), 1)
}

// gate is an [Effects] that holds every call until it is opened.
type gate struct {
	held atomic.Int32
	open chan struct{}
}

func (g *gate) Perform(context.Context, abi.EffectKind, abi.Message) (abi.Message, error) {
	g.held.Add(1)
	<-g.open
	return abi.Message{Head: abi.JSON(`{"status":200}`)}, nil
}

func TestCallsWaitForRoom(t *testing.T) {
	for name, test := range map[string]struct {
		options Options
		atOnce  int32
	}{
		"instances":           {Options{MaxInstances: 3}, 3},
		"memory":              {Options{MaxInstances: 16, MaxMemory: 64 << 20}, 2},
		"less than one limit": {Options{MaxMemory: 1 << 20}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				engine, plugin := start(t, test.options), fixture(t, "hold")
				plugin.Limits.Memory = 16 << 20
				pools := []*Pool{load(t, engine, plugin), load(t, engine, plugin)}
				g := &gate{open: make(chan struct{})}
				request := Call{Function: "run", Input: []byte("{}"), Effects: g}
				var calls sync.WaitGroup
				for i := range 10 {
					calls.Go(func() {
						if result, err := pools[i%2].Call(t.Context(), request); err != nil || result.Fault != nil {
							t.Errorf("got %+v, %v", result, err)
						}
					})
				}
				ctx, cancel := context.WithCancel(t.Context())
				synctest.Wait()
				calls.Go(func() {
					if _, err := pools[0].Call(ctx, request); !errors.Is(err, context.Canceled) {
						t.Errorf("a waiting call gave %v, want cancellation", err)
					}
				})
				synctest.Wait()
				cancel()
				synctest.Wait()
				held := g.held.Load()
				close(g.open)
				calls.Wait()
				wantEqual(t, "calls at once", held, test.atOnce)
			})
		})
	}
}

func TestCloseLetsCallsFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := start(t, Options{})
		pool, g := load(t, engine, fixture(t, "hold")), &gate{open: make(chan struct{})}
		go func() {
			synctest.Wait()
			engine.Close()
			close(g.open)
		}()
		wantOutput(t, invoke(t, pool, Call{Function: "run", Input: []byte("{}"), Effects: g}), "")
		wantEqual(t, "instances", liveInstances(engine), 0)
		if _, err := pool.Call(t.Context(), Call{Function: "run"}); !errors.Is(err, ErrClosed) {
			t.Fatalf("a call gave %v, want ErrClosed", err)
		}
		if _, err := engine.Load(t.Context(), fixture(t, "hold")); !errors.Is(err, ErrClosed) {
			t.Fatalf("a load gave %v, want ErrClosed", err)
		}
	})
}

// With fewer slots than pools, instances are evicted while pools are closing.
func TestPoolsComeAndGoUnderLoad(t *testing.T) {
	engine, plugin := start(t, Options{MaxInstances: 2}), pluginOf(testkit.Module(t, "echo"))
	keeper := load(t, engine, plugin)
	var users sync.WaitGroup
	for user := range 6 {
		users.Go(func() {
			input := strconv.Itoa(user)
			for range 30 {
				pool, err := engine.Load(t.Context(), plugin)
				if err != nil {
					t.Error(err)
					return
				}
				for i := range 6 {
					if i == 3 {
						users.Go(func() { pool.Close() })
					}
					result, err := pool.Call(t.Context(), Call{Function: "run", Input: []byte(input)})
					if string(result.Output) != input && (i < 3 || !errors.Is(err, ErrClosed)) {
						t.Errorf("got %+v, %v", result, err)
					}
				}
			}
		})
	}
	users.Wait()
	keeper.Close()
	wantEqual(t, "code and instances left", len(engine.compiled)+liveInstances(engine), 0)
}
