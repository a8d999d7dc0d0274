package execute

import (
	"context"
	"errors"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// gather asks each retriever in turn. One that fails spoils the whole search,
// because what it would have found is unknown.
func (s *step) gather(ctx context.Context) error {
	m := s.m
	if m.Materials.Corpus != nil && m.Materials.Corpus.Listing().Documents == 0 {
		s.failure = record.EmptyCorpus
		return nil
	}
	if len(s.node.Functions) == 0 {
		return s.gatherSources()
	}
	var found []*rules.Item
	var notes []abi.JSON
	for _, retriever := range s.node.Functions {
		arg, err := s.searchArgument(ctx, retriever)
		if err != nil || s.failure != "" {
			return err
		}
		call, result, err := s.call(ctx, retriever, arg)
		if err != nil || result.Fault != nil {
			s.commit = func() { m.history.addResult(s.node, nil, result.Fault) }
			return err
		}
		search, err := m.ledger.ReadSearch(call, arg.input, result.Output, s.node.TopK, rules.Pinned(m.Materials.Corpus))
		if errors.Is(err, rules.ErrInvalidHit) {
			s.failure = record.InvalidHit
			return nil
		} else if err != nil {
			return err
		}
		found = append(found, search.Items...)
		if len(search.Notes) > 0 {
			notes = append(notes, search.Notes)
		}
	}
	s.commit = func() {
		m.history.notes = append(m.history.notes, notes...)
		m.history.addResult(s.node, m.admit(s.node, found), nil)
	}
	return nil
}

// gatherSources makes evidence of the sources that came with an answer.
func (s *step) gatherSources() error {
	found, err := s.m.ledger.ReadSources(rules.Pinned(s.m.Materials.Corpus))
	if errors.Is(err, rules.ErrInvalidSources) {
		s.failure = record.InvalidHit
		return nil
	}
	s.commit = func() { s.m.admit(s.node, found) }
	return err
}

// searchArgument hands a retriever the query, each shard and its index.
func (s *step) searchArgument(ctx context.Context, retriever record.Ref) (argument, error) {
	m := s.m
	input := abi.SearchInput{Query: s.node.Query, TopK: s.node.TopK, Constraints: m.graph.Constraints.Shared}
	if m.Materials.Corpus == nil {
		return encode(input, nil)
	}
	index, err := s.index(ctx, retriever)
	if err != nil || s.failure != "" {
		return argument{}, err
	}
	var provenance *record.IndexProvenance
	if index != nil {
		provenance = &index.Provenance
	}
	handed := m.Materials.SearchBlobs(retriever, provenance)
	input.Shards = handed.Shards
	arg, err := encode(input, nil)
	arg.blobs, arg.blobBytes, arg.index = handed.Digests, handed.Bytes, index
	return arg, err
}

// index returns the retriever's index, or nil if it needs none.
func (s *step) index(ctx context.Context, retriever record.Ref) (*Index, error) {
	if s.m.Materials.Contracts.Function(retriever).Index == "" {
		return nil, nil
	}
	get, _ := s.m.indexes.LoadOrStore(retriever, sync.OnceValues(func() (*Index, error) {
		return s.m.source.Index(ctx, retriever, s.m.graph.Constraints.Chunking)
	}))
	index, err := get.(func() (*Index, error))()
	if err != nil {
		return nil, err
	}
	s.blobs[index.Digest] = index.Encoded
	use := record.IndexUse{Retriever: retriever, Provenance: index.Digest, Fuel: index.Provenance.Fuel()}
	s.events = append(s.events, record.Event{Type: record.IndexUsed, Index: &use})
	if _, failed := index.Provenance.Failed(); failed {
		s.failure = record.IndexFailed
	}
	return index, nil
}
