package words

import "github.com/spanseal/spanseal/plugins/lexical/internal/grounding"

// Types of the check that reads claims.
type (
	Sentence = grounding.Sentence
	Term     = grounding.Term
)

// Functions of the same check.
var (
	Ground = grounding.Check
	Prose  = grounding.Prose
	Terms  = grounding.Terms
)
