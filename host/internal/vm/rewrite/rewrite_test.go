package rewrite_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/plugins/builds"
)

// sections is the content of a module, by section.
type sections map[wasm.SectionID]string

// build returns a module with a memory, a table, and functions of type () -> ()
// unless s says otherwise. The first is exported as "f". A body has its locals.
func build(s sections, bodies ...string) []byte {
	count := binary.AppendUvarint(nil, uint64(len(bodies)))
	code := slices.Clone(count)
	for _, body := range bodies {
		code = wasm.AppendName(code, body+"\x0b")
	}
	defaults := sections{
		wasm.SectionType:     "\x01\x60\x00\x00",
		wasm.SectionFunction: string(count) + strings.Repeat("\x00", len(bodies)),
		wasm.SectionTable:    "\x01\x70\x00\x00",
		wasm.SectionMemory:   "\x01\x00\x01",
		wasm.SectionExport:   "\x01\x01f\x00\x00",
		wasm.SectionCode:     string(code),
	}
	module := []byte(wasm.Header)
	for _, id := range wasm.SectionOrder {
		if content, ok := s[id]; ok {
			module = wasm.AppendSection(module, id, []byte(content))
		} else if content, ok := defaults[id]; ok {
			module = wasm.AppendSection(module, id, []byte(content))
		}
	}
	return module
}

func i32(n int64) string { return string(wasm.AppendSigned([]byte{byte(wasm.I32Const)}, n)) }

// call runs the export "f" of a fresh instance.
func (m *machine) call(original []byte, budget uint64, args ...uint64) ([]uint64, verdict) {
	m.t.Helper()
	module, err := m.instantiate(original, "")
	if err != nil {
		m.t.Fatal(err)
	}
	m.meter.Start(budget)
	results, err := module.ExportedFunction("f").Call(m.t.Context(), args...)
	return results, m.judge(err)
}

// Each of these would be valid if the index could land on what is added.
func TestGuestCannotReachTheMeter(t *testing.T) {
	for name, c := range map[string]struct {
		module []byte
		want   string
	}{
		"local":                 {build(nil, "\x00\x42\x01\x21\x00"), "unknown local"},
		"global":                {build(nil, "\x00\x42\x01\x24\x00"), "unknown global"},
		"function":              {build(nil, "\x00\x42\x01\x10\x01\x1a"), "unknown function"},
		"label":                 {build(nil, "\x00\x0c\x01"), "unknown label"},
		"label in a table":      {build(nil, "\x00\x41\x00\x0e\x01\x00\x01"), "unknown label"},
		"type of a block":       {build(nil, "\x00\x02\x01\x0b"), "unknown type"},
		"type of a call":        {build(nil, "\x00\x41\x00\x11\x01\x00"), "unknown type"},
		"type of a function":    {build(sections{wasm.SectionFunction: "\x01\x01"}, "\x00"), "unknown type"},
		"type of an import":     {build(sections{wasm.SectionImport: "\x01\x01a\x01b\x00\x01"}, "\x00"), "unknown type"},
		"exported global":       {build(sections{wasm.SectionExport: "\x01\x01g\x03\x00"}, "\x00"), "unknown global"},
		"exported function":     {build(sections{wasm.SectionExport: "\x01\x01g\x00\x01"}, "\x00"), "unknown function"},
		"element":               {build(sections{wasm.SectionElement: "\x01\x01\x00\x01\x01"}, "\x00"), "unknown function"},
		"initial value":         {build(sections{wasm.SectionGlobal: "\x01\x7e\x00\x23\x00\x0b"}, "\x00"), "unknown imported global"},
		"start with a result":   {build(sections{wasm.SectionType: "\x01\x60\x00\x01\x7f", wasm.SectionStart: "\x00"}, "\x00\x41\x00"), "start function"},
		"reference to start":    {build(sections{wasm.SectionStart: "\x01"}, "\x00\xd2\x01\x1a", "\x00"), "undeclared reference"},
		"code after the end":    {build(nil, "\x00\x0b\x02\x40"), "after the end"},
		"import of the counter": {build(sections{wasm.SectionImport: "\x01\x0espanseal:meter\x07counter\x03\x7e\x01"}, "\x00"), "reserved"},
		"export of our name":    {build(sections{wasm.SectionExport: "\x01\x14spanseal:meter/start\x00\x00"}, "\x00"), "reserved"},
	} {
		if _, err := rewrite.Rewrite(c.module); err == nil || !strings.Contains(err.Error(), c.want) || hint.Of(err) == "" {
			t.Errorf("%s: got %v, want %q and a hint", name, err, c.want)
		}
	}
}

