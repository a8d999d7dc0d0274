package author_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
)

// Start a tool in Go, build it, and run the cases that it comes with.
func Example() {
	parent, err := os.MkdirTemp("", "plugins")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(parent)

	ctx, dir := context.Background(), filepath.Join(parent, "words")
	if _, err := author.New(dir, "go", abi.KindTool); err != nil {
		log.Panic(err)
	}
	module, err := author.Build(ctx, dir, author.BuildOptions{})
	if err != nil {
		log.Panic(err)
	}
	report, err := author.Test(ctx, dir, module, author.TestOptions{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(filepath.Base(module.Path), "exports", module.Exports)
	fmt.Println(report.Failed, "of", len(report.Cases), "cases failed")
	// Output:
	// words.wasm exports [count]
	// 0 of 4 cases failed
}
