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
	consumerName = "workers"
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
type layout struct {
	jobs, replies jetstream.Stream
	queue         jetstream.Consumer
	ackWait       time.Duration
	blobs         jetstream.ObjectStore
	blobAge       time.Duration
}

func openLayout(ctx context.Context, js jetstream.JetStream) (l *layout, err error) {
	l = new(layout)
	l.jobs, err = openStream(ctx, js, jetstream.StreamConfig{
		Name: jobStream, Subjects: []string{jobPrefix + ">"}, Retention: jetstream.WorkQueuePolicy,
		MaxBytes: 256 << 20, MaxAge: 4 * time.Hour, Discard: jetstream.DiscardNew,
	})
	if err != nil {
		return nil, err
	}
	// Replies need no consumer and no acknowledgement: a submitter that misses
	// one looks it up, and the oldest make room for the newest.
	l.replies, err = openStream(ctx, js, jetstream.StreamConfig{
		Name: replyStream, Subjects: []string{replyPrefix + ">"},
		MaxBytes: 1 << 30, MaxAge: time.Hour, Discard: jetstream.DiscardOld,
		RePublish: &jetstream.RePublish{Source: replyPrefix + ">", Destination: donePrefix + ">"},
	})
	if err != nil {
		return nil, err
	}
	if l.queue, err = l.jobs.Consumer(ctx, consumerName); errors.Is(err, jetstream.ErrConsumerNotFound) {
		// At MaxDeliver the server would drop a job and tell nobody who waits for
		// it, so workers count deliveries instead, and report the last.
		l.queue, err = l.jobs.CreateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, AckWait: 15 * time.Second, MaxDeliver: -1, MaxAckPending: 1 << 16,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("consumer %s: %w", consumerName, err)
	}
	l.ackWait = l.queue.CachedInfo().Config.AckWait

	if l.blobs, err = js.ObjectStore(ctx, blobBucket); errors.Is(err, jetstream.ErrBucketNotFound) {
		l.blobs, err = js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: blobBucket, MaxBytes: 4 << 30, TTL: 12 * time.Hour})
	}
	if err != nil {
		return nil, unopened(blobBucket, err)
	}
	status, err := l.blobs.Status(ctx)
	if err != nil {
		return nil, unopened(blobBucket, err)
	}
	l.blobAge = status.TTL()
	return l, nil
}

func openStream(ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, config)
	}
	return stream, unopened(config.Name, err)
}

func unopened(name string, err error) error {
	if err == nil {
		return nil
	}
	return hint.Wrap(fmt.Errorf("opening %s: %w", name, err), "start nats-server with --jetstream and 6 GiB of storage, and let this user manage streams")
}
