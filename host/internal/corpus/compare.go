package corpus

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Holds reports whether the snapshot has a document, or the original file of
// one whose text could not be extracted.
func (s *Snapshot) Holds(id string) (bool, error) {
	_, err := s.text.find(id)
	if errors.Is(err, ErrNoDocument) {
		_, err = s.originals.find(id)
	}
	if errors.Is(err, ErrNoDocument) {
		return false, nil
	}
	return err == nil, err
}

// Changes lists, in order, the ids of the documents in which two snapshots differ.
type Changes struct {
	Added, Removed, Changed []string
}

// ChangesTo compares two checked snapshots. It reads no shard that both have.
func (s *Snapshot) ChangesTo(ctx context.Context, later *Snapshot) (changes Changes, err error) {
	ids := map[string]bool{}
	if err := errors.Join(s.text.idsBeyond(later.Shards(), ids), later.text.idsBeyond(s.Shards(), ids)); err != nil {
		return changes, err
	}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		before, beforeErr := s.content(id)
		after, afterErr := later.content(id)
		switch err := errors.Join(beforeErr, afterErr, ctx.Err()); {
		case err != nil:
			return changes, err
		case before == nil:
			changes.Added = append(changes.Added, id)
		case after == nil:
			changes.Removed = append(changes.Removed, id)
		case !reflect.DeepEqual(before, after):
			changes.Changed = append(changes.Changed, id)
		}
	}
	return changes, nil
}

type content struct {
	head Document
	text record.Digest
}

// content returns nil for a document that the snapshot lacks.
func (s *Snapshot) content(id string) (*content, error) {
	head, err := s.Document(id)
	if errors.Is(err, ErrNoDocument) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text, err := s.TextDigest(id)
	return &content{head, text}, err
}

// idsBeyond adds to ids those in every shard but the shared ones.
func (s *shardSet) idsBeyond(shared []record.Digest, ids map[string]bool) error {
	for _, listed := range s.Shards {
		if slices.Contains(shared, listed.Blob) {
			continue
		}
		err := s.eachPart(listed.Slot, false, func(id string, _ abi.ShardPart) error {
			ids[id] = true
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
