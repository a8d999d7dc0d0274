package sentence

import "strings"

// Outline follows a text from one sentence to the next, and knows what the
// sentence in hand stands in. Its zero value is at the start of a text.
type Outline struct {
	// Code is whether the sentence is in a fenced block, where a "#" opens a
	// comment and no heading.
	Code bool
	// Parted is whether a blank line comes before it, and Anew whether a rule
	// does, or the fence that opens its block.
	Parted, Anew bool
	// marks are those of the fence that opened the block.
	marks string
	end   int
}

// LongestLed is the most bytes in a lead-in with the list or code that completes it.
const LongestLed = 320

// Next returns the next sentence of text.
func (o *Outline) Next(text string) (Sentence, bool) {
	s, ok := Next(text, o.end)
	if !ok {
		return s, false
	}
	between := text[o.end:s.Lead]
	o.end, o.Parted, o.Anew = s.Span[1], len(between) > 1 && strings.Count(between, "\n") > 1, false
	for len(between) >= shortestFence {
		line := lineAt(between, skipSpace(between, 0))
		between = between[skipSpace(between, 0)+len(line):]
		o.pass(line)
	}
	if o.Code {
		s.Kind = Prose
	}
	return s, true
}

// pass takes in a line that holds no sentence.
func (o *Outline) pass(line string) {
	width, kind := markup(line)
	marks, named := fence(line[width:])
	switch {
	case o.Code:
		o.Code = named || kind != Prose || !strings.HasPrefix(marks, o.marks)
	case marks != "" && len(marks) <= longestFence && (named || marks[0] == '`'):
		// Any other may underline a heading of reStructuredText.
		o.Code, o.Anew, o.marks = true, true, marks
	case width < len(line):
		o.Anew = true
	}
}

// Reopen returns a line that opens the block of code in hand.
func (o *Outline) Reopen() string {
	if o.marks[0] == '~' {
		return o.marks + "{}\n"
	}
	return o.marks + "\n"
}

const shortestFence, longestFence = 3, 4

// fence returns the marks of a line that may open or close a block of code, and
// whether a language follows them.
func fence(line string) (marks string, named bool) {
	if line == "" || line[0] != '`' && line[0] != '~' {
		return "", false
	}
	rest := strings.TrimLeft(line, line[:1])
	if marks = line[:len(line)-len(rest)]; len(marks) < shortestFence || strings.IndexByte(rest, line[0]) >= 0 {
		return "", false
	}
	return marks, skipSpace(rest, 0) < len(rest)
}

func isFence(line string) bool {
	marks, _ := fence(line)
	return marks != ""
}

// Levels is how many ranks of heading there are.
const Levels = 6

// Level returns that of a heading in text, from 1.
func (s Sentence) Level(text string) int {
	if marks := strings.Count(text[s.Lead:s.Span[0]], "#"); marks > 0 {
		return min(marks, Levels)
	}
	if strings.HasPrefix(text[skipSpace(text, s.Span[1]):], "-") {
		return 2
	}
	return 1
}

// PastFence returns the end of the fence that follows i, or else i.
func PastFence(text string, i int) int {
	next := skipSpace(text, i)
	if marks, _ := fence(lineAt(text, next)); marks != "" {
		return next + len(marks)
	}
	return i
}

// IsOption reports whether a text starts with a command's option, as "-v" or
// "--verbose".
func IsOption(text string) bool {
	name := strings.TrimLeft(text, "-")
	dashes := len(text) - len(name)
	return (dashes == 1 || dashes == 2) && name != "" && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
}
