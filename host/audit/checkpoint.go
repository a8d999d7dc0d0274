package audit

import (
	"context"
	"errors"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/store"
)

// Notary makes checkpoints. Once one is in other hands, no entry under it can be
// changed unnoticed.
type Notary struct {
	Key Key
	// TSA, if set, is the URL of an RFC 3161 authority that dates each checkpoint.
	TSA string
}

// Checkpoint is a key's word for the first so many entries of a log.
type Checkpoint struct {
	// Origin names the log, and Root is the hash of its first Size entries.
	Origin string `json:"origin"`
	Size   int64  `json:"size"`
	Root   string `json:"root"`
	// Note is the signed text, a C2SP checkpoint.
	Note string `json:"note"`
	// Stamp is the authority's reply, and StampedAt the time in it, unverified.
	Stamp     []byte    `json:"time_stamp,omitzero"`
	StampedAt time.Time `json:"stamped_at,omitzero"`
}

func describeCheckpoint(c log.Checkpoint) *Checkpoint {
	described := &Checkpoint{Origin: c.Origin, Size: c.Tree.N, Root: c.Tree.Hash.String(), Note: string(c.Note), Stamp: c.Stamp}
	described.StampedAt, _ = sign.StampTime(c.Stamp, c.Note) // an audit says what is wrong with a stamp
	return described
}

// ErrEmptyLog means that there is nothing to sign yet.
var ErrEmptyLog = log.ErrEmpty

// Checkpoint signs the host's log as it stands, and keeps a copy with the log.
func (n Notary) Checkpoint(ctx context.Context, h *host.Host) (*Checkpoint, error) {
	kept, head, err := headOf(h)
	if err != nil {
		return nil, err
	}
	defer head.Close()
	signed, err := n.sign(ctx, kept, head)
	if err != nil {
		return nil, err
	}
	return describeCheckpoint(signed), nil
}

func headOf(h *host.Host) (*log.Log, *log.Head, error) {
	artifacts := store.Open(h.Options().ArtifactsDir)
	if !artifacts.HasLog() {
		return nil, nil, hint.Wrap(ErrEmptyLog, "Options.ArtifactsDir says where to look")
	}
	kept, err := artifacts.Log()
	if err != nil {
		return nil, nil, err
	}
	head, err := kept.Head()
	return kept, head, err
}

func (n Notary) sign(ctx context.Context, kept *log.Log, head *log.Head) (signed log.Checkpoint, err error) {
	if n.Key.Signer() == "" {
		return signed, errors.New("a checkpoint needs a key")
	}
	if signed, err = head.Sign(n.Key.private); err != nil {
		return signed, err
	}
	if n.TSA != "" {
		if signed.Stamp, err = sign.Stamp(ctx, n.TSA, signed.Note); err != nil {
			return signed, err
		}
	}
	return signed, kept.Keep(signed)
}

// Schedule makes a checkpoint now, at each interval, and once more when ctx ends,
// whenever the log has grown. It reports each, or why there is none.
func (n Notary) Schedule(ctx context.Context, h *host.Host, interval time.Duration, report func(*Checkpoint, error)) {
	var signed int64
	attempt := func() {
		if size, err := h.Log().Size(); err == nil && size == signed {
			return
		}
		checkpoint, err := n.Checkpoint(context.WithoutCancel(ctx), h)
		if err == nil {
			signed = checkpoint.Size
		}
		report(checkpoint, err)
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		attempt()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	attempt()
}

// WriteFile writes the note to path, and any time stamp to path + ".tsr". It
// replaces only a checkpoint or an empty file.
func (c *Checkpoint) WriteFile(path string) error {
	if err := (locate.Format{Name: "a checkpoint", Example: "january.checkpoint", Magic: log.OriginPrefix}).CheckOutput(path); err != nil {
		return err
	}
	return log.Checkpoint{Note: []byte(c.Note), Stamp: c.Stamp}.WriteFile(path)
}

// LogState is how far a log has come, and how much of it is signed.
type LogState struct {
	Size int64 `json:"size"`
	// Checkpoint is the latest, or nil.
	Checkpoint *Checkpoint `json:"checkpoint"`
}

// StateOf returns that of the host's log. It verifies nothing.
func StateOf(h *host.Host) (state LogState, err error) {
	kept, err := store.Open(h.Options().ArtifactsDir).Checkpoints()
	if err != nil {
		return state, err
	}
	if len(kept) > 0 {
		latest, err := kept[len(kept)-1].Read()
		if err != nil {
			return state, err
		}
		state.Checkpoint = describeCheckpoint(latest)
	}
	state.Size, err = h.Log().Size()
	return state, err
}
