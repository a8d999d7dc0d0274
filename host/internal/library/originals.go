package library

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/record"
)

// A corpus keeps the files that it was read from, and those can hold more than its
// documents do: an attachment that was excluded, or text under a dark box.

// blackedOut is what the PDF reader puts for such text.
const blackedOut = "█"

// PDF returns the original of a document that was read from a PDF file, unless
// that hides something.
func (l *Library) PDF(id string) (io.Reader, error) {
	if l.passages != nil {
		return nil, ErrWithheld
	}
	excluded := func(file record.Unread) bool {
		return file.Code == record.UnreadExcluded && strings.HasPrefix(file.Path, id+"/")
	}
	refusal := fmt.Errorf("%w: %.200q is not a PDF that may be shown", ErrNoDocument, id)
	if formats.Extension(id) != ".pdf" || slices.ContainsFunc(l.corpus.Listing().Unread, excluded) {
		return nil, refusal
	}
	switch covered, err := l.isBlackedOut(id); {
	case err != nil:
		return nil, err
	case covered:
		return nil, refusal
	}
	return l.corpus.Original(id)
}

// Hidden describes one thing that the originals hide, or returns "" if there is none.
func (l *Library) Hidden() (string, error) {
	for _, file := range l.corpus.Listing().Unread {
		if file.Code == record.UnreadExcluded {
			return fmt.Sprintf("the excluded attachment %.200q", file.Path), nil
		}
	}
	ids, err := l.corpus.IDs()
	if err != nil {
		return "", err
	}
	for _, id := range ids {
		switch covered, err := l.isBlackedOut(id); {
		case err != nil:
			return "", err
		case covered:
			return fmt.Sprintf("the text under the dark boxes of %.200q", id), nil
		}
	}
	return "", nil
}

func (l *Library) isBlackedOut(id string) (bool, error) {
	if formats.Extension(id) != ".pdf" {
		return false, nil
	}
	document, err := l.corpus.Document(id)
	if err != nil {
		return false, err
	}
	text, err := l.corpus.Cut(id, abi.Span{0, document.Size})
	return strings.Contains(text, blackedOut), err
}
