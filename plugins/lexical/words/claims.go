package words

import "github.com/spanseal/spanseal/plugins/lexical/internal/grounding"

// Sentence is a whole sentence that a claim cites.
type Sentence = grounding.Sentence

// Term is a word, or a number with its unit.
type Term = grounding.Term

// Functions of the check that reads claims.
var (
	Ground = grounding.Check
	Prose  = grounding.Prose
	Terms  = grounding.Terms
)
