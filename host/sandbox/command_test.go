package sandbox_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/sandbox"
)

func ExamplePlugin_Run() {
	ctx, engine, wasm := setUp(testModule("cp"))
	defer engine.Close()
	plugin, err := engine.Load(ctx, wasm, sandbox.Config{Command: &abi.Command{}})
	check(err)
	done, _, err := plugin.Run(ctx, sandbox.Invocation{
		Args:  []string{"a.txt", "b.txt"},
		Files: map[string]sandbox.Content{"a.txt": []byte("Hello")},
	})
	check(err)
	fmt.Println(string(done.Files["b.txt"]))
	// Output: Hello
}

func copying(content []byte) sandbox.Invocation {
	return sandbox.Invocation{Args: []string{"in/a", "b"}, Files: map[string]sandbox.Content{"in/a": content}}
}

func TestEachRunHasANewScratchFolder(t *testing.T) {
	plugin := load(t, testModule("cp"), sandbox.Config{Command: &abi.Command{Env: map[string]string{"B": "2", "A": "1"}}})
	want := sandbox.Completion{Stdout: []byte("A=1\x00B=2"), Files: map[string]sandbox.Content{"b": {0xff, 0}}}
	var fuel []uint64
	for range 2 { // cp refuses to replace a file
		got, result, err := plugin.Run(t.Context(), copying([]byte{0xff, 0}))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
		fuel = append(fuel, result.Fuel)
	}
	// The cost table is part of the profile.
	if fuel[0] != fuel[1] || fuel[0] != 2783 {
		t.Errorf("the runs used %d fuel", fuel)
	}
}

func TestACommandReadsGrantedFolders(t *testing.T) {
	plugin := load(t, testModule("cp"), sandbox.Config{
		Command: &abi.Command{Args: []string{"data/motd"}},
		Folders: map[string]fs.FS{"/data": fstest.MapFS{"motd": {Data: []byte("Welcome")}}},
	})
	if got, _, err := plugin.Run(t.Context(), sandbox.Invocation{Args: []string{"copy"}}); err != nil || string(got.Files["copy"]) != "Welcome" {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestFaultsOfACommand(t *testing.T) {
	const pages = 2 * 64 << 10 // the module's and the kernel's
	many := sandbox.Invocation{Files: map[string]sandbox.Content{}}
	for i := range 100 {
		many.Files[fmt.Sprint(i)] = []byte("x")
	}
	small, page := copying([]byte("x")), copying(bytes.Repeat([]byte("x"), 4096))
	for name, c := range map[string]struct {
		limits     abi.Limits
		invocation sandbox.Invocation
		want       abi.Fault
	}{
		"stderr says why":     {abi.Limits{}, sandbox.Invocation{Args: []string{"a", "b"}}, abi.Fault{Code: abi.PluginError, Detail: "cp: cannot open (exit status 1)"}},
		"a path outside":      {abi.Limits{}, sandbox.Invocation{Files: map[string]sandbox.Content{"../a": nil}}, abi.Fault{Code: abi.PluginError, Detail: "cannot create the file ../a"}},
		"a zero byte":         {abi.Limits{}, sandbox.Invocation{Args: []string{"a\x00"}}, abi.Fault{Code: abi.PluginError, Detail: "malformed args, stdin or files"}},
		"files given":         {abi.Limits{Memory: pages + 100_000}, many, abi.Fault{Code: abi.OutOfMemory}},
		"files written":       {abi.Limits{Memory: pages + 10_000}, small, abi.Fault{Code: abi.OutOfMemory}},
		"fuel to give files":  {abi.Limits{Fuel: 10_000, FuelPerByte: 1}, many, abi.Fault{Code: abi.OutOfFuel}},
		"files are an output": {abi.Limits{Output: 4000}, page, abi.Fault{Code: abi.OutputTooLarge}},
	} {
		plugin := load(t, testModule("cp"), sandbox.Config{Command: &abi.Command{}, Limits: c.limits})
		if _, result, err := plugin.Run(t.Context(), c.invocation); result.Fault == nil || *result.Fault != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
