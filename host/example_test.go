package host_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

func ExampleHost_Ask() {
	artifacts, _ := os.MkdirTemp("", "artifacts")
	defer os.RemoveAll(artifacts)
	h, err := host.Open(host.Options{ArtifactsDir: artifacts})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	result, err := h.Ask(context.Background(), "How long are invoices kept?", host.RunOptions{Corpus: "../examples/handbook"})
	if err != nil {
		log.Fatal(err)
	}
	source := result.Claims[0].Supports[0]
	fmt.Println(result.Outcome)
	fmt.Println(source.Quote)
	fmt.Println(source.DocID, *source.DocSpan)
	// Output:
	// answered
	// Invoices are kept for seven years after the end of the financial year.
	// records.md [107 177]
}

func ExampleRunner_Converse() {
	artifacts, _ := os.MkdirTemp("", "artifacts")
	defer os.RemoveAll(artifacts)
	h, err := host.Open(host.Options{ArtifactsDir: artifacts})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	ctx := context.Background()
	runner, err := h.Runner(ctx, host.RunOptions{
		Preset: host.AgentPreset, Documents: []host.Document{{ID: "policy", Text: "Logs are kept for 90 days."}},
	})
	if err != nil {
		log.Fatal(err)
	}
	spec, _ := record.NewSpec("How long are logs kept?", nil)
	conversation, err := runner.Converse(ctx, spec, host.Agent{Name: "example"})
	if err != nil {
		log.Fatal(err)
	}

	hits, err := conversation.Search(ctx, "logs kept", 1)
	if err != nil {
		log.Fatal(err)
	}
	for _, quote := range []string{"Logs are kept for 30 days.", "Logs are kept for 90 days."} {
		claim, _, err := conversation.Claim(ctx, abi.Claim{
			Kind: abi.Observed, Statement: quote, ConfidenceMethod: "none",
			Supports: []abi.Support{{Ref: hits[0].EvidenceID, Quote: quote}},
		})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(claim.Status)
	}
	result, err := conversation.Finish(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*result.Answer)
	// Output:
	// rejected
	// validated
	// Logs are kept for 90 days.
}

func ExampleInjected() {
	type text struct {
		Text string `json:"text"`
	}
	words := host.Injected{
		Description: abi.Description{Name: "words", Version: "1.0.0", Functions: []abi.Function{
			{Name: "count", Kind: abi.KindTool, Input: abi.JSON(`{"type": "object", "required": ["text"]}`)},
		}},
		Handlers: map[string]host.Handler{"count": host.Typed(func(_ context.Context, in text) (int, error) {
			return len(strings.Fields(in.Text)), nil
		})},
	}
	artifacts, _ := os.MkdirTemp("", "artifacts")
	defer os.RemoveAll(artifacts)
	h, err := host.Open(host.Options{ArtifactsDir: artifacts, Inject: []host.Injected{words}})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	ctx := context.Background()
	runner, err := h.Runner(ctx, host.RunOptions{})
	if err != nil {
		log.Fatal(err)
	}

	for _, input := range []string{`{"text": "one two three"}`, `{}`} {
		result, err := runner.Call(ctx, host.Call{Plugin: "words", Function: "count", Input: []byte(input)})
		if err != nil {
			log.Fatal(err)
		}
		if result.Call.OK {
			fmt.Println(result.Call.Output)
		} else {
			fmt.Println(result.Call.Error.Code)
		}
	}
	// Output:
	// 3
	// invalid_input
}
