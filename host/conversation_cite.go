package host

import (
	"context"
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// citeDocuments turns each support that names a document into one that names the
// passage of it with the quote.
func (c *Conversation) citeDocuments(ctx context.Context, claim abi.Claim) (abi.Claim, error) {
	claim.Supports = slices.Clone(claim.Supports)
	for i, support := range claim.Supports {
		if support.Quote == "" && claim.Kind == abi.Observed {
			support.Quote = claim.Statement
		}
		id, holds := c.passageOf(support)
		if !holds && support.Quote != "" && c.inCorpus(support.Ref) {
			// The agent may know the words from elsewhere, such as from a tool.
			if _, err := c.Search(ctx, support.Quote, 0); err != nil {
				return claim, err
			}
			id, _ = c.passageOf(support)
		}
		if id != "" && id != support.Ref {
			claim.Supports[i] = abi.Support{Ref: id, Quote: support.Quote}
		}
	}
	return claim, nil
}

func (c *Conversation) passageOf(support abi.Support) (id string, holds bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if support.Ref == "" || c.run.Ledger().Has(support.Ref) {
		return support.Ref, true
	}
	return c.run.Ledger().PassageOf(support.Ref, support.Quote)
}

func (c *Conversation) inCorpus(docID string) bool {
	if c.run.Materials.Corpus == nil {
		return false
	}
	holds, err := c.run.Materials.Corpus.Holds(docID)
	return holds && err == nil
}
