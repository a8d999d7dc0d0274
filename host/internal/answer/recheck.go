package answer

import (
	"errors"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Quote is text of a document on which an answer rests.
type Quote struct {
	DocID string `json:"doc_id"`
	Text  string `json:"quote"`
	span  abi.Span
}

// Quotes returns those of a result's validated claims, or its hits, as a reader saw them.
func (r Reader) Quotes(result *Result) (quotes []Quote) {
	add := func(origin Origin, span abi.Span) {
		if item := r.Ledger.Item(origin.EvidenceID); item != nil && origin.DocSpan != nil {
			quote := Quote{origin.DocID, item.Visible(span), *origin.DocSpan}
			if !slices.Contains(quotes, quote) {
				quotes = append(quotes, quote)
			}
		}
	}
	for _, claim := range validated(result) {
		for _, support := range claim.Supports {
			add(support.Origin, support.Span)
		}
	}
	for _, hit := range result.Hits {
		add(hit.Origin, abi.Span{0, len(hit.Text)})
	}
	return quotes
}

// In reports whether the quote is anywhere in its document, however the lines now
// break. Text that has been struck out or commented out is not.
func (q Quote) In(documents *corpus.Snapshot) (bool, error) {
	document, err := documents.Document(q.DocID)
	if errors.Is(err, corpus.ErrNoDocument) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	// Most quotes are where they were, which saves reading the whole document.
	if text, err := rules.VisibleIn(documents, q.DocID, q.span); err == nil && text == q.Text {
		return true, nil
	}
	text, err := rules.VisibleIn(documents, q.DocID, abi.Span{0, document.Size})
	return strings.Contains(oneLine(text), oneLine(q.Text)), err
}

// Among reports whether any of the quotes has the same words, from whichever document.
func (q Quote) Among(quotes []Quote) bool {
	return slices.ContainsFunc(quotes, func(other Quote) bool { return oneLine(other.Text) == oneLine(q.Text) })
}

// Same reports whether two results say the same from the same documents. Where in
// them does not count, and frames count only if both have them.
func Same(a, b *Result, frames bool) bool {
	said := func(result *Result) (parts []string) {
		parts = append(parts, string(result.Outcome), string(result.Verdict))
		for _, claim := range validated(result) {
			parts = append(parts, oneLine(claim.Statement))
			if frames {
				parts = append(parts, oneLine(claim.Line))
			}
			for _, support := range claim.Supports {
				parts = append(parts, support.DocID)
			}
		}
		for _, hit := range result.Hits {
			parts = append(parts, hit.DocID, oneLine(hit.Shown()))
		}
		return parts
	}
	return slices.Equal(said(a), said(b))
}

func validated(result *Result) []Claim {
	return slices.DeleteFunc(slices.Clone(result.Claims), func(claim Claim) bool { return claim.Status != record.Validated })
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
