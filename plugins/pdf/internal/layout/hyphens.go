package layout

import (
	"strings"
	"unicode"
)

const hyphens = "-\u2010\u00AD"

// typesetters are the programs that break words unless they are told not to.
// Browsers and word processors do not.
var typesetters = []string{"pdftex", "xetex", "luatex", "latex", "tex output", "dvip", "roff", "indesign", "quark", "framemaker", "typst"}

var conjunctions = []string{"and", "or", "und", "oder", "bzw", "och", "og"}

func inWord(r rune) bool { return unicode.IsLetter(r) || r == '-' }

// brokenWord returns the halves on either side of a hyphen that ends a line.
func brokenWord(text, next string) (head, tail string, ok bool) {
	if !strings.ContainsRune(hyphens, lastRune(text)) {
		return "", "", false
	}
	rest := strings.TrimRight(text, hyphens)
	head = rest[len(strings.TrimRightFunc(rest, inWord)):]
	tail = strings.TrimSuffix(next[:len(next)-len(strings.TrimLeftFunc(next, inWord))], "-")
	return head, tail, head != "" && (startsLower(tail) || inCapitals(head+tail))
}

// isOneWord tells a word that was broken to fit a line from one that has a
// hyphen anyway, by how the pages around spell it, and else by its maker's habit.
func (d *document) isOneWord(head, tail string, number int) bool {
	head, tail = strings.ToLower(head), strings.ToLower(tail)
	if d.hyphenates || d.page(number).brokenWords() > 2 {
		return !d.mentions(head+"-"+tail, number) && (!strings.Contains(head+tail, "-") || d.mentions(head+tail, number))
	}
	return d.mentions(head+tail, number)
}

func (d *document) mentions(word string, number int) bool {
	for n := number - reach; n <= number+reach; n++ {
		p := d.page(n)
		if p.text == "" {
			var text strings.Builder
			for _, piece := range p.pieces {
				text.WriteString(piece.text)
				text.WriteByte('\n')
			}
			p.text = text.String()
		}
		// Without its first letter, the word is also found at the start of a sentence.
		if strings.Contains(p.text, word[len(string(firstRune(word))):]) {
			return true
		}
	}
	return false
}

func (p *page) brokenWords() (count int) {
	const enough = 3
	for i := 1; i < len(p.pieces) && count < enough; i++ {
		if _, _, ok := brokenWord(p.pieces[i-1].text, p.pieces[i].text); ok {
			count++
		}
	}
	return count
}

// breaksWithoutSpace reports whether a line ends where its text has no space:
// after a dash or a slash, before a long dash, or in a script without spaces.
func breaksWithoutSpace(text, next string) bool {
	last := lastRune(text)
	if strings.ContainsRune(hyphens+"–—/_", last) {
		return unicode.In(lastRune(strings.TrimRight(text, hyphens+"–—/_:")), unicode.Letter, unicode.Digit, unicode.Pe)
	}
	return strings.HasPrefix(next, "—") && !strings.HasPrefix(next, "— ") || unspaced(last) || unspaced(firstRune(next))
}
