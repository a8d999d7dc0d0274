// Command goapi embeds spanseal, with a tool and a reasoner that are Go code.
// The host still checks each claim against its source, and seals the run.
//
//	go run ./examples/goapi
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/record"
)

// shop is the plugin. Its name and version are part of each run's identity.
var shop = host.Injected{
	Description: abi.Description{Name: "shop", Version: "1.0.0", Functions: []abi.Function{
		{
			Name: "stock", Kind: abi.KindTool, OutputFormat: abi.FormatText,
			Input: abi.JSON(`{"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]}`),
		},
		{Name: "reason", Kind: abi.KindReasoner},
	}},
	Handlers: map[string]host.Handler{"stock": stock, "reason": host.Typed(reason)},
}

// shelves stands for the program's own database.
var shelves = map[string]string{"BOX-1": "14 archive boxes", "PEN-2": "300 pens"}

// stock gets only input that satisfies its schema.
func stock(_ context.Context, input []byte) ([]byte, error) {
	var asked struct{ SKU string }
	if err := json.Unmarshal(input, &asked); err != nil {
		return nil, err
	}
	held, known := shelves[asked.SKU]
	if !known {
		return nil, fmt.Errorf("there is no article %q", asked.SKU)
	}
	return fmt.Appendf(nil, "The Leeds warehouse holds %s.", held), nil
}

// reason asks the tool in its first round. In the second it quotes the reply,
// and also misreports it, to show what becomes of such a claim.
func reason(_ context.Context, history abi.ReasonInput) (abi.ReasonOutput, error) {
	if history.Round == 0 {
		return abi.ReasonOutput{Requests: []abi.ToolRequest{{Tool: "shop.stock", Input: abi.JSON(`{"sku": "BOX-1"}`)}}}, nil
	}
	if len(history.Evidence) == 0 {
		return abi.ReasonOutput{}, nil // the tool failed, so abstain
	}
	reply := history.Evidence[0]
	claim := func(kind abi.ClaimKind, statement string) abi.Claim {
		return abi.Claim{Kind: kind, Statement: statement, Confidence: 1, ConfidenceMethod: "rule", Supports: []abi.Support{{Ref: reply.ID}}}
	}
	return abi.ReasonOutput{Claims: []abi.Claim{
		claim(abi.Observed, reply.Text),
		claim(abi.Derived, "The Leeds warehouse holds 40 archive boxes."),
	}}, nil
}

func main() {
	artifacts, err := os.MkdirTemp("", "spanseal-goapi")
	if err == nil {
		defer os.RemoveAll(artifacts)
		err = run(context.Background(), os.Stdout, artifacts)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, artifacts string) error {
	h, err := host.Open(host.Options{ArtifactsDir: artifacts, Inject: []host.Injected{shop}})
	if err != nil {
		return err
	}
	defer h.Close()

	result, err := h.Ask(ctx, "How many archive boxes are in stock?", host.RunOptions{Reasoner: "shop.reason", Tools: []record.Ref{"shop.stock"}})
	if err != nil {
		return err
	}
	for _, claim := range result.Claims {
		fmt.Fprintf(out, "%s: %s\n", claim.Status, claim.Statement)
	}

	audits, err := audit.Runs(ctx, h, []string{result.RunID}, audit.Options{Depth: audit.Replay})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "replay %s, with %d results of Go code taken as recorded\n", audits[0].Verdict, audits[0].NotReexecuted)
	return nil
}
