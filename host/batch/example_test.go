package batch_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/batch"
)

func ExampleRun() {
	artifacts, _ := os.MkdirTemp("", "artifacts")
	defer os.RemoveAll(artifacts)
	h, err := host.Open(host.Options{ArtifactsDir: artifacts})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	ctx := context.Background()
	runner, err := h.Runner(ctx, host.RunOptions{Corpus: "../../examples/handbook"})
	if err != nil {
		log.Fatal(err)
	}

	specs := strings.NewReader(`{"description": "How long are invoices kept?"}
{"description": ""}
{"description": "Who won the cup?"}`)
	summary, err := batch.Run(ctx, batch.Read(specs), runner.Run, batch.Options{}, func(job batch.Job) error {
		if job.Err != nil {
			fmt.Println(job.Line, "not run")
		} else {
			fmt.Println(job.Line, job.Result.Outcome)
		}
		return nil
	})
	fmt.Println(summary.Jobs(), "jobs;", err)
	// Output:
	// 1 answered
	// 2 not run
	// 3 insufficient
	// 3 jobs; <nil>
}