func TestSizedInstructionsCost(t *testing.T) {
	s := sections{
		wasm.SectionTable:     "\x01\x70\x00\x64",
		wasm.SectionElement:   "\x01\x01\x00\x05\x00\x00\x00\x00\x00",
		wasm.SectionDataCount: "\x01",
		wasm.SectionData:      "\x01\x01\x28" + strings.Repeat("x", 40),
	}
	const null = "\xd0\x70"
	for _, m := range bothEngines(t) {
		for name, c := range map[string]struct {
			code string
			fuel uint64
		}{
			"memory.copy": {i32(0) + i32(0) + i32(1000) + "\xfc\x0a\x00\x00", 3 + 8 + 62},
			"memory.fill": {i32(0) + i32(0) + i32(15) + "\xfc\x0b\x00", 3 + 8},
			"memory.init": {i32(0) + i32(0) + i32(40) + "\xfc\x08\x00\x00", 3 + 8 + 2},
			"memory.grow": {i32(3) + "\x40\x00\x1a", 2 + 8 + 3*4096},
			"table.copy":  {i32(0) + i32(0) + i32(90) + "\xfc\x0e\x00\x00", 3 + 8 + 90},
			"table.fill":  {i32(0) + null + i32(70) + "\xfc\x11\x00", 3 + 8 + 70},
			"table.init":  {i32(0) + i32(0) + i32(5) + "\xfc\x0c\x00\x00", 3 + 8 + 5},
			"table.grow":  {null + i32(500) + "\xfc\x0f\x00\x1a", 3 + 8 + 500},
			"ref.func":    {"\xd2\x00\x1a", 8 + 1},
		} {
			if _, got := m.call(build(s, "\x00"+c.code), c.fuel); got != returned || m.meter.Spent() != c.fuel {
				t.Errorf("%s: %s with %d fuel, want %d", name, got, m.meter.Spent(), c.fuel)
			}
		}
	}
}

func TestManyLocalsCost(t *testing.T) {
	m := newMachine(t, engines["compiler"])
	for locals, fuel := range map[uint64]uint64{256: 0, 1256: 250} {
		module := build(nil, string(binary.AppendUvarint([]byte{1}, locals))+"\x7f")
		if _, got := m.call(module, fuel); got != returned || m.meter.Spent() != fuel {
			t.Errorf("%d locals: %s with %d fuel, want %d", locals, got, m.meter.Spent(), fuel)
		}
	}
}

func TestGrowthIsChargedBeforeItHappens(t *testing.T) {
	m := newMachine(t, engines["compiler"])
	module, err := m.instantiate(build(nil, "\x00"+i32(1000)+"\x40\x00\x1a"), "")
	if err != nil {
		t.Fatal(err)
	}
	m.meter.Start(1000 * 4096)
	_, err = module.ExportedFunction("f").Call(t.Context())
	if size := module.Memory().Size(); !errors.Is(err, rewrite.ErrOutOfFuel) || size != pageSize {
		t.Errorf("got %v and %d bytes", err, size)
	}
}

