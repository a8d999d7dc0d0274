package sentence

import "strings"

// Outline follows a text from one sentence to the next, and knows what the
// sentence in hand stands in. Its zero value is at the start of a text.
type Outline struct {
	// Code is whether the sentence is in a fenced block, where a "#" opens a
	// comment and no heading.
	Code bool
	// Parted is whether a blank line comes before it.
	Parted bool
	end    int
}

const fence = "```"

// Next returns the next sentence of text.
func (o *Outline) Next(text string) (Sentence, bool) {
	s, ok := Next(text, o.end)
	if !ok {
		return s, false
	}
	between := text[o.end:s.Lead]
	o.end, o.Parted = s.Span[1], len(between) > 1 && strings.Count(between, "\n") > 1
	for len(between) >= len(fence) {
		_, after, found := strings.Cut(between, fence)
		if between = strings.TrimLeft(after, "` "); found {
			// A fence that names a language opens a block, whatever came before.
			o.Code = !o.Code || between != "" && between[0] > ' '
		}
	}
	if o.Code {
		s.Kind = Prose
	}
	return s, true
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
	if next := skipSpace(text, i); strings.HasPrefix(text[next:], fence) {
		return next + len(fence)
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
