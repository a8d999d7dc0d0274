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

func ExampleSign() {
	artifacts, _ := os.MkdirTemp("", "artifacts")
	defer os.RemoveAll(artifacts)
	h, err := host.Open(host.Options{ArtifactsDir: artifacts})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	ctx := context.Background()
	result, err := h.Ask(ctx, "How long are invoices kept?", host.RunOptions{Corpus: "../../examples/handbook"})
	if err != nil {
		log.Fatal(err)
	}

	// The operator signs the run, and exports it with its signature.
	private, public, export := artifacts+"/operator.key", artifacts+"/operator.pub", artifacts+"/runs.zip"
	if _, err := audit.GenerateKey(private, public); err != nil {
		log.Fatal(err)
	}
	if _, err := audit.Sign(ctx, h, private, []string{result.RunID}); err != nil {
		log.Fatal(err)
	}
	if _, err := audit.ExportFile(ctx, h, export, []string{result.RunID}, audit.ExportOptions{}); err != nil {
		log.Fatal(err)
	}

	// An auditor needs only the export and the public key.
	audits, err := audit.Runs(ctx, h, []string{export}, audit.Options{Keys: []string{public}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(audits[0].Verdict, "without the corpus:", audits[0].CorpusWithheld)
	// Output: passed without the corpus: true
}
