package symbols

import (
	"bytes"
	"debug/gosym"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

func buildC(t testing.TB, flags ...string) []byte {
	dir := t.TempDir()
	source := "static int get(int *p) {\n return *p;\n}\nint run(int *p) {\n return get(p) + 1;\n}\n"
	must.OK(t, os.WriteFile(filepath.Join(dir, "a.c"), []byte(source), 0o600))
	for _, args := range [][]string{append(flags, "-O2", "-c", "a.c"), {"-nostdlib", "-Wl,--no-entry,--export=run", "a.o", "-o", "a.wasm"}} {
		build := exec.Command(testkit.Tool(t, "clang"), append(args, "--target=wasm32")...)
		build.Dir, build.Stderr = dir, os.Stderr
		must.OK(t, build.Run())
	}
	return must.Get(os.ReadFile(filepath.Join(dir, "a.wasm")))
}

// locateSome returns the frames at the first bytes of the last functions.
func locateSome(module []byte) (found [][]Frame) {
	table, err := Read(module)
	if err != nil {
		return nil
	}
	for _, body := range table.module.Bodies[max(len(table.module.Bodies)-10, 0):] {
		for offset := range min(body.Size(), 50) {
			found = append(found, table.Locate(uint32(body.Start()+offset)).Frames)
		}
	}
	return found
}

func TestInlinedFunctionsAreFrames(t *testing.T) {
	for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
		found := locateSome(buildC(t, version, "-fdebug-compilation-dir=."))
		want := []Frame{{"get", "a.c", 2}, {"run", "a.c", 5}}
		if !slices.ContainsFunc(found, func(frames []Frame) bool { return slices.Equal(frames, want) }) {
			t.Errorf("%s: no %v in %v", version, want, found)
		}
	}
}

func TestDamagedTablesStillGiveAFunction(t *testing.T) {
	c, golang := buildC(t, "-g"), testkit.BuildGuest(t, "../testdata/crasher")
	info := must.Get(wasm.CustomSection(c, ".debug_info"))
	random := rand.New(rand.NewPCG(1, 0))
	for _, part := range []struct {
		module          []byte
		at, size, tries int
	}{
		{c, bytes.Index(c, info), 300, 500},
		{golang, bytes.Index(golang, []byte(pclntabMagic)), headerSize, 30},
	} {
		for range part.tries {
			damaged := slices.Clone(part.module)
			damaged[min(part.at+random.IntN(part.size), len(damaged)-1)] = byte(random.Uint32())
			for _, frames := range locateSome(damaged) {
				if len(frames) == 0 {
					t.Fatal("a location has no frame")
				}
			}
		}
	}
}

func TestGosTableReadsAsGoReadsIt(t *testing.T) {
	data := findPclntab(must.Get(wasm.Decode(testkit.BuildGuest(t, "../testdata/crasher"))))
	ours := readPclntab(data)
	// gosym expects each entry to be a counter.
	shifted := slices.Clone(data)
	functions := shifted[len(data)-len(ours.functions):]
	for i := range ours.count + 1 {
		le.PutUint32(functions[8*i:], uint32(ours.entry(i)))
		if i < ours.count {
			le.PutUint32(functions[le.Uint32(functions[8*i+4:]):], uint32(ours.entry(i)))
		}
	}
	theirs, compared := must.Get(gosym.NewTable(nil, gosym.NewLineTable(shifted, 0))), 0
	for i := range ours.count {
		for pc := ours.entry(i); pc < ours.entry(i)+20; pc++ {
			if file, line, function := theirs.PCToLine(pc); line > 0 {
				compared++
				if got, _, _ := ours.find(pc); got != newFrame(withoutTypes(function.Name), file, line) {
					t.Fatalf("%#x: got %v, want %s at %s:%d", pc, got, function.Name, file, line)
				}
			}
		}
	}
	if compared < ours.count {
		t.Errorf("only %d counters have a line", compared)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(buildC(f, "-g"))
	f.Fuzz(func(_ *testing.T, module []byte) {
		locateSome(module)
		if table := readPclntab(module); table != nil {
			table.find(table.entry(0) + 1)
		}
	})
}
