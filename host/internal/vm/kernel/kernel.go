// Package kernel holds the data that passes between a plugin and the host.
//
// In Extism's ABI, input and output do not lie in the plugin's own memory. They
// are blocks in a separate one, which the plugin reads and writes through
// imports, a byte or a word at a time. Calling Go for each would be slow, so
// those imports are a small WebAssembly module, the kernel. A [Kernel] gives the
// host access to the same blocks.
package kernel

import (
	"context"
	_ "embed" // the module

	"github.com/tetratelabs/wazero/api"
)

//go:generate wat2wasm kernel.wat -o kernel.wasm

// Module is kernel.wat, assembled. It exports all of Extism's ABI.
//
//go:embed kernel.wasm
var Module []byte

// HostModule is where the kernel finds the functions that need the host.
const HostModule = "spanseal:kernel"

// Exhausted is the host function that ends a call whose block does not fit.
const Exhausted = "exhausted"

// The kernel's globals.
const (
	top = iota
	input
	inputLength
	output
	outputLength
	failure
	registers
)

var registerNames = [registers]string{"$top", "$input", "$input_length", "$output", "$output_length", "$error"}

// State is what a kernel holds outside its memory.
type State [registers]uint64

// empty is the state of a new kernel.
var empty = State{top: 512}

// Kernel is the host's handle on one instance of [Module]. The slices that it
// returns are views, good until the plugin runs again.
type Kernel struct {
	memory              api.Memory
	registers           [registers]api.MutableGlobal
	alloc, free, length api.Function
	stack               [1]uint64
	// cleared is the highest top that Clear has seen since Restore.
	cleared uint64
}

// New returns a handle on an instance of [Module].
func New(instance api.Module) *Kernel {
	k := &Kernel{
		memory: instance.Memory(),
		alloc:  instance.ExportedFunction("alloc"),
		free:   instance.ExportedFunction("free"),
		length: instance.ExportedFunction("length"),
	}
	for i, name := range registerNames {
		k.registers[i] = instance.ExportedGlobal(name).(api.MutableGlobal)
	}
	return k
}

func (k *Kernel) call(ctx context.Context, function api.Function, argument uint64) (uint64, error) {
	k.stack[0] = argument
	err := function.CallWithStack(ctx, k.stack[:])
	return k.stack[0], err
}

// view returns a range that the kernel has already checked.
func (k *Kernel) view(at, length uint64) []byte {
	data, _ := k.memory.Read(uint32(at), uint32(length))
	return data
}

// Put copies data into a new block and returns its handle, or zero for no data.
func (k *Kernel) Put(ctx context.Context, data []byte) (uint64, error) {
	handle, err := k.call(ctx, k.alloc, uint64(len(data)))
	if err != nil {
		return 0, err
	}
	copy(k.view(handle, uint64(len(data))), data)
	return handle, nil
}

// Block returns a block's data, which is empty unless the handle is live.
func (k *Kernel) Block(ctx context.Context, handle uint64) ([]byte, error) {
	length, err := k.call(ctx, k.length, handle)
	if err != nil {
		return nil, err
	}
	return k.view(handle, length), nil
}

// Free releases a block, if the handle is live.
func (k *Kernel) Free(ctx context.Context, handle uint64) error {
	_, err := k.call(ctx, k.free, handle)
	return err
}

// SetInput copies data into a new block and makes that the input.
func (k *Kernel) SetInput(ctx context.Context, data []byte) error {
	return k.set(ctx, input, inputLength, data)
}

// SetOutput copies data into a new block and makes that the output.
func (k *Kernel) SetOutput(ctx context.Context, data []byte) error {
	return k.set(ctx, output, outputLength, data)
}

func (k *Kernel) set(ctx context.Context, at, length int, data []byte) error {
	handle, err := k.Put(ctx, data)
	if err != nil {
		return err
	}
	k.registers[at].Set(handle)
	k.registers[length].Set(uint64(len(data)))
	return nil
}

// Output returns what the plugin made its output.
func (k *Kernel) Output() []byte {
	return k.view(k.registers[output].Get(), k.registers[outputLength].Get())
}

// Failure returns the plugin's error message, if it set one.
func (k *Kernel) Failure(ctx context.Context) ([]byte, error) {
	if handle := k.registers[failure].Get(); handle != 0 {
		return k.Block(ctx, handle)
	}
	return nil, nil
}

// Written returns an address at and beyond which nothing was written since
// the last Restore.
func (k *Kernel) Written() uint64 { return max(k.cleared, k.registers[top].Get()) }

// Clear forgets every block, and returns how many bytes that wiped.
func (k *Kernel) Clear() uint64 {
	used, written := k.registers[top].Get(), k.Written()
	clear(k.view(0, used))
	k.Restore(empty)
	k.cleared = written
	return used
}

// Save returns the state from which calls start: the blocks made so far, but
// no input, output or error.
func (k *Kernel) Save() State { return State{top: k.registers[top].Get()} }

// Restore returns to a saved state. The caller restores the memory.
func (k *Kernel) Restore(state State) {
	for i, value := range state {
		k.registers[i].Set(value)
	}
	k.cleared = 0
}
