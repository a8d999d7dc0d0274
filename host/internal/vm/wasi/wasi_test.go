package wasi

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"pgregory.net/rapid"

	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
)

var errEnded = errors.New("the call ended")

// guest is a [Host] with a small memory.
type guest struct {
	System
	memory []byte
	waited uint64
	// taken counts against a memory limit of a mebibyte.
	taken uint64
}

func newGuest() *guest {
	g := &guest{memory: make([]byte, 512)}
	mounts := []Mount{{"/data", fstest.MapFS{"a": {Data: []byte("alpha")}, "d/b": {}}}}
	g.Start(g, Boot(mounts), [32]byte{1}, []byte("input"))
	return g
}

func (g *guest) Memory(at, length uint64) []byte {
	if at+length > uint64(len(g.memory)) {
		panic(errEnded)
	}
	return g.memory[at : at+length]
}

func (g *guest) Take(bytes uint64) {
	if bytes > 1<<20-g.taken {
		panic(errEnded)
	}
	g.taken += bytes
}
func (g *guest) Release(bytes uint64)    { g.taken -= bytes }
func (*guest) Charge(uint64)             {}
func (*guest) Write(uint32, []byte)      {}
func (*guest) Now(virtual uint64) uint64 { return virtual }
func (g *guest) Wait(nanoseconds uint64) { g.waited += nanoseconds }
func (*guest) Exit(uint32)               { panic(errEnded) }
func (*guest) Abort(err error)           { panic(err) }

func TestFunctionsAreThoseOfWazero(t *testing.T) {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	compiled, err := wasi_snapshot_preview1.NewBuilder(runtime).Compile(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	letters := strings.NewReplacer(string([]byte{api.ValueTypeI32}), "i", string([]byte{api.ValueTypeI64}), "I")
	var ours, theirs []string
	for name, f := range compiled.ExportedFunctions() {
		theirs = append(theirs, name+" "+letters.Replace(string(f.ParamTypes())+":"+string(f.ResultTypes())))
	}
	for _, f := range Functions {
		ours = append(ours, f.Name+" "+f.Signature)
	}
	slices.Sort(ours)
	if slices.Sort(theirs); !slices.Equal(ours, theirs) {
		t.Fatalf("got  %q\nwant %q", ours, theirs)
	}
}

func TestPathsStayInsideTheirMount(t *testing.T) {
	const mount = 3
	for name, want := range map[string]Errno{
		"a": success, "d/../a": success, "./d/": success,
		"": noEntry, "b": noEntry, "\xff": noEntry, "a/": notDirectory,
		"..": notCapable, "d/../../a": notCapable, "/a": notCapable,
	} {
		g := newGuest()
		if got := g.statPath([]uint64{mount, 0, 0, uint64(copy(g.memory, name)), 256}); got != want {
			t.Errorf("%q gave error %d, want %d", name, got, want)
		}
	}
}

func TestPollJumpsToTheEarliestDeadline(t *testing.T) {
	g := newGuest()
	for i, wait := range []uint64{900, 500} {
		le.PutUint64(g.memory[i*subscriptionSize:], wait) // as user data
		le.PutUint64(g.memory[i*subscriptionSize+24:], wait)
	}
	errno := g.poll([]uint64{0, 200, 2, 300})
	if got := []uint64{uint64(errno), le.Uint64(g.memory[300:]), le.Uint64(g.memory[200:]), g.waited, g.elapsed}; !slices.Equal(got, []uint64{0, 1, 500, 500, 500}) {
		t.Fatalf("error, events, first event, wait and clock are %v", got)
	}
}

// The profile promises ChaCha8Rand's words in little-endian order, however
// the guest divides its reads.
func TestRandomIsOneStream(t *testing.T) {
	g, source := newGuest(), rand.NewChaCha8([32]byte{1})
	g.randomGet([]uint64{0, 3})
	g.randomGet([]uint64{3, 13})
	if want := le.AppendUint64(le.AppendUint64(nil, source.Uint64()), source.Uint64()); !bytes.Equal(g.memory[:16], want) {
		t.Fatalf("got %x, want %x", g.memory[:16], want)
	}
}

func TestAnyArgumentsGiveAnErrorNumberOrATrap(t *testing.T) {
	argument := rapid.OneOf(rapid.Uint64Range(0, 5), rapid.Uint64Range(0, 5), rapid.Uint64Range(0, 600), rapid.Uint64())
	rapid.Check(t, func(t *rapid.T) {
		g := newGuest()
		if rapid.Bool().Draw(t, "command") {
			g = newCommand(t, Command{Args: []string{"x"}, Files: map[string][]byte{"a": []byte("alpha")}})
			g.openPath("a", 0, rightToRead|rightToWrite)
		} else {
			g.open([]uint64{3, 0, 0, uint64(copy(g.memory, "a")), 0, 0, 0, 0, 0})
		}
		for at := 0; at < 64; at += 4 {
			le.PutUint32(g.memory[at:], uint32(argument.Draw(t, "word")))
		}
		for range 100 {
			f := rapid.SampledFrom(Functions).Draw(t, "function")
			params, _, _ := strings.Cut(f.Signature, ":")
			args := make([]uint64, len(params))
			for i := range args {
				if args[i] = argument.Draw(t, "argument"); params[i] == 'i' {
					args[i] = uint64(uint32(args[i]))
				}
			}
			func() {
				defer func() {
					if cause := recover(); cause != nil && cause != any(errEnded) {
						t.Fatalf("%s%v: %v", f.Name, args, cause)
					}
				}()
				f.Dispatch()(&g.System, args)
			}()
		}
	})
}
