package grounding

import (
	"slices"
	"strings"
)

// This file exports what the citer and semantic's judge need, so that they read
// words and numbers as this check does.

// Term is a word, or a number with its unit.
type Term struct {
	// Text is in lower case.
	Text string
	// Key is shared by the forms of a word, and the spellings of a number.
	Key string
	// IsFact is set for a number, a month, and a word of a name.
	IsFact   bool
	IsNumber bool
	Unit     string
}

// Terms returns the words of a text.
func Terms(text string) (terms []Term) {
	words := read(text)
	isFact := map[int]bool{}
	for _, f := range factsOf(words) {
		for _, w := range f.words {
			isFact[w.span[0]] = true
		}
	}
	for _, w := range words {
		if w.kind != mark {
			terms = append(terms, Term{strings.ToLower(w.spellingOrText()), w.key, isFact[w.span[0]], w.kind == number, w.unit})
		}
	}
	return terms
}

// spellingOrText writes a contraction out, and leaves a number as it stands.
func (w word) spellingOrText() string {
	if w.kind == number {
		return w.text
	}
	return w.spelling
}

// IsContent reports whether a term says something of its sentence's subject, as
// far as English grammar can tell.
func (t Term) IsContent() bool { return t.IsFact || !grammar[t.Text] }

// Turns reports whether a heading or a lead-in is seen to negate, limit or disown
// what stands under it.
func Turns(governor string) bool {
	return slices.ContainsFunc(read(strings.TrimSuffix(governor, "?")), func(w word) bool { return w.turns() || disowning[w.key] || doubtful[w.key] })
}

// IsEnglish reports whether a text is seen to be English.
func IsEnglish(text string) bool { return isEnglish(read(text)) }

// Disowns reports whether a heading is seen to say that what stands under it does not hold.
func Disowns(heading string) bool {
	return slices.ContainsFunc(read(heading), func(w word) bool { return disowning[w.key] })
}

// Repeats reports whether a statement is those blocks of a frame and then a
// sentence, perhaps in another spelling.
func Repeats(statement string, frame []string, sentence string) bool {
	said, cited := read(statement), read(sentence)
	english := isEnglish(cited)
	rest, ok := cutFrame(said, read(strings.Join(append(slices.Clip(frame), ""), ":")), english)
	if ok {
		rest, ok = cutSpelling(rest, cited, english)
	}
	return ok && len(rest) == 0
}
