// Command sandbox runs one function of a WebAssembly plugin, with no grants and
// a deadline, and prints its output and the fuel that it used.
//
//	go run ./examples/sandbox count_vowels.wasm count_vowels "Hello, World!"
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/spanseal/spanseal/host/sandbox"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: sandbox MODULE FUNCTION INPUT")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatalln(err, sandbox.Hint(err))
	}
}

func run(ctx context.Context, out io.Writer, path, function, input string) error {
	wasm, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	engine, err := sandbox.New(ctx, sandbox.Options{})
	if err != nil {
		return err
	}
	defer engine.Close()
	plugin, err := engine.Load(ctx, wasm, sandbox.Config{})
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	result, err := plugin.Call(ctx, function, []byte(input))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s\n%d fuel\n", result.Output, result.Fuel)
	return err
}
