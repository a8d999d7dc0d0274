// Package wordstest lends lexical's readers of public data, and its judge of
// answers, to the fits and tests of other first-party plugins.
package wordstest

import "github.com/spanseal/spanseal/plugins/lexical/internal/suite"

type (
	// Document is one text of a corpus.
	Document = suite.Document
	// Problem is a question, with what marks its answer.
	Problem = suite.Problem
	// Asking is what the host would hand a reasoner.
	Asking = suite.Asking
)

// Functions of package suite, which describes them.
var (
	Markdown      = suite.Markdown
	ReadFolder    = suite.ReadFolder
	ReadDocuments = suite.ReadDocuments
	ReadProblems  = suite.ReadProblems
	Shown         = suite.Shown
)
