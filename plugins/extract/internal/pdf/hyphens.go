package pdf

import (
	"iter"
	"strings"
	"unicode"
)

const hyphens = "-\u2010\u00AD"

// spelling tells a word that was broken to fit a line from one that has a
// hyphen anyway, by how the same pages spell it elsewhere.
type spelling struct {
	// words holds each whole word in lower case; it is nil if none is broken.
	words map[string]bool
	// hyphenates says that the typesetter breaks words. Most browsers and word
	// processors do not.
	hyphenates bool
}

func inWord(r rune) bool { return unicode.IsLetter(r) || r == '-' }

// brokenWord returns the halves on either side of a hyphen that ends a line.
func brokenWord(text, next string) (head, tail string, ok bool) {
	rest := strings.TrimRight(text, hyphens)
	if rest == text || !unicode.IsLower(firstRune(next)) {
		return "", "", false
	}
	head = rest[len(strings.TrimRightFunc(rest, inWord)):]
	tail = next[:len(next)-len(strings.TrimLeftFunc(next, inWord))]
	return strings.ToLower(head), strings.ToLower(tail), head != ""
}

// allLines yields each line's text after that of the line before.
func allLines(pages []page) iter.Seq2[string, string] {
	return func(yield func(before, text string) bool) {
		before := ""
		for _, p := range pages {
			for _, paragraph := range p.paragraphs {
				for _, l := range paragraph.lines {
					if !yield(before, l.text) {
						return
					}
					before = l.text
				}
			}
		}
	}
}

func newSpelling(pages []page) spelling {
	var broken []string
	for before, text := range allLines(pages) {
		if head, tail, ok := brokenWord(before, text); ok {
			broken = append(broken, head+tail)
		}
	}
	if len(broken) == 0 {
		return spelling{}
	}
	s := spelling{words: map[string]bool{}}
	for before, text := range allLines(pages) {
		// The halves of a broken word are no evidence.
		if _, _, ok := brokenWord(before, text); ok {
			text = strings.TrimLeftFunc(text, inWord)
		}
		if rest := strings.TrimRight(text, hyphens); rest != text {
			text = strings.TrimRightFunc(rest, inWord)
		}
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !inWord(r) }) {
			s.words[word] = true
		}
	}
	mended := 0
	for _, word := range broken {
		if s.words[word] {
			mended++
		}
	}
	s.hyphenates = 5*mended >= len(broken)
	return s
}

func (s spelling) isOneWord(head, tail string) bool {
	if hyphenated := s.words[head+"-"+tail]; hyphenated || s.words[head+tail] {
		return !hyphenated
	}
	compound := strings.Contains(head+tail, "-") || s.words[head] && s.words[tail]
	return s.hyphenates && !compound
}
