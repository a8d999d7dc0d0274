// Package library shows a pinned corpus to people.
//
// A run cites bytes, but a person reads headings, lists and tables. An [Excerpt]
// turns a span into those, by the document's outline. Its blocks are split into
// parts (sentences, or the cells of a row) that a reader can point at, and each
// part into pieces of one style, so that a front end only has to lay them out.
// Nothing here is part of a run's record.
package library

import (
	"errors"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/record"
)

// What a library refuses.
var (
	ErrNoDocument = corpus.ErrNoDocument
	ErrSpan       = corpus.ErrSpan
	ErrWithheld   = errors.New("only the passages that the run retrieved may be read")
)

// Library is a pinned corpus, open for reading. It is safe for concurrent use.
type Library struct {
	corpus *corpus.Snapshot
	// passages, unless it is nil, is all that may be read of each document.
	passages map[string][]abi.Span
}

// New opens a snapshot.
func New(snapshot *corpus.Snapshot) *Library { return &Library{corpus: snapshot} }

// OfPassages opens some spans of some documents, and refuses the rest as [ErrWithheld].
func OfPassages(snapshot *corpus.Snapshot, passages map[string][]abi.Span) *Library {
	return &Library{snapshot, passages}
}

// Contents is one page of what a corpus holds and lacks.
type Contents struct {
	Digest record.Digest `json:"digest"`
	// Total counts all the documents, and Matching those on every page.
	Total     int     `json:"total"`
	Matching  int     `json:"matching"`
	Documents []Title `json:"documents"`
	// Next is the [Query.After] of the next page, if there is one.
	Next string `json:"next,omitzero"`
	// Unread has up to [Query.Limit] of the files, or pages of them, that gave
	// no text. UnreadTotal counts all that match.
	Unread      []Unread `json:"unread"`
	UnreadTotal int      `json:"unread_total"`
}

// Title names a document.
type Title struct {
	DocID string `json:"doc_id"`
	Title string `json:"title,omitzero"`
	// Size is the bytes of its text.
	Size int `json:"size"`
}

// Unread is a file whose content the corpus lacks, with the reason in words.
type Unread struct {
	record.Unread
	Reason string `json:"reason"`
}

// Query selects a page of [Contents].
type Query struct {
	// Name has words that an id or a path must all contain, in any case.
	Name  string
	After string
	Limit int
}

// Contents lists documents and unread files, by id.
func (l *Library) Contents(query Query) (*Contents, error) {
	if l.passages != nil {
		return nil, ErrWithheld
	}
	ids, err := l.corpus.IDs()
	if err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(query.Name))
	unwanted := func(id string) bool {
		id = strings.ToLower(id)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(id, word) })
	}
	contents := &Contents{Digest: l.corpus.Digest(), Total: len(ids)}
	ids = slices.DeleteFunc(ids, unwanted)
	contents.Matching = len(ids)

	ids = slices.DeleteFunc(ids, func(id string) bool { return id <= query.After })
	if query.Limit > 0 && len(ids) > query.Limit {
		ids = ids[:query.Limit]
		contents.Next = ids[len(ids)-1]
	}
	for _, id := range ids {
		document, err := l.corpus.Document(id)
		if err != nil {
			return nil, err
		}
		contents.Documents = append(contents.Documents, Title{id, document.Title, document.Size})
	}
	for _, file := range l.corpus.Listing().Unread {
		if unwanted(file.Path) {
			continue
		}
		contents.UnreadTotal++
		if query.Limit <= 0 || len(contents.Unread) < query.Limit {
			contents.Unread = append(contents.Unread, Unread{file, file.Code.Reason()})
		}
	}
	return contents, nil
}
