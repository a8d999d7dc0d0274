// Command reasoning has a model answer a question from documents, a web page
// and a calculator. It asks twice, and the page changes in between. It then
// replays both runs with the model and the site gone, and no key set.
//
//	go run ./examples/reasoning
package main

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
)

const (
	question    = "What is the mileage for the trip to the harbour?"
	keyVariable = "SPANSEAL_SECRET_MODEL_KEY"
)

var (
	//go:embed spanseal.yaml
	project string
	//go:embed documents
	documents embed.FS
)

func main() {
	dir, err := os.MkdirTemp("", "spanseal-reasoning")
	if err == nil {
		err = demonstrate(context.Background(), os.Stdout, dir, rand.Text())
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("\nSee them with `spanseal runs`, `diff` and `report` in %s\n", dir)
}

func demonstrate(ctx context.Context, out io.Writer, dir, key string) error {
	options := host.Options{ProjectDir: dir, ArtifactsDir: filepath.Join(dir, "artifacts")}
	if err := ask(ctx, out, options, key); err != nil {
		return err
	}
	fmt.Fprintln(out, "\nThe mocks are stopped, and the key is unset.")
	return replay(ctx, out, options)
}

func ask(ctx context.Context, out io.Writer, options host.Options, key string) error {
	mocks := startMocks(key)
	defer mocks.stop()
	defer os.Unsetenv(keyVariable)
	if err := errors.Join(
		os.Setenv(keyVariable, key),
		os.CopyFS(options.ProjectDir, documents),
		os.WriteFile(filepath.Join(options.ProjectDir, "spanseal.yaml"), []byte(mocks.point(project)), 0o600),
	); err != nil {
		return err
	}
	h, err := host.Open(options)
	if err != nil {
		return err
	}
	defer h.Close()

	fmt.Fprintln(out, question)
	for range tariffs {
		result, err := h.Ask(ctx, question, host.RunOptions{Corpus: "policies", Preset: "research"})
		if err != nil {
			return err
		}
		if result.Answer == nil {
			return fmt.Errorf("the run is %s: %v", result.Outcome, result.Findings)
		}
		fmt.Fprintf(out, "  %.19s  %s\n", result.RunID, *result.Answer)
	}
	return nil
}

func replay(ctx context.Context, out io.Writer, options host.Options) error {
	h, err := host.Open(options)
	if err != nil {
		return err
	}
	defer h.Close()
	audits, err := audit.Runs(ctx, h, []string{options.ArtifactsDir}, audit.Options{Depth: audit.Replay})
	for _, checked := range audits {
		if checked.Verdict != audit.Passed {
			return fmt.Errorf("%s: %s: %q", checked.RunID, checked.Verdict, checked.Reasons)
		}
		fmt.Fprintf(out, "  %.19s  replays exactly: %d calls, %d recorded requests\n", checked.RunID, checked.Summary.Calls, checked.Summary.Effects)
	}
	return err
}
