// Package words lends lexical's index, search and reading of evidence to the
// first-party plugins that build on them, which cannot import its internal
// packages. It is no stable API.
package words

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/chunk"
	"github.com/spanseal/spanseal/plugins/lexical/internal/index"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
	"github.com/spanseal/spanseal/plugins/lexical/internal/search"
)

type (
	// Blob is a shard or an index.
	Blob = search.Blob
	// Page is a text with its blocks.
	Page = layout.Page
	// Reading is evidence, compared with a question.
	Reading = answer.Reading
	// Guided is a reading with beliefs in its units.
	Guided = answer.Guided
	// Quote is a run of units.
	Quote = answer.Quote
)

// The number of features that words give a unit, and a quote.
const (
	UnitCues  = answer.UnitCues
	QuoteCues = answer.QuoteCues
)

// Functions of the packages that do the work, which describe them.
var (
	Index     = index.Build
	Chunks    = index.Chunks
	Search    = search.RunJoined
	NewPage   = layout.New
	Running   = layout.Running
	Governing = layout.Governing
	FileName  = analysis.FileName
	Plain     = analysis.Plain
	Read      = answer.Read
)

// Reason answers by words alone, as lexical.reason does.
func Reason(in abi.ReasonInput) abi.ReasonOutput { return answer.Fitted.Reason(in) }

// English reports whether no other language's grammar fits a question better.
func English(text string) bool { return question.Parse(text).English }

// Cut returns the spans of a page's passages, which have at most so many
// characters and do not overlap.
func Cut(page Page, chars int) (spans []abi.Span) {
	cutter, err := chunk.New(abi.Chunking{ChunkChars: &chars, OverlapChars: new(0)})
	if err != nil {
		return nil
	}
	for _, passage := range cutter.Append(nil, page) {
		spans = append(spans, passage.Span)
	}
	return spans
}
