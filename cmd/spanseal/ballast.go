package main

import (
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/spanseal/spanseal/host"
)

// ballast is never touched, so it takes no memory, but it delays garbage
// collection, which most commands end too soon to gain from. A lasting higher
// GOGC would also multiply the heap of one that reads a large corpus.
var ballast []byte

// delayCollection puts the first collection off until the heap has 32 MiB. The
// ballast comes only after that, because allocating it starts one.
var delayCollection = sync.OnceFunc(func() {
	usual := debug.SetGCPercent(800) // the least heap that is collected is 4 MiB for each 100
	runtime.AddCleanup(new([32]byte), func(percent int) {
		ballast = make([]byte, 32<<20)
		runtime.KeepAlive(&ballast)
		debug.SetGCPercent(percent)
	}, usual)
})

// freeAfterCompiling gives back what the compiler used, which for a large module
// is hundreds of megabytes. The collector last saw that alive, and would
// otherwise let the heap grow to twice as much before it looked again.
func freeAfterCompiling(task host.Progress) {
	if strings.HasPrefix(task.Task, "Compiling") && task.Done == task.Total {
		go debug.FreeOSMemory()
	}
}
