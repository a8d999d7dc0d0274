package question

import (
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// Sign is what an English word in a document shows, whatever the question.
type Sign struct {
	hash uint32
	// Gives holds the kinds of answer that it is a sign of.
	Gives            Want
	Grammar, Numeral bool
}

// signs is a hash table of words, in lower case and with a capital. Most words of
// the evidence are looked up, and a map is slow in a guest.
var signs [2048]Sign

// SignOf takes a word's [analysis.Hash].
func SignOf(hash uint32) Sign { return *signSlot(hash) }

func signSlot(hash uint32) *Sign {
	for i := hash; ; i++ {
		if s := &signs[i%uint32(len(signs))]; s.hash == hash || s.hash == 0 {
			return s
		}
	}
}

func init() {
	learn := func(list string, sign Sign) {
		for _, word := range strings.Fields(list) {
			for _, spelling := range [...]string{word, string(rune(word[0]-'a'+'A')) + word[1:]} {
				s := signSlot(analysis.Hash(spelling))
				*s = Sign{analysis.Hash(spelling), s.Gives | sign.Gives, s.Grammar || sign.Grammar, s.Numeral || sign.Numeral}
			}
		}
	}
	learn(spaced[0][0], Sign{Grammar: true})
	learn(englishNumerals, Sign{Numeral: true})
	for _, g := range giving {
		learn(g.words, Sign{Gives: g.kind})
	}
}
