// Package pdf reads the text of a PDF: it follows the glyphs of a page, and puts
// them back into sentences.
package pdf

import (
	"errors"
	"slices"

	"github.com/spanseal/spanseal/plugins/extract/internal/pdf/syntax"
	"github.com/spanseal/spanseal/plugins/internal/prose"
)

// Read writes the text of count pages from first. It returns how many pages
// the file has, and which of those asked for have content that gave no text.
func Read(text *prose.Text, data []byte, first, count int) (total int, unread []int, err error) {
	objects, err := syntax.Open(data)
	if err != nil {
		return 0, nil, err
	}
	f := &file{File: objects, fonts: map[syntax.Ref]*font{}}
	leaves := f.leaves()
	if len(leaves) == 0 {
		return 0, nil, errors.New("the PDF is damaged: it has no pages")
	}
	text.SetTitle(decodeText(f.Bytes(f.Info()["Title"])))
	// The page on either side shows whether a sentence runs over the edge.
	var pages []page
	for number := max(first-1, 1); number <= min(first+count, len(leaves)); number++ {
		p := f.readPage(leaves[number-1])
		p.number, p.wanted = number, first <= number && number < first+count
		if p.unread && p.wanted {
			unread = append(unread, number)
		}
		pages = append(pages, p)
	}
	flow(text, pages)
	if f.Losses() > 0 && unread != nil && text.Sections() == nil {
		return 0, nil, errors.New("the PDF is damaged: parts of it are missing")
	}
	return len(leaves), unread, nil
}

// file holds what the pages of a PDF share.
type file struct {
	*syntax.File
	fonts map[syntax.Ref]*font
	// glyphs is room that each page uses in turn, and pieces each line.
	glyphs, pieces []glyph
}

// leaf is a page, with what it inherits from the tree.
type leaf struct {
	dict, resources syntax.Dict
	box             []float64
}

// leaves lists the pages. Counts in the tree are often wrong, so it walks it.
func (f *file) leaves() []leaf {
	var leaves []leaf
	seen := map[syntax.Ref]bool{}
	stack := []leaf{{dict: f.Pages(), box: []float64{0, 0, 612, 792}}}
	if stack[0].dict == nil {
		return nil
	}
	for len(stack) > 0 {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if resources := f.Dict(node.dict["Resources"]); resources != nil {
			node.resources = resources
		}
		if box := f.Numbers(node.dict["MediaBox"]); len(box) == 4 {
			node.box = box
		}
		if node.dict["Kids"] == nil {
			leaves = append(leaves, node)
		}
		for _, kid := range slices.Backward(f.Array(node.dict["Kids"])) {
			if ref, ok := kid.(syntax.Ref); ok && !seen[ref] {
				seen[ref] = true
				stack = append(stack, leaf{f.Dict(ref), node.resources, node.box})
			}
		}
	}
	return leaves
}
