// Package prose lays out extracted words in one way for every format: a
// paragraph or table row a line, a blank line after each, a tab between cells.
package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// Gap is what may stand between two words. Where several meet, the widest wins.
type Gap int

// Gaps, from narrow to wide.
const (
	None Gap = iota
	Space
	Line
	Paragraph
)

var gapText = [...]string{None: "", Space: " ", Line: "\n", Paragraph: "\n\n"}

// maxLabel bounds a title or heading, in bytes.
const maxLabel = 300

// Text is valid UTF-8 in the making. The zero value is empty.
type Text struct {
	data     []byte
	title    string
	sections []abi.Section

	// What follows waits for the next word, so that empty elements leave no trace.
	gap     Gap
	tabs    int
	section *abi.Section

	inRow bool // the current table row has text
}

// Write adds words. Any run of white space is one space, and characters that
// do not show are dropped.
func (t *Text) Write(words string) {
	for words != "" {
		n := 0
		for n < len(words) && words[n]-'!' <= '~'-'!' {
			n++
		}
		if n > 0 {
			t.settle()
			t.data, words = append(t.data, words[:n]...), words[n:]
			continue
		}
		r, size := utf8.DecodeRuneInString(words)
		words = words[size:]
		switch {
		case unicode.IsSpace(r):
			t.Break(Space)
		case unicode.IsControl(r) || r == '\u00AD' || r == '\u200B' || r == '\uFEFF':
		default:
			t.settle()
			t.data = utf8.AppendRune(t.data, r)
		}
	}
}

// Break asks for at least that gap before the next word.
func (t *Text) Break(gap Gap) { t.gap = max(t.gap, gap) }

// Row starts or ends a table row.
func (t *Text) Row() { t.gap, t.tabs, t.inRow = Paragraph, 0, false }

// Cell starts a table cell. It stays on its row's line, whatever blocks it holds.
func (t *Text) Cell() {
	if t.inRow {
		t.tabs++
	}
}

// Section starts a section at the next word. Zero is for no page.
func (t *Text) Section(page int) { t.section = &abi.Section{Page: page} }

// Heading names the latest section after the words written since it started.
// Without any, that section is given up.
func (t *Text) Heading() {
	if t.section != nil || len(t.sections) == 0 {
		t.section = nil
		return
	}
	last := &t.sections[len(t.sections)-1]
	last.Heading = label(string(t.data[last.Start:min(len(t.data), last.Start+2*maxLabel)]))
}

func (t *Text) settle() {
	if t.tabs > 0 {
		t.data = append(t.data, strings.Repeat("\t", t.tabs)...)
	} else if len(t.data) > 0 {
		t.data = append(t.data, gapText[t.gap]...)
	}
	if t.section != nil {
		t.section.Start = len(t.data)
		t.sections = append(t.sections, *t.section)
	}
	t.gap, t.tabs, t.section, t.inRow = None, 0, nil, true
}

// Bytes returns the text with the gap that is due, so that another can follow it.
func (t *Text) Bytes() []byte {
	if len(t.data) == 0 {
		return nil
	}
	return append(t.data, gapText[t.gap]...)
}

// Sections returns the sections that have words.
func (t *Text) Sections() []abi.Section { return t.sections }

// SetTitle gives the text a title, unless it has one.
func (t *Text) SetTitle(title string) {
	if t.title == "" {
		t.title = label(title)
	}
}

// Title returns the title, if there is one.
func (t *Text) Title() string { return t.title }

func label(words string) string {
	var clean Text
	clean.Write(words)
	return strings.ToValidUTF8(string(clean.data[:min(len(clean.data), maxLabel)]), "")
}

var superscripts = strings.NewReplacer(
	"0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹",
	"+", "⁺", "-", "⁻", "−", "⁻")

// Raise writes digits and signs as superscripts, so that 10⁶ does not read as 106.
func Raise(words string) string { return superscripts.Replace(words) }
