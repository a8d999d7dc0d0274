package report

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/answer"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// mostClaims holds for each status, so that many validated claims cannot
	// crowd out a rejected one.
	mostClaims   = 100
	mostSupports = 12
)

type claim struct {
	host.Claim
	Number   int
	Supports some[citation]
	Findings []record.Finding
}

// citation is a quote amid the text that it was cut from.
type citation struct {
	host.Support
	Before, After string
	// Ends means that After is all that the run retrieved, though the document may go on.
	Ends bool
	// Claim is the number of the claim that is cited, if the page shows that.
	Claim int
	// Table, if the quote lies in one, is shown in place of its bytes.
	Table *table
}

// listClaims also returns, by id, the numbers of the claims that are shown.
func listClaims(review *host.Review) (claims some[claim], numbers map[string]int) {
	numbers = map[string]int{}
	statements, listed := map[string]string{}, map[record.Status]int{}
	for i, made := range review.Claims {
		statements[made.ID] = made.Statement
		listed[made.Status]++
		if listed[made.Status] > mostClaims {
			claims.Left++
			continue
		}
		numbers[made.ID] = i + 1
		claims.Shown = append(claims.Shown, claim{Claim: made, Number: i + 1})
	}
	findings := map[string][]record.Finding{}
	for _, f := range review.Findings {
		findings[f.Subject] = append(findings[f.Subject], f)
	}
	passages, _ := review.Passages() // none without a corpus
	for i := range claims.Shown {
		c := &claims.Shown[i]
		c.Findings = findings[c.ID]
		for _, support := range c.Claim.Supports {
			c.Supports.add(mostSupports, func() citation {
				if rows := tableOf(passages, support); rows != nil {
					return citeTable(support, rows)
				}
				return cite(review, support, statements[support.ClaimID], numbers[support.ClaimID])
			})
		}
	}
	return claims, numbers
}

// Says is the claim in words. A quotation of a table needs none beside that table.
func (c claim) Says() string {
	isQuote := c.Status == record.Validated && c.Kind == abi.Observed && c.Sentence == ""
	if isQuote && c.Supports.Total() == 1 && c.Supports.Shown[0].Table != nil {
		return ""
	}
	return cmp.Or(c.Sentence, answer.WithoutLinks(c.Line), c.Statement)
}

// Judged reports whether the claim is validated only by a model's opinion.
func (c claim) Judged() bool { return c.Status == record.Validated && c.Basis == abi.ByModel }

// Grounds says what the claim's status rests on.
func (c claim) Grounds() string {
	switch {
	case c.Status == record.Rejected:
		return "not to be relied on"
	case c.Status == record.Proposed:
		return "may be true or false"
	case c.Judged():
		return "judged by a model to follow from its quotes, not proved"
	case c.Basis == abi.ByWords:
		return "proved by the words that it cites"
	case c.Basis == abi.ByTool:
		return "the result of a tool"
	case c.Kind == abi.Observed:
		return "an exact quotation"
	}
	return "an inference from what it cites"
}

// citeTable leaves the table's head out of the frame, since the table has it.
func citeTable(support host.Support, rows *table) citation {
	support.Frame = slices.DeleteFunc(slices.Clone(support.Frame), func(block answer.FrameBlock) bool { return block.Kind == abi.TableHead })
	return citation{Support: support, Table: rows}
}

// cite takes the statement and number of the claim that support cites, if it
// cites one.
func cite(review *host.Review, support host.Support, statement string, number int) citation {
	before, after := review.Context(support, 2*mostContext)
	if support.ClaimID != "" && support.SnippetSHA256 != "" {
		before, after = statement[:support.Span[0]], statement[support.Span[1]:]
	}
	// The frame stands above the quote, and need not stand before it too.
	for _, block := range support.Frame {
		before = strings.TrimPrefix(strings.TrimLeftFunc(before, unicode.IsSpace), block.Quote)
	}
	c := citation{Support: support, Before: leadIn(before), After: leadOut(after), Claim: number}
	c.Ends = support.DocSpan != nil && c.After == strings.TrimRightFunc(after, unicode.IsSpace)
	if strings.Contains(c.Before+c.Quote+c.After, c.Sentence) {
		c.Sentence = ""
	}
	return c
}
