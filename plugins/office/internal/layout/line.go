package layout

import (
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/equation"
	"github.com/spanseal/spanseal/plugins/internal/rgb"
	"github.com/spanseal/spanseal/plugins/internal/symbols"
)

const (
	// Break starts a new line within a block.
	Break = "\v"
	// Apart becomes a space where words or numbers would otherwise run together.
	Apart = equation.Apart
	// Unknown stands for something that shows, but cannot be read.
	Unknown = "\uFFFD"
	// Blank stands for a field that was not filled in. Without it, "is [choose]
	// allowed" would read as "is allowed".
	Blank = "____"
)

// Box spells a check box.
func Box(checked bool) string {
	if checked {
		return "☒"
	}
	return "☐"
}

// Color is a colour, or zero if that is not known.
type Color uint32

const known Color = 1 << 24

// The colours of plain paper and ink.
const (
	White = known | 0xFFFFFF
	Black = known
)

// RGB reads a colour that ends in six hex digits.
func RGB(hex string) Color {
	if len(hex) < 6 {
		return 0
	}
	value, err := strconv.ParseUint(hex[len(hex)-6:], 16, 24)
	if err != nil {
		return 0
	}
	return known | Color(value)
}

// like reports whether the eye could take one colour for the other.
func (c Color) like(other Color) bool {
	return c&other&known != 0 && rgb.Alike(int(c), int(other))
}

// Look is as much of a text's formatting as decides what it says.
type Look struct {
	Font *symbols.Font
	// Shift is positive above the line, and negative below.
	Shift                int
	Ink, Paper           Color
	Hidden, Struck, Bold bool
}

// Shows reports whether a reader takes such text as part of the document.
func (l *Look) Shows() bool { return !l.Hidden && !l.Struck && !l.Ink.like(l.Paper) }

// Show returns what a line of one text shows, at less cost than a [Line].
func (l *Look) Show(text string) string {
	if !l.Shows() {
		return ""
	}
	return l.Font.Decode(strings.TrimSpace(text))
}

// Line gathers the text of one paragraph. The zero value is empty.
type Line struct {
	// Form says that the line has a field to fill in.
	Form bool
	// Dropped says that some of its words were left out.
	Dropped bool
	// After holds the notes and boxes that are anchored in it.
	After []Block

	pieces          []piece
	words           int
	onLine, regular bool // it has words that are not shifted, and not bold
}

type piece struct {
	text  string
	shift int
}

// Write adds text, if it shows.
func (l *Line) Write(text string, look Look) {
	hasWords := strings.TrimSpace(text) != ""
	if hasWords {
		l.words++
	}
	// A space parts two words whatever its colour.
	if !look.Shows() && (hasWords || look.Hidden) {
		l.Dropped = l.Dropped || hasWords
		return
	}
	l.pieces = append(l.pieces, piece{look.Font.Decode(text), look.Shift})
	l.onLine = l.onLine || hasWords && look.Shift == 0
	l.regular = l.regular || hasWords && !look.Bold
}

// Add adds a sign that the reader has spelled out, which no font must change.
func (l *Line) Add(sign string, look Look) {
	look.Font = nil
	l.Write(sign, look)
}

// Words counts the texts with words that were written, in this paragraph and
// those before it, whether they showed or not.
func (l *Line) Words() int { return l.words }

// Aside keeps the blocks of a note or a text box for after the paragraph.
func (l *Line) Aside(blocks []Block) { l.After = append(l.After, Aside(blocks)...) }

// Text returns all that was added.
func (l *Line) Text() string { return strings.TrimSpace(equation.Spaced(l.Spaced())) }

// Spaced returns it for use within another line, with the spaces at its ends.
func (l *Line) Spaced() string {
	if len(l.pieces) == 1 {
		return l.pieces[0].text
	}
	var text strings.Builder
	for pieces := l.pieces; len(pieces) > 0; {
		shift := pieces[0].shift
		if shift == 0 || !l.onLine { // a line that is shifted as a whole is only placed
			text.WriteString(pieces[0].text)
			pieces = pieces[1:]
			continue
		}
		var words strings.Builder
		for ; len(pieces) > 0 && pieces[0].shift == shift; pieces = pieces[1:] {
			words.WriteString(pieces[0].text)
		}
		text.WriteString(equation.Shifted(words.String(), shift > 0))
	}
	return text.String()
}

// End appends the line to blocks, and then its notes, and empties it. The block
// says what it is, and the label is its automatic number.
func (l *Line) End(blocks []Block, block Block, label string) []Block {
	block.Text, block.Strong = l.Text(), !l.regular
	if label != "" && (block.Text != "" || !l.Dropped) {
		block.Text = strings.TrimSpace(label + " " + block.Text)
	}
	if block.Kind == "" {
		block.Kind = abi.Paragraph
	}
	if block.Kind == abi.Paragraph && (l.Form || hasBox(block.Text)) {
		block.Kind = abi.Field
	}
	if block.Text != "" {
		blocks = append(blocks, block)
	}
	blocks = append(blocks, l.After...)
	l.Reset()
	return blocks
}

// hasBox first looks for the middle byte of all three, which is far quicker.
func hasBox(text string) bool {
	return strings.IndexByte(text, "☐"[1]) >= 0 && strings.ContainsAny(text, "☐☑☒")
}

// Reset empties the line.
func (l *Line) Reset() { *l = Line{pieces: l.pieces[:0], words: l.words} }
