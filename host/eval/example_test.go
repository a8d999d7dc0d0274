package eval_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/eval"
	"github.com/spanseal/spanseal/host/record"
)

func Example() {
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

	invoices, _ := record.NewSpec("How long are invoices kept?", nil)
	cup, _ := record.NewSpec("Who won the cup?", nil)
	suite := eval.Suite{Cases: []eval.Case{
		{Spec: invoices, Expected: eval.Expected{Contains: "seven years"}},
		{Spec: invoices, Expected: eval.Expected{Contains: "three years"}},
		{Spec: cup, Expected: eval.Expected{Abstain: true}},
	}}
	report, err := suite.Run(ctx, runner, eval.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("right:", report.Metrics[eval.MetricRight], "abstained:", report.Metrics[eval.MetricAbstained])
	// Output: right: 0.5 abstained: 1
}
