// Crasher fails in the ways that Go can. A test looks for the lines by their comments.
package main

var (
	missing *int
	sum     int
)

// descend outgrows its stack, so that Go unwinds all WebAssembly frames on the way.
//
//go:noinline
func descend(depth int, then func()) {
	var ballast [200]int
	if depth == 0 {
		then() // bottom
		return
	}
	descend(depth-1, then) // descend
	sum += ballast[sum%len(ballast)]
}

func dereference() {
	sum += *missing // dereference
}

func spin() {
	for sum != 1 { // spin
	}
}

//go:wasmexport shallow
func shallow() { descend(0, dereference) } // shallow

//go:wasmexport deep
func deep() { descend(40, dereference) } // deep

//go:wasmexport endless
func endless() { descend(40, spin) } // endless

//go:wasmexport aside
func aside() {
	go descend(0, dereference) // aside
	select {}
}

func main() {}
