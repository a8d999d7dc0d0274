package index

import (
	"bytes"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/chunk"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
)

// part is a document, or as much of it as one shard has.
type part struct {
	layout.Page
	name, title string
}

// parts joins the texts of a shard with their outlines.
type parts struct {
	texts, outlines       *abi.Shard
	textData, outlineData []byte
}

func openParts(texts, outlines []byte) (p parts, err error) {
	p.textData, p.outlineData = texts, outlines
	p.texts, err = abi.OpenShard(bytes.NewReader(texts), len(texts))
	if err == nil && outlines != nil {
		p.outlines, err = abi.OpenShard(bytes.NewReader(outlines), len(outlines))
	}
	return p, err
}

// read sets dst to the part with that number, reusing its room.
func (p *parts) read(dst *part, number int, cutter *chunk.Cutter) error {
	place, err := p.texts.Part(number)
	if err != nil {
		return err
	}
	field := func(span abi.Span) string { return textOf(p.textData[span[0]:span[1]]) }
	id := field(place.ID)
	blocks, err := p.appendBlocks(dst.Blocks[:0], id, place.Offset)
	if err != nil {
		return err
	}
	*dst = part{cutter.Page(field(place.Text), blocks), analysis.FileName(id), field(place.Title)}
	return nil
}

// appendBlocks appends the blocks of the part that starts at an offset in its
// document, counting spans and parents from there. A parent in an earlier part
// is out of reach.
func (p *parts) appendBlocks(dst []abi.Block, id string, offset int) ([]abi.Block, error) {
	if p.outlines == nil {
		return dst, nil
	}
	place, found, err := p.outlines.Find(id)
	if !found {
		return dst, err
	}
	rows, first := abi.Outline(p.outlineData[place.Text[0]:place.Text[1]]), place.Offset/abi.OutlineRow
	for i := range rows.Len() {
		block := rows.Block(i)
		block.Span, block.Parent = block.Span.Shift(-offset), max(block.Parent-first, abi.NoParent)
		if block.Parent >= i {
			return nil, abi.ErrOutline
		}
		dst = append(dst, block)
	}
	return dst, nil
}
