package words

import (
	"github.com/spanseal/spanseal/plugins/lexical/internal/cite"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
)

type (
	// Sentence is a whole sentence of a passage, with its frame.
	Sentence = grounding.Sentence
	// Term is a word, or a number with its unit.
	Term = grounding.Term
	// Source is a sentence with its terms.
	Source = cite.Source
	// Pool finds the sentences that bear on a statement.
	Pool = cite.Pool
)

// MaxSupports is as many sentences as a small model can hold against one claim.
const MaxSupports = cite.MaxSupports

// Functions of the citer, and of the check that reads claims.
var (
	Cite       = cite.Reason
	NewPool    = cite.NewPool
	Content    = cite.Content
	Ground     = grounding.Check
	Sentences  = grounding.Sentences
	Terms      = grounding.Terms
	Disowns    = grounding.Disowns
	Turns      = grounding.Turns
	HasContext = cite.HasContext
)
