package layout

import (
	"fmt"
	"path"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// A few bytes of a file can ask for a value to be repeated without end.
const (
	maxText  = 128 << 20
	maxCells = 5_000_000
)

// Document is the text, the outline and the parts of a file. Past a limit it
// takes nothing more, and [Document.Err] says which. The zero value is empty.
type Document struct {
	Title string
	Parts []Part
	// Pictures says that the file has some.
	Pictures bool

	text    outline.Text
	nesting nesting
	// held are the asides that wait for the end of a list or a table.
	held []Block
	// leading says that the latest block of the running text ends with a colon.
	leading bool
	// seen holds the furniture so far, and names the names of the parts.
	seen, names map[string]bool

	// These count what was written, and what readers made on the way.
	size, furnitureSize, writtenCells int
	madeText, madeCells               int
	err                               error
}

// Part is a file within the document, or else the cause why something is unread.
type Part struct{ Name, Content, Cause string }

// Attach adds a file for another reader.
func (d *Document) Attach(name, content string) { d.addPart(Part{Name: name, Content: content}) }

// Unread reports something that shows, but is not in the text.
func (d *Document) Unread(name, cause string) { d.addPart(Part{Name: name, Cause: cause}) }

// addPart keeps the first of each name, as a file may refer to a part many times.
func (d *Document) addPart(part Part) {
	const maxParts = 1000
	if d.names == nil {
		d.names = map[string]bool{}
	}
	if d.names["/"+part.Name] {
		return
	}
	d.names["/"+part.Name] = true
	// Its folders are left off, unless only they tell it from another.
	if short := path.Base(part.Name); !d.names[short] {
		part.Name, d.names[short] = short, true
	}
	part.Name = strings.ReplaceAll(part.Name, "/", "-")
	if len(d.Parts) < maxParts {
		d.Parts = append(d.Parts, part)
	} else if len(d.Parts) == maxParts {
		d.Parts = append(d.Parts, Part{Name: "further parts", Cause: fmt.Sprintf("the file has more than %d parts", maxParts)})
	}
}

// Scanned reports whether the file shows pictures, and no text but furniture.
func (d *Document) Scanned() bool { return d.Pictures && d.size == d.furnitureSize }

// Err returns the limit that the document went past.
func (d *Document) Err() error { return d.err }

// Allow counts cells and bytes of text that a reader is about to make by
// repeating others, and reports whether they are within the limits.
func (d *Document) Allow(cells, size int) bool {
	d.madeCells += min(cells, maxCells+1)
	d.madeText += min(size, maxText+1)
	return d.within(d.madeCells, d.madeText)
}

func (d *Document) within(cells, size int) bool {
	switch {
	case d.err != nil:
	case cells > maxCells:
		d.err = fmt.Errorf("the file is too large: it has more than %d million cells", maxCells/1_000_000)
	case size > maxText:
		d.err = fmt.Errorf("the file is too large: it has more than %d MiB of text", maxText>>20)
	}
	return d.err == nil
}

// Section starts a slide or a sheet, under a heading.
func (d *Document) Section(section abi.Section, heading string) {
	d.EndList()
	d.text.EndSection(1)
	d.text.Section(section)
	d.Write([]Block{{Kind: abi.Heading, Level: 1, Text: heading}})
}

// Write adds blocks.
func (d *Document) Write(blocks []Block) {
	for _, block := range blocks {
		switch {
		case block.aside != nil:
			d.writeAside(block)
		case block.table != nil:
			d.writeTable(block.table.spread(d), d.nesting.other(block))
			d.leading = false
		case block.Kind == abi.Note:
			d.put(abi.Note, 0, block.Text)
		case block.Kind == abi.Furniture:
			d.writeFurniture(block.Text)
		default:
			d.writeRunning(block)
		}
	}
}

func (d *Document) writeRunning(block Block) {
	level := block.Level
	switch block.Kind {
	case abi.Heading:
		d.EndList()
	case abi.Item:
		level = d.nesting.item(block)
	default:
		level = d.nesting.other(block)
		if level == 0 && block.Kind == abi.Paragraph && !d.leading {
			d.release()
		}
	}
	d.put(block.Kind, level, block.Text)
	d.leading = endsWithAny(block.Text, ":")
}

func (d *Document) writeFurniture(text string) {
	if d.seen == nil {
		d.seen = map[string]bool{}
	}
	if !d.seen[text] {
		d.put(abi.Furniture, 0, text)
		d.furnitureSize += len(text)
	}
	d.seen[text] = true
}

// writeAside writes plain notes at once. An aside with a list or a table of its
// own waits, since it would break into the one that may be open.
func (d *Document) writeAside(aside Block) {
	for _, block := range aside.aside {
		if block.Kind != abi.Note {
			d.held = append(d.held, aside)
			return
		}
	}
	d.Write(aside.aside)
}

// release writes the asides that were held.
func (d *Document) release() {
	held := d.held
	d.held = nil
	for _, aside := range held {
		d.EndList()
		d.Write(aside.aside)
		d.EndList()
	}
}

// EndList keeps the next item from joining the list that is open.
func (d *Document) EndList() {
	d.release()
	d.text.EndList()
	d.nesting, d.leading = nesting{}, false
}

func (d *Document) put(kind abi.BlockKind, level int, text string) {
	d.text.Start(kind, level)
	d.words(text)
}

func (d *Document) words(text string) {
	d.size += len(text)
	if !d.within(d.writtenCells, d.size) {
		return
	}
	for end := strings.IndexByte(text, Break[0]); end >= 0; end = strings.IndexByte(text, Break[0]) {
		d.text.Write(text[:end])
		d.text.LineBreak()
		text = text[end+1:]
	}
	d.text.Write(text)
}

// Finish returns all that was written.
func (d *Document) Finish() ([]byte, abi.Outline, []abi.Section) {
	d.release()
	return d.text.Finish()
}
