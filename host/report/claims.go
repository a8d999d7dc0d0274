package report

import (
	"strings"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// mostClaims holds for each status, so that many validated claims cannot
	// crowd out a rejected one.
	mostClaims   = 100
	mostSupports = 12
	// mostSetAside is how many claims of a status stand beside the answer.
	mostSetAside = 3
)

type claimGroup struct {
	Status record.Status
	some[claim]
	// Leading are those that the top of the page shows.
	Leading some[claim]
}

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
	// Claim is the number of the claim that is cited, if the page shows that.
	Claim int
}

// groupClaims also returns, by id, the numbers of the claims that are shown.
func groupClaims(review *host.Review) ([]claimGroup, map[string]int) {
	var groups []claimGroup
	numbers, statements := map[string]int{}, map[string]string{}
	for i, made := range review.Claims {
		if i == 0 || made.Status != review.Claims[i-1].Status {
			groups = append(groups, claimGroup{Status: made.Status})
		}
		statements[made.ID] = made.Statement
		groups[len(groups)-1].add(mostClaims, func() claim {
			numbers[made.ID] = i + 1
			return claim{Claim: made, Number: i + 1}
		})
	}
	findings := map[string][]record.Finding{}
	for _, f := range review.Findings {
		findings[f.Subject] = append(findings[f.Subject], f)
	}
	for g := range groups {
		group := &groups[g]
		for i := range group.Shown {
			c := &group.Shown[i]
			c.Findings = findings[c.ID]
			for _, support := range c.Claim.Supports {
				c.Supports.add(mostSupports, func() citation { return cite(review, support, statements[support.ClaimID], numbers[support.ClaimID]) })
			}
		}
		group.Leading = group.some
		if group.Status != record.Validated {
			group.Leading = first(mostSetAside, group.Shown)
			group.Leading.Left += group.Left
		}
	}
	return groups, numbers
}

// cite takes the statement and number of the claim that support cites, if it
// cites one.
func cite(review *host.Review, support host.Support, statement string, number int) citation {
	before, after := review.Context(support, 2*mostContext)
	if support.ClaimID != "" && support.SnippetSHA256 != "" {
		before, after = statement[:support.Span[0]], statement[support.Span[1]:]
	}
	c := citation{support, leadIn(before), leadOut(after), number}
	if strings.Contains(c.Before+c.Quote+c.After, c.Sentence) {
		c.Sentence = ""
	}
	return c
}
