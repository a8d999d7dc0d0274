package record

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
)

// maxInline is the size up to which text stands in the trace itself.
const maxInline = 16 << 10

// Payload records exact bytes: in Text if they are short UTF-8, else in Blob.
// Where they quote a document, the quotation is left out and a hole refers to
// it, so that document text is stored once and can be withheld.
type Payload struct {
	Blob  Digest `json:"blob,omitzero"`
	Holes []Hole `json:"holes,omitempty"`
	// SHA256 and Size are those of the whole, holes filled.
	SHA256 Digest `json:"sha256"`
	Size   int    `json:"size"`
	Text   string `json:"text,omitzero"`
}

// Hole marks where a span of a document belongs, written as a JSON string.
type Hole struct {
	// At is an offset into the stored bytes.
	At    int      `json:"at"`
	DocID string   `json:"doc_id"`
	Span  abi.Span `json:"span"`
}

// Excerpt is a span of a document, with its text.
type Excerpt struct {
	DocID string
	Span  abi.Span
	Text  string
}

// BlobReader gives the content of a blob.
type BlobReader interface {
	ReadBlob(Digest) ([]byte, error)
}

// Cutter gives the text of a span of a pinned document.
type Cutter interface {
	Cut(docID string, span abi.Span) (string, error)
}

// Blobs holds, by digest, the blobs that a run has made but not yet stored.
type Blobs map[Digest][]byte

// Add keeps data, which must not change afterwards, and returns its digest.
func (b Blobs) Add(data []byte) Digest {
	digest := Sum(data)
	b[digest] = data
	return digest
}

// ReadBlob implements [BlobReader].
func (b Blobs) ReadBlob(digest Digest) ([]byte, error) {
	data, ok := b[digest]
	if !ok {
		return nil, fmt.Errorf("no blob %s", digest)
	}
	return data, nil
}

// Payload records data, which holds the excerpts as JSON strings in that order.
func (b Blobs) Payload(data []byte, excerpts ...Excerpt) Payload {
	payload := Payload{SHA256: Sum(data), Size: len(data)}
	stored := data
	if len(excerpts) > 0 {
		stored, payload.Holes = cutHoles(data, excerpts)
	}
	switch {
	case len(stored) <= maxInline && utf8.Valid(stored):
		payload.Text = string(stored)
	case len(payload.Holes) == 0:
		payload.Blob, b[payload.SHA256] = payload.SHA256, data
	default:
		payload.Blob = b.Add(stored)
	}
	return payload
}

func cutHoles(data []byte, excerpts []Excerpt) (stored []byte, holes []Hole) {
	var quoted []byte
	for _, excerpt := range excerpts {
		quoted, _ = jsontext.AppendQuote(quoted[:0], excerpt.Text) // document text is valid UTF-8
		if before, after, found := bytes.Cut(data, quoted); found {
			stored, data = append(stored, before...), after
			holes = append(holes, Hole{len(stored), excerpt.DocID, excerpt.Span})
		}
	}
	return append(stored, data...), holes
}

// Bytes returns the recorded bytes, checked against their digest; none for an
// absent payload. documents may be nil where no holes are expected.
func (p Payload) Bytes(blobs BlobReader, documents Cutter) (data []byte, err error) {
	if reflect.ValueOf(p).IsZero() {
		return nil, nil
	}
	data = []byte(p.Text)
	if p.Blob != "" {
		if data, err = blobs.ReadBlob(p.Blob); err != nil {
			return nil, err
		}
	}
	if len(p.Holes) > 0 {
		if data, err = p.fillHoles(data, documents); err != nil {
			return nil, err
		}
	}
	if got := Sum(data); got != p.SHA256 || len(data) != p.Size {
		return nil, fmt.Errorf("holds %d bytes with SHA-256 %s, expected %d with %s", len(data), got, p.Size, p.SHA256)
	}
	return data, nil
}

// maxFilled bounds what a forged list of holes can make a reader allocate.
const maxFilled = 256 << 20

func (p Payload) fillHoles(stored []byte, documents Cutter) ([]byte, error) {
	if documents == nil {
		return nil, errors.New("refers to documents where none belong")
	}
	var data []byte
	from := 0
	for _, hole := range p.Holes {
		if hole.At < from || hole.At > len(stored) || len(data) > min(p.Size, maxFilled) {
			return nil, fmt.Errorf("has a misplaced hole at byte %d", hole.At)
		}
		text, err := documents.Cut(hole.DocID, hole.Span)
		if err != nil {
			return nil, err
		}
		if data, err = jsontext.AppendQuote(append(data, stored[from:hole.At]...), text); err != nil {
			return nil, err
		}
		from = hole.At
	}
	return append(data, stored[from:]...), nil
}
