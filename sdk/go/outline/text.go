package outline

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// Text writes a document's text and its outline together, for formats whose
// own bytes are not the text. A blank line follows each block, and a tab stands
// between cells. A block without words leaves no trace. The zero value is empty.
type Text struct {
	data     []byte
	blocks   Builder
	sections []abi.Section
	// numbers holds that of the latest item at each level.
	numbers map[int]int

	// The open block began at start. Its cells end where cells says.
	kind         abi.BlockKind
	level, start int
	cells        []int
	hasWords     bool

	// gap and section wait for the next word.
	gap     byte
	section *abi.Section
}

// Grow makes room for that many more bytes and blocks, which spares a large
// text the copies that it would leave behind as it grew.
func (t *Text) Grow(size, blocks int) {
	t.data = slices.Grow(t.data, size)
	t.blocks.rows = slices.Grow(t.blocks.rows, blocks*abi.OutlineRow)
}

// Mark changes the kind of the open block, which must not be a row.
func (t *Text) Mark(kind abi.BlockKind) { t.kind = kind }

// Start ends the open block and begins another; see [Builder.Add]. A row or a
// table's head begins with its first cell open.
func (t *Text) Start(kind abi.BlockKind, level int) {
	t.end()
	t.kind, t.level = kind, level
}

// NextCell ends a cell of the open row, even an empty one, and begins the next.
func (t *Text) NextCell() {
	t.cells, t.data, t.gap = append(t.cells, len(t.data)), append(t.data, '\t'), 0
}

// EndTable ends the open row and its table.
func (t *Text) EndTable() {
	t.end()
	t.blocks.EndTable()
}

// EndSection ends the open block, and then does as [Builder.EndSection].
func (t *Text) EndSection(level int) {
	t.end()
	t.blocks.EndSection(level)
}

// EndList ends the open block, and the lists that it lies in.
func (t *Text) EndList() {
	t.end()
	t.blocks.EndList()
}

// Section says where in the file the next word stands. Its Start is filled in.
func (t *Text) Section(section abi.Section) { t.section = &section }

// Write adds words to the open block, or else to a new paragraph. Any run of
// white space is one space, and characters that do not show are dropped.
func (t *Text) Write(words string) {
	for words != "" {
		size := 0
		for size < len(words) && '!' <= words[size] && words[size] <= '~' {
			size++
		}
		if size > 0 {
			t.settle()
			t.data, words = append(t.data, words[:size]...), words[size:]
			continue
		}
		r, size := utf8.DecodeRuneInString(words)
		words = words[size:]
		switch {
		case unicode.IsSpace(r):
			if t.gap == 0 {
				t.gap = ' '
			}
		case unicode.IsControl(r) || r == '\u00AD' || r == '\u200B' || r == '\uFEFF':
		default:
			t.settle()
			t.data = utf8.AppendRune(t.data, r)
		}
	}
}

// LineBreak puts the next word on a new line of its block. A row stays on one.
func (t *Text) LineBreak() {
	t.gap = '\n'
	if t.inRow() {
		t.gap = ' '
	}
}

func (t *Text) inRow() bool { return t.kind == abi.Row || t.kind == abi.TableHead }

// settle writes what was waiting for a word.
func (t *Text) settle() {
	if t.gap != 0 && t.hasWords && t.data[len(t.data)-1] != '\t' {
		t.data = append(t.data, t.gap)
	}
	if t.section != nil {
		t.section.Start = t.start
		if t.hasWords {
			t.section.Start = len(t.data)
		}
		t.sections = append(t.sections, *t.section)
	}
	t.gap, t.section, t.hasWords = 0, nil, true
}

func (t *Text) end() {
	if t.hasWords {
		t.addBlock()
		t.data = append(t.data, "\n\n"...)
		t.start = len(t.data)
	}
	t.data, t.cells = t.data[:t.start], t.cells[:0]
	t.kind, t.level, t.gap, t.hasWords = abi.Paragraph, 0, 0, false
}

func (t *Text) addBlock() {
	kind := t.kind
	if kind == "" {
		kind = abi.Paragraph
	}
	if kind == abi.Paragraph && t.data[len(t.data)-1] == ':' {
		kind = abi.LeadIn
	}
	if kind == abi.Item {
		t.count()
	}
	t.blocks.Add(kind, abi.Span{t.start, len(t.data)}, t.level)
	if !t.inRow() {
		return
	}
	start := t.start
	for _, end := range append(t.cells, len(t.data)) {
		t.blocks.Add(abi.Cell, abi.Span{start, end}, 0)
		start = end + len("\t")
	}
}

// count tells from the open item's number which list it is in. The number 1 starts
// a list, unless a colon says that it lies under the one before.
func (t *Text) count() {
	number := itemNumber(t.data[t.start:])
	switch {
	case number == 1 && !bytes.HasSuffix(t.data[:t.start], []byte(":\n\n")):
		t.blocks.StartList(t.level)
	case number > 1 && number == t.numbers[t.level]+1:
		t.blocks.ResumeList(t.level)
	}
	if t.numbers == nil {
		t.numbers = map[int]int{}
	}
	t.numbers[t.level] = number
}

// itemNumber returns the 3 of "3. Sign" or "3) Sign", or zero.
func itemNumber(words []byte) int {
	rest := bytes.TrimLeft(words, "0123456789")
	if !bytes.HasPrefix(rest, []byte(". ")) && !bytes.HasPrefix(rest, []byte(") ")) {
		return 0
	}
	number, _ := strconv.Atoi(string(words[:len(words)-len(rest)]))
	return number
}

// Finish ends the open block, and returns all that was written.
func (t *Text) Finish() ([]byte, abi.Outline, []abi.Section) {
	t.end()
	return t.data, t.blocks.Outline(), t.sections
}

// maxTitle bounds a title, in bytes.
const maxTitle = 300

// Title returns words as the title of a document: on one line, and not too long.
func Title(words string) string {
	var t Text
	t.Write(words)
	return strings.ToValidUTF8(string(t.data[:min(len(t.data), maxTitle)]), "")
}

// Raise spells text that stands above the line, so that 10⁶ does not read as 106.
func Raise(words string) string { return shift(words, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾") }

// Lower does the same for text below the line, as in H₂O.
func Lower(words string) string {
	return shift(words, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
}

// shift leaves letters as they are: "1st" reads rightly on the line.
func shift(words, shifted string) string {
	plain, forms := []rune("0123456789+-−=()"), []rune(shifted)
	return strings.Map(func(r rune) rune {
		for i := range plain {
			if plain[i] == r {
				return forms[i]
			}
		}
		return r
	}, words)
}
