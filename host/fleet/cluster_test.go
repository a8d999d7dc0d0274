//go:build unix

package fleet_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/batch"
	"github.com/spanseal/spanseal/host/fleet"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

// eventually waits for a cluster, which takes as long as the machine is busy.
func eventually(t *testing.T, try func(context.Context) error) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		err := try(ctx)
		if cancel(); err == nil {
			return
		} else if time.Since(start) > 3*time.Minute {
			t.Fatal(err)
		}
	}
}

// replicated fails unless a group has a leader and two followers that have caught up.
func replicated(name string, group *jetstream.ClusterInfo) error {
	if group.Leader == "" || len(group.Replicas) != 2 || !group.Replicas[0].Current || !group.Replicas[1].Current {
		return fmt.Errorf("%s is not replicated: %+v", name, group)
	}
	return nil
}

func TestAClusterLosesItsLeaderAndNoJob(t *testing.T) {
	t.Parallel()
	nodes := testkit.StartNATSCluster(t)
	conn := must(nats.Connect(nodes[0].URL))(t)
	js := must(jetstream.New(conn))(t)
	defer conn.Close()
	// The queue is one with a single copy, and with an operator's edit.
	eventually(t, func(ctx context.Context) error {
		queue, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "SPANSEAL_JOBS", Subjects: []string{"spanseal.job.>"}, Retention: jetstream.WorkQueuePolicy, MaxBytes: 100 << 20})
		if err == nil {
			_, err = queue.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: "workers", AckWait: 5 * time.Second})
		}
		return err
	})
	y := &yard{T: t, Options: fleet.Options{URL: nodes[0].URL, Patience: 3 * time.Minute}}
	y.client()

	var leader string
	for _, name := range []string{"OBJ_SPANSEAL_BLOBS", "SPANSEAL_REPLIES", "SPANSEAL_JOBS"} {
		eventually(t, func(ctx context.Context) error {
			stream, err := js.Stream(ctx, name)
			if err != nil {
				return err
			}
			info := stream.CachedInfo()
			if leader = info.Cluster.Leader; name == "SPANSEAL_JOBS" && info.Config.MaxBytes != 100<<20 {
				t.Fatalf("the operator's edit is lost: %+v", info.Config)
			}
			return replicated(name, info.Cluster)
		})
	}
	eventually(t, func(ctx context.Context) error {
		queue, err := js.Consumer(ctx, "SPANSEAL_JOBS", "workers")
		if err != nil {
			return err
		}
		return replicated("the consumer", queue.CachedInfo().Cluster)
	})

	// The submitter knows only the node that it will lose, and the worker another.
	lost := int(leader[len(leader)-1] - '0')
	y.URL = nodes[(lost+1)%3].URL
	stop := y.work(plainWorker(t))
	y.URL = nodes[lost].URL
	submitter := newMachine(t, clerkProject)
	far, near := submitter.runner(t, fleet.Delegate(y.client())), newMachine(t, clerkProject).runner(t, nil)

	jobs := make([]batch.Job, 120)
	for i := range jobs {
		jobs[i] = batch.Job{Line: i, Spec: question(t, fmt.Sprintf("How long are invoices kept in case %d?", i))}
	}
	ids := func(runner *host.Runner, after func(line int)) (ids []string) {
		must(batch.Run(t.Context(), slices.Values(jobs), runner.Run, batch.Options{Concurrency: 16}, func(job batch.Job) error {
			if job.Err == nil {
				ids = append(ids, job.Result.RunID)
				after(job.Line)
			}
			return job.Err
		}))(t)
		return ids
	}
	got := ids(far, func(line int) {
		if line == 10 {
			nodes[lost].Kill()
		}
	})
	if want := ids(near, func(int) {}); len(got) != len(jobs) || !slices.Equal(got, want) {
		t.Errorf("the fleet's runs are\n%s\nand the local ones\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}

	// What is left takes new blobs, and an order and a reply of many messages.
	large := host.Call{Plugin: "echo", Function: "run", Input: bytes.Repeat([]byte("more than a message holds "), 10_000)}
	if got, want := must(far.Call(t.Context(), large))(t), must(near.Call(t.Context(), large))(t); got.RunID != want.RunID {
		t.Errorf("the large call gave %s, want %s", got.RunID, want.RunID)
	}
	if tally := stop(); tally.Refused+tally.Failed > 0 {
		t.Errorf("the worker counts %+v", tally)
	}
}
