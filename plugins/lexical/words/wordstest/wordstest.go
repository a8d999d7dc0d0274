// Package wordstest lends lexical's readers of public data, and its judge of
// answers, to the fits and tests of other first-party plugins.
package wordstest

import "github.com/spanseal/spanseal/plugins/lexical/internal/suite"

// Types of package suite, which describes them.
type (
	Document = suite.Document
	Problem  = suite.Problem
	Asking   = suite.Asking
)

// Functions of the same package.
var (
	Markdown      = suite.Markdown
	ReadFolder    = suite.ReadFolder
	ReadDocuments = suite.ReadDocuments
	ReadProblems  = suite.ReadProblems
	Shown         = suite.Shown
)
