package symbols

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// The second line of this script has two sources, and the third names a file that is not there.
const scriptLines = `{"engine": "` + quickJSVersion + `", "state": 0, "files": ["a.ts", "b.ts"],
	"lines": [[], [3, 0, 10, 20, 1, 7], [1, 2, 5], [1, 0]]}`

func scripted(section []byte) *Table {
	return must.Get(Read(must.Get(wasm.WithCustomSection([]byte(wasm.Header), scriptSection, section))))
}

// thrown returns a memory in which an error with that stack has been kept.
func thrown(stack string) []byte {
	const at = 12
	return append(binary.LittleEndian.AppendUint32([]byte{4: at, 7: 0}, uint32(len(stack))), stack...)
}

func TestAnErrorsStackIsMappedToItsSources(t *testing.T) {
	for line, want := range map[string]Frame{
		"    at f (plugin.js:2:1)\n":         {"f", "a.ts", 10},
		"    at get a (b) (plugin.js:2:19)":  {"get a (b)", "a.ts", 10},
		"    at plugin.js:2:20\n":            {"<anonymous>", "b.ts", 7},
		"    at map (native)\n":              {"map", "", 0},
		"    at made (<input>:2:3)\n":        {"made", "", 0},
		"    at blank (plugin.js:1:1)\n":     {"blank", "", 0},
		"    at strayed (plugin.js:3:1)\n":   {"strayed", "", 0},
		"    at cut (plugin.js:4:1)\n":       {"cut", "", 0},
		"no frame\n at far (plugin.js:99:1)": {"far", "", 0},
	} {
		if got := scripted([]byte(scriptLines)).Uncaught(thrown(line)); !slices.Equal(got, []Frame{want}) {
			t.Errorf("%q gave %v, want %v", line, got, want)
		}
	}
}

func FuzzScript(f *testing.F) {
	// Words that are small addresses or a function's class make frames, and cycles of them.
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var memory []byte
		for range 400 {
			memory = binary.LittleEndian.AppendUint32(memory, []uint32{4 * random.Uint32N(200), uint32(bytecodeClasses[0]) << 16}[random.IntN(4)/3])
		}
		f.Add([]byte(scriptLines), memory)
	}
	f.Fuzz(func(t *testing.T, section, memory []byte) {
		table := scripted(section)
		if running, uncaught := table.Running(memory), table.Uncaught(memory); max(len(running), len(uncaught)) > MaxStack {
			t.Errorf("stacks of %d and %d frames", len(running), len(uncaught))
		}
	})
}
