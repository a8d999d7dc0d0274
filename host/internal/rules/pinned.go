package rules

import (
	"errors"
	"fmt"
	"sort"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/record"
)

// Pinned returns the documents of a snapshot, or nil if there is none.
func Pinned(snapshot *corpus.Snapshot) Documents {
	if snapshot == nil {
		return nil
	}
	return pinned{snapshot}
}

type pinned struct{ *corpus.Snapshot }

func (p pinned) Has(docID string) (bool, error) {
	_, err := p.Document(docID)
	if errors.Is(err, corpus.ErrNoDocument) {
		return false, nil
	}
	return err == nil, err
}

func (p pinned) Size(docID string) (int, error) {
	document, err := p.Document(docID)
	if errors.Is(err, corpus.ErrNoDocument) {
		return 0, nil
	}
	return document.Size, err
}

func (p pinned) Passage(docID string, span abi.Span, hashDocument bool) (*Item, error) {
	text, err := p.Cut(docID, span)
	if errors.Is(err, corpus.ErrNoDocument) || errors.Is(err, corpus.ErrSpan) {
		return nil, fmt.Errorf("%w: %w", ErrInvalidHit, err)
	} else if err != nil {
		return nil, err
	}
	document, err := p.Document(docID)
	if err != nil {
		return nil, err
	}
	evidence := record.Evidence{DocID: docID, Span: &span, Title: document.Title, Source: document.Source, Metadata: document.Metadata}
	// The span starts in the last section that begins at or before it.
	sections := document.Sections
	after := sort.Search(len(sections), func(i int) bool { return sections[i].Start > span[0] })
	for i := max(after-1, 0); i < len(sections) && sections[i].Start < span[1]; i++ {
		evidence.Sections = append(evidence.Sections, sections[i])
	}
	if evidence.Outline, err = p.Outline(docID, span); err != nil {
		return nil, err
	}
	if hashDocument {
		evidence.DocSHA256, err = p.TextDigest(docID)
	}
	return &Item{Evidence: evidence, Text: text}, err
}

// VisibleIn returns the text of a span of a document, less what is withdrawn.
func VisibleIn(documents *corpus.Snapshot, docID string, span abi.Span) (string, error) {
	item, err := pinned{documents}.Passage(docID, span, false)
	if err != nil {
		return "", err
	}
	return item.identified().Visible(abi.Span{0, span.Len()}), nil
}
