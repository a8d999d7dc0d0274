package rewrite

import (
	"slices"
	"testing"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/plugins/builds"
)

// If a release of Go changes the shape of its functions, guests stay right but
// become slower, and nothing else would say so.
func TestGoFunctionsAreRecognised(t *testing.T) {
	guest, _ := builds.Module("lexical")
	m, err := wasm.Decode(guest)
	if err != nil {
		t.Fatal(err)
	}
	var code wasm.Code
	loops, found := 0, 0
	for _, body := range m.Bodies {
		if err := m.Instructions(body, &code); err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(code.Instructions, func(in wasm.Instruction) bool { return in.Op == wasm.Loop }) {
			loops++
		}
		if findDispatch(&code) != nil {
			found++
		}
	}
	// The runtime has a few loops written in assembly.
	if t.Logf("%d of %d", found, loops); found == 0 || found < loops*95/100 {
		t.Error("too few functions with a loop are threaded")
	}
}
