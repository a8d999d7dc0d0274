package corpus

import (
	"cmp"
	"context"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/record"
)

// converter turns files into documents. Pinning and replaying share it.
type converter struct {
	// choose returns what reads the file with that id, which lies at a depth
	// within other files.
	choose   func(ctx context.Context, id string, depth int) (choice, error)
	encoding formats.Encoding
	// earlier and linked may be nil.
	earlier *earlier
	linked  linker
}

// result is all that came of one file, without its attachments.
type result struct {
	id string
	// document is nil if there is no text, and extraction if no call was made.
	document   *formats.Document
	extraction *record.Extraction
	original   []byte
	unread     []record.Unread
}

// conversion reads one file of a corpus, and then in order the files within it.
type conversion struct {
	converter
	keep func(result) error
	// attachments and attached count what has been read within the file.
	attachments, attached int
}

// into returns a conversion whose results go to a builder.
func (c converter) into(b *builder, from origin) *conversion {
	return &conversion{converter: c, keep: func(r result) error { return b.keep(r, from) }}
}

// supply adds a document that was not a file. It gets an outline if its id is
// that of a Markdown file.
func (c converter) supply(ctx context.Context, b *builder, document formats.Document, from origin) error {
	if formats.Of(document.ID) != formats.Markdown || len(document.Outline) > 0 || len(document.Text) == 0 || len(document.Text) > formats.MaxDocument {
		return b.add(document, from)
	}
	chosen, err := c.choose(ctx, document.ID, 0)
	if err != nil {
		return err
	}
	if chosen.extractor == nil {
		return b.add(document, from)
	}
	return c.into(b, from).extract(ctx, chosen.extractor, input{Document: document, supplied: true})
}

// input is what an extractor is to read: Text is the file, decoded if it is text.
type input struct {
	formats.Document
	supplied bool
	depth    int
}

func (c *conversion) leave(id string, code record.UnreadCode, detail string) error {
	return c.keep(result{id: id, unread: []record.Unread{{Path: id, Code: code, Detail: detail}}})
}

func (c *conversion) read(ctx context.Context, id string, content []byte, depth int) error {
	chosen, err := c.choose(ctx, id, depth)
	if err != nil {
		return err
	}
	format := formats.Of(id)
	switch {
	case chosen.unread == record.UnreadExcluded, chosen.extractor == nil && !format.IsProse():
		return c.leave(id, chosen.unread, "")
	case len(content) > formats.MaxDocument:
		return c.leave(id, record.UnreadTooLarge, "")
	case format == formats.Other:
		return c.extract(ctx, chosen.extractor, input{Document: formats.Document{ID: id, Source: id, Text: content}, depth: depth})
	}
	text, code := c.encoding.Text(content)
	document := formats.Document{ID: id, Source: id, Text: text}
	switch {
	case code != "":
		return c.leave(id, code, "")
	case len(text) > formats.MaxDocument:
		return c.leave(id, record.UnreadTooLarge, "")
	case chosen.extractor == nil || len(text) == 0:
		return c.keep(result{id: id, document: &document})
	}
	return c.extract(ctx, chosen.extractor, input{Document: document, depth: depth})
}

func (c *conversion) extract(ctx context.Context, extractor *Extractor, in input) (err error) {
	file := blob.Of(in.Text)
	got, known := c.earlier.find(extractor, in.ID, file.Digest(), in.Text)
	if !known {
		linked := c.linked
		if in.depth > 0 || in.supplied { // it lies in no folder
			linked = nil
		}
		if got, err = extract(ctx, extractor, in.ID, in.Text, file, linked); err != nil {
			return err
		}
	}
	got.Part, got.Supplied = in.depth > 0, in.supplied
	o := interpret(record.CorpusFormat, got.Extraction)
	r := result{id: in.ID, extraction: &got.Extraction, original: in.Text, unread: o.unread}
	if o.size > 0 {
		document := in.Document
		document.Title, document.Sections = cmp.Or(document.Title, o.title), o.sections
		document.Text, document.Outline = got.text, got.outline
		r.document = &document
	}
	if err := c.keep(r); err != nil {
		return err
	}
	if got.Part {
		c.attached += o.size
	}
	for _, a := range o.attachments {
		if err := c.attach(ctx, a, got.blobs[a.call][a.File], in.depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *conversion) attach(ctx context.Context, a attachment, content []byte, depth int) error {
	switch {
	case a.File == 0:
		return c.leave(a.id, record.UnreadExtraction, a.Cause)
	case depth > maxDepth || c.attachments == maxAttachments || c.attached+len(content) > maxAttached:
		return c.leave(a.id, record.UnreadPartLimit, "")
	}
	c.attachments, c.attached = c.attachments+1, c.attached+len(content)
	return c.read(ctx, a.id, content, depth)
}
