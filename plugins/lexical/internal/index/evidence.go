package index

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/chunk"
)

// Chunks visits the chunks that [Build] indexes, in the order of their numbers.
// Each is as a reasoner would get it, with its start in its document.
func Chunks(data, outlines []byte, chunking abi.Chunking, visit func(evidence *abi.Evidence, start int)) error {
	cutter, err := chunk.New(chunking)
	if err != nil {
		return err
	}
	parts, err := openParts(data, outlines)
	if err != nil {
		return err
	}
	var p part
	for i := range parts.texts.Len() {
		if err := parts.read(&p, i, cutter); err != nil {
			return err
		}
		place, _ := parts.texts.Part(i) // it has just been read
		id, text := string(data[place.ID[0]:place.ID[1]]), textOf(data[place.Text[0]:place.Text[1]])
		for _, passage := range cutter.Append(nil, p.Page) {
			evidence := abi.Evidence{DocID: id, Title: p.title, Text: text[passage.Span[0]:passage.Span[1]]}
			if parts.outlines != nil {
				evidence.Outline = p.outline(passage)
			}
			visit(&evidence, place.Offset+passage.Span[0])
		}
	}
	return nil
}

// outline returns the blocks of a passage, after those that govern them.
func (p *part) outline(passage chunk.Passage) []abi.Block {
	first, end := passage.Blocks[0], passage.Blocks[1]
	for end < len(p.Blocks) && p.Blocks[end].Kind.Inner() && p.Blocks[end].Span[0] < passage.Span[1] {
		end++
	}
	var numbers []int
	for at := first; at < end; at++ {
		numbers = append(numbers, at)
		for up := p.Blocks[at].Parent; up != abi.NoParent && up < first && !slices.Contains(numbers, up); up = p.Blocks[up].Parent {
			numbers = append(numbers, up)
		}
	}
	slices.Sort(numbers)
	blocks := make([]abi.Block, len(numbers))
	for i, number := range numbers {
		b := p.Blocks[number]
		if b.Span[1] <= passage.Span[0] && !b.Kind.Inner() {
			b.Text = p.Cut(b.Span)
		}
		if b.Parent != abi.NoParent {
			b.Parent, _ = slices.BinarySearch(numbers, b.Parent)
		}
		b.Span = b.Span.Shift(-passage.Span[0])
		blocks[i] = b
	}
	return blocks
}
