package native

import (
	"encoding/binary"
	"os"
	"runtime"
)

func fastPaths() []Path {
	if !hasDotProduct() {
		return nil
	}
	return []Path{{"neon", &kernels{
		16, 16, false, largestNEON, quantizeNEON, tileNEON, geluNEON,
		productNEON, softmaxNEON, addNEON, centerNEON, rescaleNEON,
	}}}
}

// hasDotProduct asks Linux. Every Mac has the extension.
func hasDotProduct() bool {
	const capabilities, dotProduct = 16, 1 << 20
	pairs, _ := os.ReadFile("/proc/self/auxv") // without it, the answer is no
	for ; len(pairs) >= 16; pairs = pairs[16:] {
		if binary.LittleEndian.Uint64(pairs) == capabilities {
			return binary.LittleEndian.Uint64(pairs[8:])&dotProduct != 0
		}
	}
	return runtime.GOOS == "darwin"
}
