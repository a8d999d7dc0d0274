// Package language tells whether a model knows the language of a text.
package language

// Vocabulary says what share of a text is in words that a model has.
type Vocabulary interface{ Familiarity(text string) float64 }

// An English vocabulary has about 0.9 of an English text, and 0.2 of a German
// one. A single rare word can be most of a question.
const leastOfText, leastOfQuestion = 0.45, 0.2

// Known reports whether a model's scores of a text mean anything.
func Known(model Vocabulary, text string) bool { return model.Familiarity(text) >= leastOfText }

// KnownQuestion is [Known] for a text of a few words.
func KnownQuestion(model Vocabulary, question string) bool {
	return model.Familiarity(question) >= leastOfQuestion
}
