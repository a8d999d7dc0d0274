package report_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/report"
)

func ExampleWrite() {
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

	review, err := h.Review(ctx, result.RunID)
	if err != nil {
		log.Fatal(err)
	}
	defer review.Close()
	var page strings.Builder
	if err := report.Write(&page, review); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(page.String(), "<mark>Invoices are kept for seven years"))
	// Output: true
}
