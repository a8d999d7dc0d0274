package symbols

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// A module from the kit for TypeScript is an engine and one bundled script. Its
// instructions tell an author nothing, so its stack is the script's, which is read
// from the engine's memory and mapped to the sources.

const (
	scriptSection = "spanseal.script"
	// bundleName is the file that the engine takes the script to be.
	bundleName = "plugin.js"
)

// scriptTable is the content of the section, which sdk/ts/build writes.
type scriptTable struct {
	Engine string `json:"engine"`
	// State is the address of three words: the engine's runtime, and the address
	// and length of the stack of an uncaught error.
	State uint32   `json:"state"`
	Files []string `json:"files"`
	// Lines has a run of triples for each line of the script: from this column
	// on, it is this file's line. Columns and lines count from one.
	Lines [][]int `json:"lines"`

	known map[scriptPlace]*Location
}

func readScript(binary []byte) *scriptTable {
	section, _ := wasm.CustomSection(binary, scriptSection) // two count as none
	s := &scriptTable{known: map[scriptPlace]*Location{}}
	if json.Unmarshal(section, s) != nil {
		return nil
	}
	return s
}

// frame returns the source of a line and column of a file that the engine has run.
// Any but the bundle is code that the script made for itself.
func (s *scriptTable) frame(function, file string, line, column int) Frame {
	function = cmp.Or(function, "<anonymous>")
	var source, sourceLine int
	if file == bundleName && line >= 1 && line <= len(s.Lines) {
		for run := s.Lines[line-1]; len(run) >= 3 && (sourceLine == 0 || run[0] <= column); run = run[3:] {
			source, sourceLine = run[1], run[2]
		}
	}
	if sourceLine == 0 || source < 0 || source >= len(s.Files) {
		return newFrame(function, "", 0)
	}
	return newFrame(function, s.Files[source], sourceLine)
}

// HasScript reports whether a module is an engine with a script.
func HasScript(binary []byte) bool {
	section, _ := wasm.CustomSection(binary, scriptSection)
	return section != nil
}

// Running returns the stack of the module's script, innermost first. It is nil if
// the module has no script, or that is not running.
func (t *Table) Running(memory []byte) []*Location {
	if t.script == nil || t.script.Engine != quickJSVersion {
		return nil
	}
	return t.script.running(heap(memory))
}

// Uncaught returns the stack of the error with which the module's script failed, if any.
func (t *Table) Uncaught(memory []byte) (stack []Frame) {
	if t.script == nil {
		return nil
	}
	h := heap(memory)
	text := h.bytes(h.word(t.script.State+4), min(h.word(t.script.State+8), MaxStack*maxName))
	stackLine := regexp.MustCompile(`^ +at (?:(.*) \()?(?:native|(.*):(\d+):(\d+))\)?\n?$`)
	for line := range strings.Lines(string(text)) {
		if found := stackLine.FindStringSubmatch(line); found != nil && len(stack) < MaxStack {
			number, _ := strconv.Atoi(found[3]) // a native function has neither
			column, _ := strconv.Atoi(found[4])
			stack = append(stack, t.script.frame(found[1], found[2], number, column))
		}
	}
	return stack
}
