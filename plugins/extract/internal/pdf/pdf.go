// Package pdf reads the text of a PDF. pdfcpu parses, repairs and decrypts the
// file but has no notion of text, so following the glyphs of a page and putting
// them back into sentences is done here.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/spanseal/spanseal/plugins/internal/prose"
)

// maxStream bounds what one stream may unpack to, in bytes.
const maxStream = 64 << 20

// Read writes the text of count pages from first. It returns how many pages
// the file has, and which of those asked for have content that gave no text.
func Read(text *prose.Text, source io.ReadSeeker, first, count int) (total int, unread []int, err error) {
	f, err := open(source)
	if err != nil {
		return 0, nil, err
	}
	leaves := f.leaves()
	if len(leaves) == 0 {
		return 0, nil, errors.New("the PDF is damaged: it has no pages")
	}
	if f.Info != nil {
		title, _ := f.DereferenceText(f.dict(*f.Info)["Title"]) // a bad title is no title
		text.SetTitle(title)
	}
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
	return len(leaves), unread, nil
}

// file reads objects leniently: one that is missing or of another type is zero.
type file struct {
	*model.XRefTable
	fonts map[types.IndirectRef]*font
	// glyphs is room that each page uses in turn, and pieces each line.
	glyphs, pieces []glyph
	// losses counts the references to objects that the file does not have.
	losses int
}

func open(source io.ReadSeeker) (*file, error) {
	config := model.NewStatelessConfiguration()
	config.ValidationMode = model.ValidationRelaxed
	config.Limits.MaxDecodeBytes = maxStream
	parsed, err := pdfcpu.Read(context.Background(), source, config)
	if errors.Is(err, pdfcpu.ErrWrongPassword) {
		return nil, errors.New("the PDF is encrypted; save a copy that opens without a password")
	} else if err != nil {
		return nil, fmt.Errorf("the PDF is damaged: %w", err)
	}
	return &file{XRefTable: parsed.XRefTable, fonts: map[types.IndirectRef]*font{}}, nil
}

func (f *file) resolve(object types.Object) types.Object {
	resolved, _ := f.Dereference(object)
	if ref, ok := object.(types.IndirectRef); ok && resolved == nil && !f.Exists(ref.ObjectNumber.Value()) {
		f.losses++
	}
	return resolved
}

func (f *file) dict(object types.Object) types.Dict {
	switch object := f.resolve(object).(type) {
	case types.Dict:
		return object
	case types.StreamDict:
		return object.Dict
	}
	return nil
}

func (f *file) array(object types.Object) types.Array {
	array, _ := f.resolve(object).(types.Array)
	return array
}

func (f *file) name(object types.Object) string {
	name, _ := f.resolve(object).(types.Name)
	return string(name)
}

func (f *file) number(object types.Object) float64 {
	switch object := f.resolve(object).(type) {
	case types.Integer:
		return float64(object)
	case types.Float:
		return float64(object)
	}
	return 0
}

func (f *file) numbers(object types.Object) []float64 {
	var numbers []float64
	for _, element := range f.array(object) {
		numbers = append(numbers, f.number(element))
	}
	return numbers
}

func (f *file) stream(object types.Object) (content []byte, ok bool) {
	stream, ok := f.resolve(object).(types.StreamDict)
	if !ok || len(stream.Raw) > 0 && stream.DecodeWithLimit(maxStream) != nil {
		return nil, false
	}
	return stream.Content, true
}

// leaf is a page, with what it inherits from the tree.
type leaf struct {
	dict, resources types.Dict
	box             []float64
}

// leaves lists the pages. Counts in the tree are often wrong, so it walks it.
func (f *file) leaves() []leaf {
	if f.Root == nil {
		return nil
	}
	var leaves []leaf
	seen := map[types.IndirectRef]bool{}
	stack := []leaf{{dict: f.dict(f.dict(*f.Root)["Pages"]), box: []float64{0, 0, 612, 792}}}
	if stack[0].dict == nil {
		return nil
	}
	for len(stack) > 0 {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if resources := f.dict(node.dict["Resources"]); resources != nil {
			node.resources = resources
		}
		if box := f.numbers(node.dict["MediaBox"]); len(box) == 4 {
			node.box = box
		}
		if node.dict["Kids"] == nil {
			leaves = append(leaves, node)
		}
		for _, kid := range slices.Backward(f.array(node.dict["Kids"])) {
			if ref, ok := kid.(types.IndirectRef); ok && !seen[ref] {
				seen[ref] = true
				stack = append(stack, leaf{f.dict(ref), node.resources, node.box})
			}
		}
	}
	return leaves
}
