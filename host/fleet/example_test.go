package fleet_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/fleet"
)

func Example() {
	dir, _ := os.MkdirTemp("", "fleet")
	defer os.RemoveAll(dir)
	queue, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir, NoSigs: true})
	if err != nil {
		log.Fatal(err)
	}
	queue.Start()
	defer queue.Shutdown()
	queue.ReadyForConnections(time.Minute)
	options := fleet.Options{URL: queue.ClientURL()}
	ctx, stop := context.WithCancel(context.Background())

	// On each worker:
	worker, err := host.Open(host.Options{ArtifactsDir: dir + "/worker"})
	if err != nil {
		log.Fatal(err)
	}
	defer worker.Close()
	var working sync.WaitGroup
	working.Go(func() {
		tally, err := fleet.Work(ctx, worker, fleet.Allowance{}, options)
		fmt.Println(tally.Done, "done;", err)
	})
	defer working.Wait()
	defer stop()

	// On the submitter:
	h, err := host.Open(host.Options{ArtifactsDir: dir + "/submitter"})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	client, err := fleet.Connect(ctx, options)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	result, err := h.Ask(ctx, "How long are invoices kept?", host.RunOptions{Corpus: "../../examples/handbook", Workers: client})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*result.Answer)
	// Output:
	// Records › Financial records: Invoices are kept for seven years after the end of the financial year.
	// 1 done; <nil>
}
