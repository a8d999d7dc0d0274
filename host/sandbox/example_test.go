package sandbox_test

// docs/sandbox.md quotes these examples; TestTheGuideQuotesTheExamples holds it to them.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing/fstest"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/sandbox"
)

func Example() {
	ctx, wasm := context.Background(), extismModule("count_vowels")

	engine, err := sandbox.New(ctx, sandbox.Options{})
	check(err)
	defer engine.Close()
	plugin, err := engine.Load(ctx, wasm, sandbox.Config{})
	check(err)
	result, err := plugin.Call(ctx, "count_vowels", []byte("Hello, World!"))
	check(err)
	fmt.Println(string(result.Output), result.Fuel)
	// Output: {"count":3,"total":3,"vowels":"aeiouAEIOU"} 12384
}

func ExampleFault() {
	ctx, engine, wasm := setUp(testModule("loop"))
	defer engine.Close()

	plugin, err := engine.Load(ctx, wasm, sandbox.Config{
		Limits: abi.Limits{Fuel: 1_000_000, Memory: 16 << 20},
	})
	check(err)
	_, err = plugin.Call(ctx, "run", nil) // an endless loop
	var fault *sandbox.Fault
	if errors.As(err, &fault) {
		fmt.Println(fault.Code)
	}
	// Output: out_of_fuel
}

func ExamplePlugin_Call_timeout() {
	ctx, engine, wasm := setUp(testModule("loop"))
	defer engine.Close()
	plugin, err := engine.Load(ctx, wasm, sandbox.Config{})
	check(err)

	ctx, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	_, err = plugin.Call(ctx, "run", nil)
	fmt.Println(err)
	// Output: context deadline exceeded
}

func ExampleConfig_schemas() {
	ctx, engine, wasm := setUp(extismModule("count_vowels"))
	defer engine.Close()

	plugin, err := engine.Load(ctx, wasm, sandbox.Config{
		Values: map[string]string{"vowels": "aeiouy"},
		Description: []byte(`{"abi": 1, "name": "vowels", "version": "1.0.0", "functions": [{
			"name": "count_vowels", "kind": "tool", "input_format": "text",
			"input": {"maxLength": 8}, "output": {"required": ["count"]}
		}]}`),
	})
	check(err)
	_, err = plugin.Call(ctx, "count_vowels", []byte("Hello, World!"))
	fmt.Println(err)
	// Output: count_vowels: invalid_input: the number of characters must be at most 8, found 13
}

func ExamplePlugin_Replay() {
	ctx, engine, wasm := setUp(testModule("http"))
	defer engine.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "you sent ", r.Header.Get("Authorization"))
	}))
	port := portOf(server)

	plugin, err := engine.Load(ctx, wasm, sandbox.Config{
		Grants: abi.Grants{
			HTTP:    []abi.HTTPGrant{{Host: "127.0.0.1", Ports: []int{port}}},
			Secrets: []abi.SecretGrant{{Name: "key", Host: "127.0.0.1"}},
		},
		Secrets: map[string]string{"key": "correct horse"},
	})
	check(err)
	// This plugin sends the request that it is given, to a server that echoes.
	request := []byte(`{"url": "` + server.URL + `", "headers": {"Authorization": "{{secret:key}}"}}`)
	result, err := plugin.Call(ctx, "run", request)
	check(err)
	fmt.Println(string(result.Output))

	stored, err := json.Marshal(result.Effects)
	check(err)
	server.Close()

	var effects []abi.Effect
	check(json.Unmarshal(stored, &effects))
	again, err := plugin.Replay(ctx, sandbox.Call{Function: "run", Input: request}, effects)
	check(err)
	fmt.Println(string(again.Output), again.Fuel == result.Fuel)
	// Output:
	// you sent [secret:key]
	// you sent [secret:key] true
}

func ExampleConfig_folders() {
	ctx, engine, wasm := setUp(readFile("testdata/read.wasm"))
	defer engine.Close()

	plugin, err := engine.Load(ctx, wasm, sandbox.Config{
		Folders: map[string]fs.FS{"/data": fstest.MapFS{"motd": {Data: []byte("Welcome")}}},
	})
	check(err)
	result, err := plugin.Call(ctx, sandbox.CommandFunction, nil) // prints /data/motd
	check(err)
	fmt.Println(string(result.Output))
	// Output: Welcome
}

func ExampleLink() {
	ctx, engine, wasm := setUp(extismModule("main"))
	defer engine.Close()
	library := extismModule("lib")

	plugin, err := engine.Load(ctx, wasm, sandbox.Config{
		Links: []sandbox.Link{{Name: "lib", Wasm: library}},
	})
	check(err)
	result, err := plugin.Call(ctx, "run_test", []byte("benjamin"))
	check(err)
	fmt.Println(string(result.Output))
	// Output: Hello, BENJAMIN
}
