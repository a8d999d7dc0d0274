package corpus

import (
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/record"
)

// Document describes a document. Its slices are shared: do not change them.
type Document struct {
	ID, Title string
	// Source and Metadata are as a JSON Lines file gave them. A file's source
	// is its relative path.
	Source   string
	Metadata abi.JSON
	// Size is the bytes of text.
	Size int
	// Sections are in order.
	Sections []abi.Section
	// Text and Outline are for [PinDocuments] alone. A snapshot gives them by
	// [Snapshot.Cut] and [Snapshot.Outline].
	Text    string
	Outline abi.Outline
}

// extra is the host's own part of a document's head.
type extra struct {
	Metadata abi.JSON      `json:"metadata,omitzero"`
	Sections []abi.Section `json:"sections,omitempty"`
	Source   string        `json:"source,omitzero"`
}

func shardEntry(d formats.Document) (entry abi.ShardEntry, err error) {
	entry = abi.ShardEntry{ID: d.ID, Title: d.Title, Text: d.Text}
	if d.Metadata != nil || len(d.Sections) > 0 || d.Source != "" {
		entry.Extra, err = record.Marshal(extra{d.Metadata, d.Sections, d.Source})
	}
	return entry, err
}

func readDocument(id string, p parts) (Document, error) {
	first := p[0]
	head, err := readSpan(first.shard, abi.Span{first.Title[0], first.Extra[1]})
	if err != nil {
		return Document{}, err
	}
	title, encoded := head[:first.Title.Len()], head[first.Title.Len():]
	var e extra
	if len(encoded) > 0 {
		// Metadata goes on into records, which take only JSON that has passed this.
		if encoded, err = record.Canonicalize(encoded); err == nil {
			err = record.Unmarshal(encoded, &e)
		}
	}
	if err != nil || !utf8.Valid(title) || !inOrder(e.Sections, p.size()) {
		return Document{}, malformed("document %.200q has an invalid title, source, metadata or sections", id)
	}
	return Document{ID: id, Title: string(title), Source: e.Source, Metadata: e.Metadata, Size: p.size(), Sections: e.Sections}, nil
}

// inOrder reports whether sections ascend within a text of that size.
func inOrder(sections []abi.Section, size int) bool {
	last := 0
	for _, section := range sections {
		if section.Start < last || section.Start > size || section.Page < 0 {
			return false
		}
		last = section.Start
	}
	return true
}
