// Package sentence finds the sentences of plain text and Markdown in any
// script. In doubt it joins two sentences, since a quotation that is too long
// misleads less than one that is cut short.
package sentence

import (
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// Kind is the part that a sentence plays in its document.
type Kind uint8

// Kinds of sentence.
const (
	Prose   Kind = iota
	Item         // the first sentence of a list item
	Heading      // a whole heading
	Row          // a whole row of a table
)

// Sentence is a span without the spaces around it or the markup that opens
// its line.
type Sentence struct {
	abi.Span
	// Lead is where that markup starts.
	Lead int
	Kind Kind
}

// Split returns the spans of the sentences in text, in order. What lies
// between them is space and markup.
func Split(text string) []abi.Span {
	var spans []abi.Span
	for s, ok := Next(text, 0); ok; s, ok = Next(text, s.Span[1]) {
		spans = append(spans, s.Span)
	}
	return spans
}

// Next returns the first sentence at or after from, which is zero or the end
// of a sentence.
func Next(text string, from int) (Sentence, bool) {
	for {
		lead := skipSpace(text, from)
		if lead == len(text) {
			return Sentence{}, false
		}
		start, kind, opens := lead, Prose, opensLine(text, lead)
		if opens {
			line := lineAt(text, lead)
			if isRule(line) {
				from = lead + len(line)
				continue
			}
			width, lineKind := markup(line)
			start, kind = lead+width, lineKind
			if skipSpace(line, width) == len(line) || isFence(line[width:]) {
				from = lead + len(line)
				continue
			}
			if kind == Prose && isUnderline(lineAt(text, lead+len(line)+1)) {
				kind = Heading
			}
			if kind == Heading || kind == Row {
				return Sentence{abi.Span{start, trimSpace(text, lead+len(line))}, lead, kind}, true
			}
		}
		return Sentence{abi.Span{start, trimSpace(text, proseEnd(text, start, opens))}, lead, kind}, true
	}
}

// notable marks the bytes at which a sentence might end: some of ASCII, and
// the first bytes of the other scripts' stops.
var notable = [256]bool{
	'.': true, '!': true, '?': true, ';': true, '\n': true,
	0xCD: true, 0xD6: true, 0xD8: true, 0xDB: true, 0xE0: true, 0xE1: true, 0xE2: true, 0xE3: true, 0xEF: true,
}

// proseEnd returns the end of the sentence that begins at start.
func proseEnd(text string, start int, opensLine bool) int {
	line := -1 // the start of the current line, if the sentence has all of it
	if opensLine {
		line = start
	}
	for i := start; i < len(text); i++ {
		if !notable[text[i]] {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == '\n':
			if endsAtLineBreak(text, line, i) {
				return i
			}
			line = -1
		case isStop(r), r == ';' && asksInGreek(text[start:i+1]):
			end := skipClosers(text, i+size)
			if endsAtStop(text, start, i, end) {
				return end
			}
			i = end - 1
		case isThai(r) && endsThaiPhrase(text, start, i+size):
			return i + size
		}
	}
	return len(text)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == 0xFEFF || r == 0x200B }

// isVisible spares most characters of ASCII the calls, which are dear in a guest.
func isVisible(b byte) bool { return ' ' < b && b < utf8.RuneSelf }

func skipSpace(text string, i int) int {
	for i < len(text) && !isVisible(text[i]) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !isSpace(r) {
			break
		}
		i += size
	}
	return i
}

func trimSpace(text string, end int) int {
	for end > 0 && !isVisible(text[end-1]) {
		r, size := utf8.DecodeLastRuneInString(text[:end])
		if !isSpace(r) {
			break
		}
		end -= size
	}
	return end
}
