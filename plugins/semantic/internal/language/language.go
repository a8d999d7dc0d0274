// Package language tells whether a model knows the language of a text.
package language

import (
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// Vocabulary says what share of a text is in words that a model has.
type Vocabulary interface{ Familiarity(text string) float64 }

// leastFamiliarity parts English, of which an English vocabulary has about 0.9,
// from other languages, of which it has about 0.2.
const leastFamiliarity = 0.45

// Known reports whether a model's scores of a text mean anything.
func Known(model Vocabulary, text string) bool { return model.Familiarity(text) >= leastFamiliarity }

// KnownQuestion is [Known] for a few words, most of which may be one rare term.
// Their grammar then shows whether they are English.
func KnownQuestion(model Vocabulary, question string) bool {
	foreign := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }
	return Known(model, question) || !strings.ContainsFunc(question, foreign) && words.English(question)
}
