// Command generate writes the assembly of package native. Each kernel is
// described once, in kernels.go, for a [machine]; avo assembles that for AVX-512
// and AVX2, and neon.go for arm64, which avo does not know.
//
// It is a module of its own, so that nothing else depends on avo.
package main

import (
	"log"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	describe(&x86{wide: true})
	describe(&x86{})
	describeCPUID()
	build.Generate()

	arm := &neon{}
	describe(arm)
	if err := arm.write("kernels_arm64"); err != nil {
		log.Fatal(err)
	}
}
