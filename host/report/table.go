package report

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/library"
)

// table is the rows that a quote lies in, under their head.
type table struct{ Head, Rows []library.Block }

// tableOf returns nil unless all of a quote lies in a table. passages is nil if the
// run is without its corpus. The quote is then shown as its bytes.
func tableOf(passages *host.Library, support host.Support) *table {
	if passages == nil || support.DocSpan == nil || len(support.Quote) > mostProse {
		return nil
	}
	excerpt, err := passages.Excerpt(support.DocID, *support.DocSpan, 0)
	if err != nil {
		return nil
	}
	var t table
	for _, block := range excerpt.Blocks {
		quoted := block.Span[1] > excerpt.Marked[0]
		switch {
		case block.Kind == abi.TableHead && len(t.Rows) == 0:
			t.Head = append(t.Head, block)
		case block.Kind == abi.Row:
			t.Rows = append(t.Rows, block)
		case quoted:
			return nil
		}
	}
	if len(t.Rows) == 0 {
		return nil
	}
	return &t
}

// Text is that of all the cells.
func (t *table) Text() string {
	var text strings.Builder
	for _, row := range slices.Concat(t.Head, t.Rows) {
		for _, cell := range row.Parts {
			for _, piece := range cell.Pieces {
				text.WriteString(piece.Text)
			}
		}
	}
	return text.String()
}
