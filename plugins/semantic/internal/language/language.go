// Package language tells whether a model knows the language of a text.
package language

// Vocabulary says what share of a text is in words that a model has.
type Vocabulary interface{ Familiarity(text string) float64 }

// leastFamiliarity parts English, however technical, from other languages in the
// vocabulary of an English model.
const leastFamiliarity = 0.5

// Known reports whether a model's scores of a text mean anything.
func Known(model Vocabulary, text string) bool { return model.Familiarity(text) >= leastFamiliarity }
