package mcp_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/mcp"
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
	agents, err := mcp.New(ctx, h, mcp.Options{
		Run:   host.RunOptions{Corpus: "../../examples/handbook"},
		Ended: func(result *host.Result, _ error) { fmt.Println("sealed as", result.Outcome) },
	})
	if err != nil {
		log.Fatal(err)
	}
	// This handler asks for no token: package server adds one.
	site := httptest.NewServer(agents)
	defer site.Close()
	defer agents.Close()

	session, err := sdk.NewClient(&sdk.Implementation{Name: "example"}, nil).Connect(ctx, &sdk.StreamableClientTransport{Endpoint: site.URL}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	for _, call := range []*sdk.CallToolParams{{Name: "search", Arguments: map[string]string{"query": "Who won the cup?"}}, {Name: "finish"}} {
		if _, err := session.CallTool(ctx, call); err != nil {
			log.Fatal(err)
		}
	}
	// Output: sealed as insufficient
}
