package main

import (
	"runtime"
	"runtime/debug"
	"sync"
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
