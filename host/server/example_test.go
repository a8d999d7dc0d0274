package server_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/server"
)

func Example() {
	artifacts, _ := os.MkdirTemp("", "artifacts")
	defer os.RemoveAll(artifacts)
	h, err := host.Open(host.Options{ArtifactsDir: artifacts})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	ctx, stop := context.WithCancel(context.Background())
	token := rand.Text()
	front, err := server.New(ctx, h, server.Options{
		Token: token, Run: host.RunOptions{Corpus: "../../examples/handbook"}, Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}

	go func() {
		defer stop()
		body := strings.NewReader(`{"spec": {"description": "How long are invoices kept?"}}`)
		request, _ := http.NewRequest(http.MethodPost, "http://"+listener.Addr().String()+"/v1/runs", body)
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			log.Fatal(err)
		}
		defer response.Body.Close()
		var result host.Result
		if err := json.UnmarshalRead(response.Body, &result); err != nil {
			log.Fatal(err)
		}
		fmt.Println(*result.Answer)
	}()
	if err := front.Serve(ctx, listener); err != nil {
		log.Fatal(err)
	}
	// Output: Records › Financial records: Invoices are kept for seven years after the end of the financial year.
}
