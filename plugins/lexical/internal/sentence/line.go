package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// WithLineFeeds returns a text whose lines end in carriage returns alone with
// line feeds in their place, and any other as it is. Spans suit both.
func WithLineFeeds(text string) string {
	if strings.IndexByte(text, '\n') >= 0 || strings.IndexByte(text, '\r') < 0 {
		return text
	}
	fed := []byte(text)
	for i, b := range fed {
		if b == '\r' {
			fed[i] = '\n'
		}
	}
	return string(fed)
}

// lineAt returns the text from i to the end of its line.
func lineAt(text string, i int) string {
	line, _, _ := strings.Cut(text[min(i, len(text)):], "\n")
	return line
}

// opensLine reports whether only space stands before i on its line.
func opensLine(text string, i int) bool {
	end := trimSpace(text, i)
	return end == 0 || strings.Contains(text[end:i], "\n")
}

// isRule reports whether a line only draws: a rule, an underline, the line
// under a table's head, or a code fence.
func isRule(line string) bool {
	line = strings.TrimSpace(line)
	return isFence(line) || line != "" && strings.Trim(line, "-=*_|:+~ ") == ""
}

func isUnderline(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) >= 3 && (line[0] == '=' || line[0] == '-') && strings.Trim(line, line[:1]) == ""
}

// markup returns the width of the markup that opens a line, and what it makes
// of the line.
func markup(line string) (width int, kind Kind) {
	for width < len(line) && line[width] == '>' {
		width = skipSpace(line, width+1)
	}
	rest := line[width:]
	marker := 0
	switch r, size := utf8.DecodeRuneInString(rest); {
	case r == '|':
		return width, Row
	case r == '#':
		marker, kind = len(rest)-len(strings.TrimLeft(rest, "#")), Heading
	case r == '-' || r == '*' || r == '+' || r == '•' || r == '◦' || r == '▪':
		marker, kind = size, Item
	case '0' <= r && r <= '9':
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		if digits <= 2 && digits < len(rest) && (rest[digits] == '.' || rest[digits] == ')') {
			marker, kind = digits+1, Item
		}
	}
	if after := skipSpace(rest, marker); marker > 0 && after > marker {
		return width + after, kind
	}
	return width, Prose
}

// Hard-wrapped text fills its lines to somewhere between these widths.
const narrowestWrap, usualWrap, widestWrap = 36, 80, 130

// endsAtLineBreak reports whether a sentence without a stop ends at the line
// break at i. start is where its line starts, or -1 if the sentence began
// anywhere else.
func endsAtLineBreak(text string, start, i int) bool {
	next := lineAt(text, i+1)
	next = next[skipSpace(next, 0):]
	width, kind := markup(next)
	next = next[width:]
	if next == "" || kind != Prose || isRule(next) {
		return true
	}
	if start >= 0 && strings.Contains(next, " | ") && strings.Contains(text[start:i], " | ") {
		return true // rows of a table without bars at its edges
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(next, "[`"))
	last, _ := utf8.DecodeLastRuneInString(text[:trimSpace(text, i)])
	if start < 0 || unicode.IsLower(first) || last == ',' || last == '，' || last == '、' || last == '-' {
		return false
	}
	if isOption(text[start:]) {
		return isOption(next) // its description belongs to it
	}
	// The writer broke the line if no wrapping would have: it is too long, or
	// the next word would easily have fitted.
	word, _, _ := strings.Cut(next, " ")
	filled := columns(text[start:i])
	return filled > widestWrap || filled+min(columns(word), 16) < max(narrowestWrap, min(columns(next), usualWrap)*3/4)
}

// columns estimates how wide a line is on a screen.
func columns(line string) int {
	n := 0
	for _, r := range line {
		n++
		if r >= 0x2E80 {
			n++
		}
	}
	return n
}

// isOption reports whether a text starts with a command's option, as "-v" or
// "--verbose".
func isOption(text string) bool {
	name := strings.TrimLeft(text, "-")
	dashes := len(text) - len(name)
	return (dashes == 1 || dashes == 2) && name != "" && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
}

// isFence reports whether a line may open or close a block of code.
func isFence(line string) bool {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return false
	}
	return strings.IndexByte(strings.TrimLeft(line, line[:1]), line[0]) < 0
}
