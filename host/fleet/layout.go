package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// Subjects. A job's key, "<submitter>.<number>", follows each prefix.
const (
	jobPrefix   = "spanseal.job."   // the order, in the work queue
	replyPrefix = "spanseal.reply." // the reply, stored
	donePrefix  = "spanseal.done."  // the reply, as the server passes it on once stored
	beginPrefix = "spanseal.begin." // a worker asks the submitter for leave to have effects
	rollCall    = "spanseal.workers"
)

// Headers.
const (
	// objectHeader names the object that holds a body too large for a message.
	objectHeader = "Spanseal-Object"
	// failedHeader marks a reply whose body is a [failure].
	failedHeader = "Spanseal-Failed"
)

const (
	jobStream    = "SPANSEAL_JOBS"
	replyStream  = "SPANSEAL_REPLIES"
	blobBucket   = "SPANSEAL_BLOBS"
	blobStream   = "OBJ_" + blobBucket
	consumerName = "workers"
)

const (
	maxBlobBytes = 4 << 30
	// replicas is the fewest copies of a stream of which any one may be lost.
	replicas = 3
)

// failure is why a job has no other reply.
type failure struct {
	Message string `json:"error"`
	Hint    string `json:"hint,omitzero"`
	Refused bool   `json:"refused,omitzero"`
}

func (f failure) Error() string { return f.Message }

func (f failure) Is(target error) bool { return f.Refused && target == ErrRefused }

// layout is what a fleet keeps on its server. Each part is bounded by size and
// by age, and is created only if absent, so that an operator's edits stay.
// On a cluster each has at least [replicas] copies.
type layout struct {
	jobs, replies jetstream.Stream
	queue         jetstream.Consumer
	ackWait       time.Duration
	blobs         jetstream.ObjectStore
	blobAge       time.Duration
}

func (l *link) openLayout(ctx context.Context) (opened *layout, err error) {
	opened = new(layout)
	opened.jobs, err = l.openStream(ctx, jobStream, l.creator(ctx, jetstream.StreamConfig{
		Name: jobStream, Subjects: []string{jobPrefix + ">"}, Retention: jetstream.WorkQueuePolicy,
		MaxBytes: 256 << 20, MaxAge: 4 * time.Hour, Discard: jetstream.DiscardNew,
	}))
	if err != nil {
		return nil, err
	}
	// Replies need no consumer and no acknowledgement: a submitter that misses
	// one looks it up, and the oldest make room for the newest.
	opened.replies, err = l.openStream(ctx, replyStream, l.creator(ctx, jetstream.StreamConfig{
		Name: replyStream, Subjects: []string{replyPrefix + ">"},
		MaxBytes: 1 << 30, MaxAge: time.Hour, Discard: jetstream.DiscardOld,
		RePublish: &jetstream.RePublish{Source: replyPrefix + ">", Destination: donePrefix + ">"},
	}))
	if err != nil {
		return nil, err
	}
	if opened.queue, err = opened.jobs.Consumer(ctx, consumerName); errors.Is(err, jetstream.ErrConsumerNotFound) {
		// At MaxDeliver the server would drop a job and tell nobody who waits for
		// it, so workers count deliveries instead, and report the last. A consumer
		// has as many copies as its stream.
		opened.queue, err = opened.jobs.CreateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, AckWait: 15 * time.Second, MaxDeliver: -1, MaxAckPending: 1 << 16,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("consumer %s: %w", consumerName, err)
	}
	opened.ackWait = opened.queue.CachedInfo().Config.AckWait

	chunks, err := l.openStream(ctx, blobStream, func(copies int) error {
		_, err := l.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: blobBucket, MaxBytes: maxBlobBytes, TTL: 12 * time.Hour, Replicas: copies})
		return err
	})
	if err != nil {
		return nil, err
	}
	opened.blobAge = chunks.CachedInfo().Config.MaxAge
	opened.blobs, err = l.js.ObjectStore(ctx, blobBucket)
	return opened, unopened(blobBucket, err)
}

func (l *link) creator(ctx context.Context, config jetstream.StreamConfig) func(copies int) error {
	return func(copies int) error {
		config.Replicas = copies
		_, err := l.js.CreateStream(ctx, config)
		return err
	}
}

// openStream finds or creates a stream, with as many copies as it can have. Only
// the server knows that: a leaf node, for one, may lead to a cluster.
func (l *link) openStream(ctx context.Context, name string, create func(copies int) error) (jetstream.Stream, error) {
	stream, err := l.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if err = create(replicas); err != nil && !unanswered(err) {
			err = create(1)
		}
		if err == nil {
			stream, err = l.js.Stream(ctx, name)
		}
	}
	if err != nil {
		return nil, unopened(name, err)
	}
	l.replicate(ctx, stream.CachedInfo())
	return stream, nil
}

// replicate adds copies to a cluster's stream that has too few. The fleet works
// without them, and tries again when it next connects.
func (l *link) replicate(ctx context.Context, info *jetstream.StreamInfo) {
	config := info.Config
	if info.Cluster == nil || info.Cluster.Name == "" || config.Replicas >= replicas {
		return
	}
	config.Replicas = replicas
	if _, err := l.js.UpdateStream(ctx, config); err != nil {
		l.unreplicated.Do(func() {
			l.notify("%s cannot have %d replicas, so losing one node may stop the fleet: %v", config.Name, replicas, err)
		})
	}
}

func unopened(name string, err error) error {
	if err == nil {
		return nil
	}
	return hint.Wrap(fmt.Errorf("opening %s: %w", name, err), "start nats-server with --jetstream and 6 GiB of storage on each node, and let this user manage streams")
}