func TestTablesStopGrowing(t *testing.T) {
	grow := func(n int64) string { return "\xd0\x70" + i32(n) + "\xfc\x0f\x00" }
	module := build(sections{wasm.SectionType: "\x01\x60\x00\x05\x7f\x7f\x7f\x7f\x7f"},
		"\x00"+grow(wasm.MaxTableSize+1)+grow(-2)+grow(wasm.MaxTableSize)+grow(1)+grow(0))
	for _, m := range bothEngines(t) {
		got, _ := m.call(module, math.MaxUint64)
		want := []int32{-1, -1, 0, -1, wasm.MaxTableSize}
		if !slices.EqualFunc(got, want, func(a uint64, b int32) bool { return int32(a) == b }) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestDepthWeighsFrames(t *testing.T) {
	for _, m := range bothEngines(t) {
		for locals, deepest := range map[uint64]uint64{0: 1900, 1500: 950, 40_000: 47} {
			// f(n) calls f(n-1) unless n is 1.
			module := build(sections{wasm.SectionType: "\x01\x60\x01\x7f\x00"},
				string(binary.AppendUvarint([]byte{1}, locals))+"\x7e\x20\x00\x41\x01\x6b\x22\x00\x04\x40\x20\x00\x10\x00\x0b")
			for depth, want := range map[uint64]verdict{deepest: returned, deepest + 1: stackOverflow} {
				if _, got := m.call(module, 1e6, depth); got != want {
					t.Errorf("%d frames of %d locals: %s, want %s", depth, locals, got, want)
				}
			}
		}
	}
}

// Every loaded vector stays live across the call, so the frames really are large.
func TestLargeFramesMeetOurLimitFirst(t *testing.T) {
	const vectors = 3000
	module := build(nil, "\x00"+strings.Repeat("\x41\x00\xfd\x00\x00\x00", vectors)+"\x10\x00"+
		strings.Repeat("\xfd\x51", vectors-1)+"\xfd\x53\x40\x00\x1a")
	for _, m := range bothEngines(t) {
		if _, got := m.call(module, 1e9); got != stackOverflow {
			t.Errorf("got %s", got)
		}
	}
}

func TestCallsWithoutLoopsRunOutOfFuel(t *testing.T) {
	var bodies []string
	for i := range byte(59) {
		bodies = append(bodies, string([]byte{0, 0x10, i + 1, 0x10, i + 1}))
	}
	for _, m := range bothEngines(t) {
		if _, got := m.call(build(nil, append(bodies, "\x00")...), 3e6); got != outOfFuel {
			t.Errorf("got %s", got)
		}
	}
}

// This has Go's shape, but reads the local that a threaded jump would not write.
func TestStateMachineSeesItsState(t *testing.T) {
	const dispatch, jump = "\x03\x40\x02\x40\x02\x40\x20\x00\x0e\x01\x00\x01\x0b", "\x41\x07\x21\x00\x0c\x01"
	module := build(sections{wasm.SectionType: "\x01\x60\x01\x7f\x01\x7f"}, "\x00"+dispatch+jump+"\x0b\x0b\x20\x00")
	if got, _ := newMachine(t, engines["interpreter"]).call(module, 100, 0); !slices.Equal(got, []uint64{7}) {
		t.Errorf("got %v", got)
	}
}

func TestLinkedModulesShareTheMeter(t *testing.T) {
	caller := build(sections{
		wasm.SectionImport: "\x01\x03lib\x01f\x00\x00",
		wasm.SectionExport: "\x01\x01f\x00\x01",
	}, "\x00\x10\x00\x10\x00")
	for _, m := range bothEngines(t) {
		if _, err := m.instantiate(build(nil, "\x00\x41\x00\x1a"), "lib"); err != nil {
			t.Fatal(err)
		}
		if _, got := m.call(caller, 100); got != returned || m.meter.Spent() != 6 {
			t.Errorf("%s with %d fuel, want 6", got, m.meter.Spent())
		}
	}
}

func TestStartIsLeftToTheHost(t *testing.T) {
	m := newMachine(t, engines["compiler"])
	rewritten, err := rewrite.Rewrite(build(sections{wasm.SectionStart: "\x00"}, "\x00\x03\x40\x0c\x00\x0b"))
	if err != nil || !rewritten.HasStart {
		t.Fatal(rewritten, err)
	}
	module, err := m.runtime.Instantiate(t.Context(), rewritten.Binary)
	if err != nil {
		t.Fatal(err)
	}
	m.meter.Start(1000)
	if _, err := module.ExportedFunction(rewrite.StartExport).Call(t.Context()); !errors.Is(err, rewrite.ErrOutOfFuel) {
		t.Errorf("got %v", err)
	}
}

func TestMutableGlobalsAreExported(t *testing.T) {
	original := build(sections{wasm.SectionGlobal: "\x03\x7f\x01\x41\x05\x0b\x7f\x00\x41\x06\x0b\x7e\x01\x42\x07\x0b"}, "\x00")
	rewritten, err := rewrite.Rewrite(original)
	if err != nil {
		t.Fatal(err)
	}
	module, err := newMachine(t, engines["compiler"]).instantiate(original, "")
	if err != nil {
		t.Fatal(err)
	}
	var got []uint64
	for _, name := range rewritten.Globals {
		got = append(got, module.ExportedGlobal(name).Get())
	}
	if !slices.Equal(got, []uint64{5, 7}) {
		t.Errorf("got %v", got)
	}
}

func TestResettable(t *testing.T) {
	s := sections{wasm.SectionElement: "\x01\x01\x00\x00", wasm.SectionDataCount: "\x01", wasm.SectionData: "\x01\x01\x00"}
	for code, want := range map[string]bool{
		"\x25\x00": true, "\xfc\x10\x00": true, "\xfc\x08\x00\x00": true, "\x40\x00": true,
		"\x26\x00": false, "\xfc\x09\x00": false, "\xfc\x0c\x00\x00": false, "\xfc\x0d\x00": false,
		"\xfc\x0e\x00\x00": false, "\xfc\x0f\x00": false, "\xfc\x11\x00": false,
	} {
		if got, err := rewrite.Rewrite(build(s, "\x00\x00"+code+"\x00")); err != nil || got.Resettable != want {
			t.Errorf("%x: got %v, %v", code, got, err)
		}
	}
	vector := sections{wasm.SectionGlobal: "\x01\x7b\x01\xfd\x0c" + strings.Repeat("\x00", 16) + "\x0b"}
	if got, err := rewrite.Rewrite(build(vector, "\x00")); err != nil || got.Resettable {
		t.Errorf("a mutable vector: got %v, %v", got, err)
	}
}

func TestLargeAndDeepModules(t *testing.T) {
	deep := "\x00" + strings.Repeat("\x02\x40", 30_000) + strings.Repeat("\x0b", 30_000)
	long := "\x00" + strings.Repeat("\x41\x00\x1a", 1<<18)
	m := newMachine(t, engines["interpreter"])
	if _, got := m.call(build(nil, deep), 0); got != returned {
		t.Errorf("deep: %s", got)
	}
	if _, got := m.call(build(nil, long), 1<<19); got != returned || m.meter.Spent() != 1<<19 {
		t.Errorf("long: %s with %d fuel", got, m.meter.Spent())
	}
	if _, err := rewrite.Rewrite(build(nil, slices.Repeat([]string{long}, 90)...)); err != nil {
		t.Errorf("70 MB: %v", err)
	}
}

func TestOutputIgnoresCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	guest, _ := builds.Module("lexical")
	var outputs [][]byte
	for _, cores := range []int{1, 7} {
		runtime.GOMAXPROCS(cores)
		rewritten, err := rewrite.Rewrite(guest)
		if err != nil {
			t.Fatal(err)
		}
		outputs = append(outputs, rewritten.Binary)
	}
	if !bytes.Equal(outputs[0], outputs[1]) {
		t.Error("the outputs differ")
	}
}

func TestReferencesTakeNoHostMemory(t *testing.T) {
	const forever = "\x00\x03\x40\xd2\x00\xd1\x1a\x0c\x00\x0b" // loop (drop (ref.is_null (ref.func 0))) br 0
	for _, m := range bothEngines(t) {
		allocations := func(budget uint64) float64 {
			return testing.AllocsPerRun(1, func() { m.call(build(nil, forever), budget) })
		}
		if few, many := allocations(1_000), allocations(1_000_000); many > few+1_000 {
			t.Errorf("%v allocations for a hundred references, and %v for a hundred thousand", few, many)
		}
	}
}
