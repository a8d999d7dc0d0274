package rules

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Ledger is the evidence and the claims of one run so far.
type Ledger struct {
	format      Format
	constraints record.Constraints

	items    []*Item
	itemByID map[string]*Item // by its own id, and a tool's result by its call's too

	entries   []*entry
	entryByID map[string]*entry
	citations int
	// closest are the places that the reasoner last named.
	closest []abi.Place
	// answer is the one that was given to be checked, and sentences are its claims.
	answer    abi.Answer
	sentences []Sentence

	// fatal means that a step which the answer needs has failed.
	fatal, anyFailed bool
}

// entry is a claim with what became of it.
type entry struct {
	record.Claim
	// grounds are its supports, with each cited claim replaced by the quotes that
	// it rests on. Checks see these. If they are at fault, defect has the code.
	grounds     []record.Support
	defect      string
	disposition record.Disposition
	// basis is set once it is validated, whether or not the format records it.
	basis abi.Basis
	// sources are the distinct texts that it rests on, through other claims too.
	sources []record.Digest
	// cited means that the citer looked for its supports, and not its author.
	cited bool
}

// NewLedger returns an empty ledger.
func NewLedger(format Format, constraints record.Constraints) *Ledger {
	return &Ledger{format: format, constraints: constraints, answer: constraints.Answer, itemByID: map[string]*Item{}, entryByID: map[string]*entry{}}
}

// Admit adds evidence, and reports whether it is new.
func (l *Ledger) Admit(item *Item) bool {
	if l.itemByID[item.ID] != nil {
		return false
	}
	l.items = append(l.items, item)
	l.itemByID[item.ID] = item
	if item.FromTool() {
		l.itemByID[item.Call] = item
	}
	return true
}

// Items returns the evidence in the order in which it was found.
func (l *Ledger) Items() []*Item { return l.items }

// Item returns the evidence with that id, or nil.
func (l *Ledger) Item(id string) *Item { return l.itemByID[id] }

// Claims returns the claims in the order in which they were proposed.
func (l *Ledger) Claims() []record.Claim {
	claims := make([]record.Claim, len(l.entries))
	for i, entry := range l.entries {
		claims[i] = entry.Claim
	}
	return claims
}

// Constraints returns those that claims are held to.
func (l *Ledger) Constraints() record.Constraints { return l.constraints }

// Disposition returns the judgement of a claim.
func (l *Ledger) Disposition(id string) record.Disposition { return l.entryByID[id].disposition }

// HasClaim reports whether a claim has that id.
func (l *Ledger) HasClaim(id string) bool { return l.entryByID[id] != nil }

// Claim returns the claim with that id.
func (l *Ledger) Claim(id string) record.Claim { return l.entryByID[id].Claim }

// Basis says what validated a claim.
func (l *Ledger) Basis(id string) abi.Basis { return l.entryByID[id].basis }

// Closest returns the places that the reasoner last named, of those that exist.
func (l *Ledger) Closest() []abi.Place { return l.closest }

// Prior says what has become of a claim.
func (l *Ledger) Prior(id string) abi.PriorClaim {
	entry := l.entryByID[id]
	prior := abi.PriorClaim{ID: id, Statement: entry.Statement, Status: string(entry.disposition.Status)}
	for _, mark := range entry.disposition.Marks {
		prior.Codes = append(prior.Codes, mark.Code)
	}
	return prior
}

// Finished enters how a step ended.
func (l *Ledger) Finished(node record.Node, failure record.Failure) {
	l.anyFailed = l.anyFailed || failure != ""
	l.fatal = l.fatal || Fatal(node, failure)
}

// Failed reports whether a failure has left the run without an answer.
func (l *Ledger) Failed() bool { return l.fatal }

// Ending returns how a run that was not interrupted ends.
func (l *Ledger) Ending(mode record.Mode) record.Ending {
	if l.fatal {
		return record.Ending{Outcome: record.Failed}
	}
	ending := record.Ending{Outcome: record.Answered}
	var lines []string
	for _, entry := range l.entries {
		if entry.disposition.Status == record.Validated {
			ending.Claims, lines = append(ending.Claims, entry.ID), append(lines, l.Line(entry.ID))
		}
	}
	ending.Answer = strings.Join(distinct(lines), "\n")
	switch {
	case len(lines) > 0, mode == record.ModeCall, mode == record.ModeSearch && len(l.items) > 0:
	case l.anyFailed:
		// The evidence may well hold the answer, so it is not insufficient.
		ending.Outcome = record.Failed
	default:
		ending.Outcome = record.Insufficient
	}
	return ending
}

// Fatal reports whether the failure of a step leaves a run without an answer.
// A reasoner is told when its own request fails, and may find another way.
func Fatal(node record.Node, failure record.Failure) bool {
	switch failure {
	case "", record.RoundsExhausted, record.InvalidRequest:
		return false
	case record.CallFailed:
		return node.Kind == record.Derive || (node.Approved && node.Kind != record.Verify)
	default:
		return true
	}
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](values []T) []T {
	seen := make(map[T]bool, len(values))
	return slices.DeleteFunc(values, func(value T) bool {
		repeat := seen[value]
		seen[value] = true
		return repeat
	})
}
