package runs_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

func ExampleList() {
	artifacts, _ := os.MkdirTemp("", "artifacts")
	defer os.RemoveAll(artifacts)
	h, err := host.Open(host.Options{ArtifactsDir: artifacts})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	ctx := context.Background()
	for _, question := range []string{"How long are invoices kept?", "Who won the cup?"} {
		if _, err := h.Ask(ctx, question, host.RunOptions{Corpus: "../../examples/handbook"}); err != nil {
			log.Fatal(err)
		}
	}

	unanswered, _, err := runs.List(ctx, h, runs.Query{Outcome: record.Insufficient})
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range unanswered {
		fmt.Println(run.Question)
	}
	// Output: Who won the cup?
}
