package rules

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// maxPassages bounds the bytes that one search may bring in as evidence.
const maxPassages = 32 << 20

// Item is evidence with its text.
type Item struct {
	record.Evidence
	Text string
	// Function is the one that gave the text, if a call did.
	Function record.Ref
	layout
	// asked is the input of the call that gave the text, if a call did.
	asked []byte
	// echo is worked out when the text is first cited.
	echo *echo
}

// ErrInvalidHit means that a retriever named bytes that the corpus lacks.
var ErrInvalidHit = errors.New("invalid hit")

// Documents gives passages of a pinned corpus.
type Documents interface {
	// Passage describes a span, and hashes its whole document on request. An
	// error that wraps [ErrInvalidHit] means that there is no such span.
	Passage(docID string, span abi.Span, hashDocument bool) (*Item, error)
	// Has reports whether a document has that id.
	Has(docID string) (bool, error)
	// Size returns the bytes of a document's text; none if there is no such document.
	Size(docID string) (int, error)
}

// Search is what a retriever's call found.
type Search struct {
	Items []*Item
	Notes abi.JSON
}

// ReadSearch turns a retriever's output into evidence. documents is nil if
// the run has no corpus. It changes nothing, so searches may be read at once.
func (l *Ledger) ReadSearch(call *record.Call, input, output []byte, topK int, documents Documents) (Search, error) {
	var found abi.SearchOutput
	if err := json.Unmarshal(output, &found); err != nil {
		return Search{}, fmt.Errorf("%w: %w", ErrInvalidHit, err)
	}
	search, size := Search{Notes: found.Notes}, 0
	for i, hit := range found.Hits[:min(len(found.Hits), topK)] {
		var item *Item
		var err error
		switch {
		case hit.Span == nil:
			item, err = outsideHit(hit, documents)
			item.Call, item.Function, item.Pointer, item.asked = call.ID, call.Function, fmt.Sprintf("/hits/%d/text", i), input
		case documents == nil:
			err = fmt.Errorf("%w: it has a span, but the run has no corpus", ErrInvalidHit)
		case !hit.Span.Within(hit.Span[1]) || hit.Span.Len() > maxPassages-size:
			err = fmt.Errorf("%w: its span %v is empty, or takes the search over %d bytes", ErrInvalidHit, *hit.Span, maxPassages)
		default:
			item, err = documents.Passage(hit.DocID, *hit.Span, l.constraints.MinSupports > 1)
		}
		if err != nil {
			return Search{}, fmt.Errorf("hit %d, in %q: %w", i, hit.DocID, err)
		}
		if !l.format.HasFrames() {
			item.Outline = nil
		}
		size += len(item.Text)
		item.Score = hit.Score
		search.Items = append(search.Items, item.identified())
	}
	return search, nil
}

// outsideHit takes a hit's own word for its text, unless it poses as a pinned
// document.
func outsideHit(hit abi.Hit, documents Documents) (*Item, error) {
	item := &Item{Text: hit.Text, Evidence: record.Evidence{DocID: hit.DocID, Title: hit.Title, Source: hit.Source}}
	if hit.Text == "" {
		return item, fmt.Errorf("%w: it has neither span nor text", ErrInvalidHit)
	}
	if documents != nil {
		if pinned, err := documents.Has(hit.DocID); err != nil {
			return item, err
		} else if pinned {
			return item, fmt.Errorf("%w: it has text, but a pinned document is cited by span", ErrInvalidHit)
		}
	}
	if len(hit.Metadata) > 0 {
		var err error
		if item.Metadata, err = record.Canonicalize(hit.Metadata); err != nil {
			return item, fmt.Errorf("%w: its metadata: %w", ErrInvalidHit, err)
		}
	}
	return item, nil
}

// ReadToolResult turns a tool's output into evidence, or nil if it is not text.
func ReadToolResult(call *record.Call, input, output []byte) *Item {
	if len(output) == 0 || !utf8.Valid(output) {
		return nil
	}
	return (&Item{Text: string(output), Evidence: record.Evidence{Call: call.ID}, Function: call.Function, asked: input}).identified()
}

// FromTool reports whether the item is a tool's whole result.
func (item *Item) FromTool() bool { return item.Call != "" && item.Pointer == "" }

// Asked returns, as short text, the input for which a tool gave the item.
func (item *Item) Asked() string {
	const most = 1024
	if item.Pointer != "" {
		return "" // a retriever's input is the host's
	}
	text := strings.ToValidUTF8(string(item.asked[:min(len(item.asked), most)]), "")
	if len(item.asked) > most {
		text += "…"
	}
	return text
}

func (item *Item) identified() *Item {
	item.SHA256 = record.Sum([]byte(item.Text))
	item.Evidence = item.WithID()
	item.layout = newLayout(item.Outline, item.Text)
	return item
}

// source identifies the text that the item counts as a support from.
func (item *Item) source() record.Digest {
	switch {
	case item.DocSHA256 != "":
		return item.DocSHA256
	case item.Span != nil:
		return record.Sum([]byte(item.DocID))
	default:
		return item.SHA256
	}
}
