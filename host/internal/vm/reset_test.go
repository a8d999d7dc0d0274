package vm

import (
	"encoding/binary"
	"runtime"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/tetratelabs/wazero/api"
)

// orders draws a call of state.wat.
func orders(t *rapid.T) Call {
	// Most operations leave the call running; the last three end it.
	operation := rapid.OneOf(rapid.Uint32Range(0, 8), rapid.Uint32Range(0, 8), rapid.Uint32Range(0, 11))
	const grow = 1
	var input []byte
	for range rapid.IntRange(0, 8).Draw(t, "orders") {
		kind, argument := operation.Draw(t, "operation"), rapid.Uint32().Draw(t, "argument")
		if kind == grow {
			argument = rapid.SampledFrom([]uint32{1, 1, 2, 3, 9, 597}).Draw(t, "pages") // 597 reaches the maximum
		}
		input = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(input, kind), argument)
	}
	return Call{Function: "run", Input: input, Seed: [32]byte{rapid.Byte().Draw(t, "seed")}, Fuel: 6_000_000}
}

func TestResetEqualsFresh(t *testing.T) {
	plugin := fixture(t, "state")
	for name, copyReset := range map[string]bool{"tracked": false, "copied": true} {
		t.Run(name, func(t *testing.T) {
			// So little stays resident that a few pages of growth are given back.
			engine := start(t, Options{copyReset: copyReset, MaxInstances: 2, MaxMemory: 4 << 20})
			reused := load(t, engine, plugin)
			if tracked := reused.snapshot.images[1].Tracked(); !copyReset && !tracked {
				t.Skip("this system cannot track written pages")
			} else {
				wantEqual(t, "tracked", tracked, !copyReset)
			}
			rapid.Check(t, func(t *rapid.T) {
				for range rapid.IntRange(1, 6).Draw(t, "calls") {
					request := orders(t)
					wantEqual(t, "result", invoke(t, reused, request), invokeFresh(t, reused, request))
				}
			})
		})
	}
}

// invokeFresh makes a call without any snapshot.
func invokeFresh(t tester, pool *Pool, request Call) abi.Result {
	result, err := pool.callFresh(t.Context(), request, true)
	if err != nil {
		t.Fatalf("fresh call: %v", err)
	}
	return result
}

func TestCompilerEqualsInterpreter(t *testing.T) {
	compiled := load(t, start(t, Options{}), fixture(t, "state"))
	interpreted := load(t, start(t, Options{Interpreter: true}), fixture(t, "state"))
	rapid.Check(t, func(t *rapid.T) {
		request := orders(t)
		request.Fuel = rapid.Uint64Range(1_200_000, 2_500_000).Draw(t, "fuel")
		wantEqual(t, "result", invoke(t, compiled, request), invoke(t, interpreted, request))
	})
}

func TestCallsStartFromInitialisation(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		output := invoke(t, load(t, engine, fixture(t, "state")), Call{Function: "run"}).Output
		word := func(at int) uint64 { return binary.LittleEndian.Uint64(output[at:]) }
		wantEqual(t, "global, block, var and pages", []uint64{word(24), word(32), word(40), word(64)}, []uint64{7, 41, 42, 3})
	})
}

func TestEveryCallIsTheFirst(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, fixture(t, "counter"))
		var calls sync.WaitGroup
		for range 64 {
			calls.Go(func() {
				for range 3 {
					result, err := pool.Call(t.Context(), Call{Function: "count"})
					if err != nil || string(result.Output) != "\x01\x01\x01" {
						t.Errorf("got %+v, %v", result, err)
					}
					runtime.Gosched()
				}
			})
		}
		calls.Wait()
		wantOutput(t, invoke(t, pool, Call{Function: "grow_table"}), "\xff\xff\xff\xff")
	})
}

// This also pins the way in which wazero lets a memory shrink.
func TestGrowthIsUndone(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, fixture(t, "faults"))
		first := engine.capacity.slots[0].instance
		wantOutput(t, invoke(t, pool, Call{Function: "grow"}), "")
		wantFault(t, invoke(t, pool, Call{Function: "load_past_end"}), abi.Trap, "out_of_bounds")
		wantEqual(t, "the instance was reused", engine.capacity.slots[0].instance == first, true)
	})
}

// unshrinking is a module on an engine that reports success in resizing its
// memory, but leaves the size as it was.
type unshrinking struct{ api.Module }

func (u unshrinking) Memory() api.Memory { return stuckMemory{u.Module.Memory()} }

type stuckMemory struct{ api.Memory }

func (stuckMemory) Grow(uint32) (uint32, bool) { return 0, true }

func TestAnInstanceThatDoesNotShrinkIsDropped(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, fixture(t, "faults"))
		guest := &engine.capacity.slots[0].instance.memories[1]
		guest.module = unshrinking{guest.module}
		wantOutput(t, invoke(t, pool, Call{Function: "grow"}), "")
		wantEqual(t, "instances left", liveInstances(engine), 0)
		wantFault(t, invoke(t, pool, Call{Function: "load_past_end"}), abi.Trap, "out_of_bounds")
	})
}
