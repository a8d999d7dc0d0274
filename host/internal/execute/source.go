package execute

import (
	"context"
	"errors"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/record"
)

// Source is where results come from, and all that sets a live run apart from
// a replay or a recovery. It must be safe for concurrent use. A [Stopped]
// error ends the run as interrupted; any other leaves it without a record.
type Source interface {
	// Proceed is asked before a step starts.
	Proceed(ctx context.Context, node record.Node) error
	// Index returns a retriever's index of the run's corpus.
	Index(ctx context.Context, retriever record.Ref, chunking abi.Chunking) (*Index, error)
	// Call makes a call. Beside a Stopped error it returns the effects so far.
	Call(ctx context.Context, request Request) (abi.Result, error)
}

// Request is a call that is about to be made.
type Request struct {
	Call  record.Call
	Input []byte
	Seed  [32]byte
	// Index is that of a retriever which has one. It holds the index blobs
	// among Call.Blobs; the others are shards of the corpus.
	Index *Index
}

// Index is a retriever's index of a corpus.
type Index struct {
	Provenance record.IndexProvenance
	// Encoded is the provenance as its blob, and Digest that blob's.
	Encoded []byte
	Digest  record.Digest
	// Blobs has each shard's index. A source that runs no guest leaves it out.
	Blobs map[record.Digest]blob.Blob
}

// Stopped is the error with which a source interrupts a run.
type Stopped record.Stop

func (s Stopped) Error() string { return "the run was stopped: " + string(s) }

// StopOf returns why ctx ended a run, or nil if it has not.
func StopOf(ctx context.Context) error {
	switch {
	case ctx.Err() == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Stopped(record.TimeSpent)
	default:
		return Stopped(record.Cancelled)
	}
}
