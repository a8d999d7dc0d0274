package compiler

import (
	"fmt"
	"os"
	"runtime/metrics"
	"time"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// limits are what one job may take.
type limits struct {
	// Memory is the child's, and Code the machine code that it leaves, in bytes.
	Memory, Code uint64
	// Time is the processor's, so that a busy machine changes no verdict.
	Time time.Duration
}

const mebibyte = 1 << 20

// maxTypesByFunctions is a limit that can be checked in advance: wazero visits
// every type for each function.
const maxTypesByFunctions = 1_000_000_000

// limitsFor grows with the modules' size, and leaves real ones several times what
// they need.
func limitsFor(job Job) limits {
	var size uint64
	for _, source := range job.Sources {
		size += uint64(len(source.Binary))
	}
	l := limits{
		Memory: min(512*mebibyte+96*size, 6144*mebibyte),
		Code:   min(16*mebibyte+32*size, 1024*mebibyte),
		Time:   min(10*time.Second+time.Duration(size)*20*time.Second/mebibyte, 20*time.Minute),
	}
	if buildSetting("-race") == "true" {
		l.Time *= 20
	}
	return l
}

func tooComplex(format string, args ...any) error {
	return hint.Wrap(fmt.Errorf("%w: %s", ErrTooComplex, fmt.Sprintf(format, args...)),
		"its author can build it with optimisation and less inlining, or split its largest functions; "+
			"if you trust it, %s=%s in the environment lifts the limits", modeVariable, unbounded)
}

// checkShape refuses at once what would only run out of time.
func checkShape(source Source) error {
	m, err := wasm.Interface(source.Binary)
	if err != nil {
		return err
	}
	if types, functions := len(m.Types), len(m.Functions); int64(types)*int64(functions) > maxTypesByFunctions {
		return tooComplex("it has %d types and %d functions, and their product may be at most %d", types, functions, maxTypesByFunctions)
	}
	return nil
}

// watch returns once this process has passed a limit, and says which. Counting
// for itself works alike on every system, which the systems' own limits do not.
func (l limits) watch() error {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for ; ; time.Sleep(10 * time.Millisecond) {
		metrics.Read(memory)
		if memory[0].Value.Uint64()-memory[1].Value.Uint64() > l.Memory {
			return tooComplex("compiling it takes more than the %d MiB of memory that its size allows", l.Memory/mebibyte)
		}
		if processorTime() > l.Time {
			return tooComplex("compiling it takes more than the %v of processor time that its size allows", l.Time.Round(time.Second))
		}
	}
}

// checkCode refuses the machine code in dir if there is too much.
func (l limits) checkCode(dir string) error {
	var size uint64
	for _, file := range codeFiles(dir) {
		info, err := os.Stat(file)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrFolder, err)
		}
		size += uint64(info.Size())
	}
	if size > l.Code {
		return tooComplex("it compiles to %d MiB of code, and its size allows %d MiB", size/mebibyte, l.Code/mebibyte)
	}
	return nil
}
