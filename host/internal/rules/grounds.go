package rules

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Limits on what a claim that is not observed may rest on. A reasoner names a
// text in a few bytes, and every check is sent all of it.
const (
	MaxGrounds     = 100
	MaxGroundBytes = 256 << 10
)

// ground returns what a claim rests on in the end: its supports, with each
// cited claim replaced by that claim's own grounds. A check lets a statement
// differ a little from what it cites, so a chain that was checked link by link could
// drift far from its quotes. If the citations are at fault, it returns the code for that instead.
func (l *Ledger) ground(claim record.Claim) (grounds []record.Support, defect string) {
	for _, support := range claim.Supports {
		if !support.Found() {
			return nil, QuoteNotFound
		}
		if item := l.itemByID[support.Ref]; item != nil && !item.citable(support.Span) {
			return nil, CitesWithdrawn
		}
		premise := l.entryByID[support.Ref]
		if claim.Kind == abi.Observed && (premise != nil || !sameWords(l.Quote(support), claim.Statement)) {
			return nil, NotTheQuote
		}
		if premise != nil && premise.Kind != abi.Assumed && len(premise.grounds) > 0 {
			grounds = append(grounds, premise.grounds...)
		} else {
			grounds = append(grounds, support)
		}
	}
	grounds = distinct(grounds)
	size := 0
	for _, ground := range grounds {
		size += ground.Span.Len()
		if l.echoes(ground.Ref, ground.Span, claim) {
			return nil, EchoedInput
		}
	}
	if claim.Kind != abi.Observed && (len(grounds) > MaxGrounds || size > MaxGroundBytes) {
		return nil, CitesTooMuch
	}
	return grounds, ""
}

func (l *Ledger) echoes(ref string, span abi.Span, claim record.Claim) bool {
	item := l.itemByID[ref]
	return item != nil && item.echoes(span, claim.Statement)
}

// Checkable returns the claims that are worth a check's time, each with its
// grounds, and the texts of those: evidence, and claims that rest on none.
func (l *Ledger) Checkable(claims []record.Claim) (checkable []abi.CheckedClaim, cited []*Item) {
	var refs []string
	for _, claim := range claims {
		entry := l.entryByID[claim.ID]
		if entry.defect != "" {
			continue
		}
		checked := abi.CheckedClaim{ID: claim.ID, Kind: claim.Kind, Statement: claim.Statement}
		for _, ground := range entry.grounds {
			checked.Supports = append(checked.Supports, abi.Citation{Ref: ground.Ref, Span: ground.Span, Quote: l.Quote(ground)})
			refs = append(refs, ground.Ref)
		}
		checkable = append(checkable, checked)
	}
	for _, ref := range distinct(refs) {
		item := l.itemByID[ref]
		if item == nil {
			item = &Item{Evidence: record.Evidence{ID: ref}, Text: l.entryByID[ref].Statement}
		}
		cited = append(cited, item)
	}
	return checkable, cited
}
