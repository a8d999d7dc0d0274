package audit_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
)

func ExampleRuns() {
	artifacts, _ := os.MkdirTemp("", "artifacts")
	defer os.RemoveAll(artifacts)
	h, err := host.Open(host.Options{ArtifactsDir: artifacts})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	ctx := context.Background()
	result, err := h.Ask(ctx, "How long are logs kept?", host.RunOptions{
		Documents: []host.Document{{ID: "policy", Text: "Logs are kept for 90 days."}},
	})
	if err != nil {
		log.Fatal(err)
	}

	replay := func() audit.Verdict {
		audits, err := audit.Runs(ctx, h, []string{result.RunID}, audit.Options{Depth: audit.Replay})
		if err != nil {
			log.Fatal(err)
		}
		return audits[0].Verdict
	}
	fmt.Println("as sealed:", replay())
	if err := os.WriteFile(result.RunDir+"/note.txt", nil, 0o600); err != nil {
		log.Fatal(err)
	}
	fmt.Println("with a file added:", replay())
	// Output:
	// as sealed: passed
	// with a file added: damaged
}
