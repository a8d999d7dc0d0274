package grounding

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// role is the part that a word plays in the comparison.
type role uint8

const (
	content role = iota
	name
	month
	number

	function // carries no content of its own
	joiner   // opens a clause
	bound    // makes the number after it a limit
	pause    // punctuation within a sentence
	stop     // the edge of a sentence

	negator    // negates what follows: "not"
	quantifier // negates its clause from a noun: "no"
	excluder   // negates what follows and leaves the rest standing: "without"
	hedge      // makes what follows uncertain
	condition  // limits its whole sentence
)

func (r role) substantive() bool { return r <= number }
func (r role) negates() bool     { return negator <= r && r <= excluder }

// entry is what a language knows of a word or of a phrase of two.
type entry struct {
	role role
	// key is shared by the words that mean the same.
	key string
	// telltale marks a common word that few other languages have.
	telltale bool
	// opensPhrase marks the first word of a phrase.
	opensPhrase bool
}

// language holds the words that shape a sentence, negation above all.
type language struct {
	name         string
	decimalComma bool
	words        map[string]entry
}

// vocabulary lists words by role, between spaces. "a=b" are synonyms, and "a_b"
// is a phrase.
type vocabulary [condition + 1]string

func newLanguage(name string, decimalComma bool, telltales string, lists *vocabulary) *language {
	l := &language{name, decimalComma, map[string]entry{}}
	fold := func(text string) []string { return strings.Fields(string(analysis.AppendFold(nil, text))) }
	for _, word := range fold(telltales) {
		l.words[word] = entry{role: function, key: word, telltale: true}
	}
	for r, list := range lists {
		for _, synonyms := range fold(list) {
			key, _, _ := strings.Cut(synonyms, "=")
			for word := range strings.SplitSeq(synonyms, "=") {
				known := l.words[word]
				known.role, known.key = role(r), key
				l.words[word] = known
				if first, _, isPhrase := strings.Cut(word, "_"); isPhrase {
					known = l.words[first]
					known.opensPhrase = true
					l.words[first] = known
				}
			}
		}
	}
	return l
}

// identify returns the language of a text, or nil if it cannot tell.
func identify(text string) *language {
	var votes [len(languages)]int
	tokens := analysis.AppendTokens(nil, text)
	capital := func(i int) bool { return 0 <= i && i < len(tokens) && isCapital(tokens[i].In(text)) }
	var folded []byte
	for i, token := range tokens {
		if r, _ := utf8.DecodeRuneInString(token.In(text)); 0x3040 <= r && r <= 0x30FF {
			return unknown // kana: Japanese shares only its characters with Chinese
		}
		// The "of" in a name says nothing of the language around it.
		if i > 1 && capital(i-1) && capital(i+1) {
			continue
		}
		folded = analysis.AppendFold(folded[:0], token.In(text))
		for n, l := range languages {
			if l.words[string(folded)].telltale {
				votes[n]++
			}
		}
	}
	const rarest = 25 // tokens for each telltale
	var best *language
	most := len(tokens) / rarest
	for n, l := range languages {
		if votes[n] > most || votes[n] == most && most > 0 && l == unknown {
			best, most = l, votes[n]
		} else if votes[n] == most {
			best = nil
		}
	}
	return best
}

// isTerseEnglish reports whether a text without telltales, such as "Tesla died
// in 1943", is plain ASCII with one of the small words that English shares.
func isTerseEnglish(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) }) &&
		slices.ContainsFunc([]string{" in ", " on ", " at ", " to ", " by ", " for ", " was ", " had ", " will "},
			func(word string) bool { return strings.Contains(text, word) })
}

func isCapital(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(r)
}
