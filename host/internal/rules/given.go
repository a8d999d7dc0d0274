package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// This file has the rules for an answer that was written elsewhere. It comes in
// the spec or in an agent's last move, and the citer then takes the reasoner's place.

const (
	// citerRounds is one to search, and one to make claims.
	citerRounds = 2
	// MaxSourceBytes bounds the sources that come with an answer, all of which the
	// citer reads.
	MaxSourceBytes = 2 << 20
	// maxCiterBytes bounds what a citer is shown of a long conversation.
	maxCiterBytes = 2 * MaxSourceBytes
)

// Citing reports whether the citer has taken over.
func (g *Graph) Citing() bool { return g.citing }

// Reasoner returns the function that makes the next move.
func (g *Graph) Reasoner() record.Ref {
	if g.citing {
		return g.workflow.Citer
	}
	return g.workflow.Reasoner
}

// Rounds returns how often that function may be asked.
func (g *Graph) Rounds() int {
	if g.citing {
		return citerRounds
	}
	return g.workflow.Rounds
}

// Sentence is a span of the given answer, and the id of the claim that it makes.
type Sentence struct {
	Span  abi.Span
	Claim string
}

// Answer returns the given answer, which has no text if there is none.
func (l *Ledger) Answer() abi.Answer { return l.answer }

// Sentences returns those of the given answer, in the citer's order.
func (l *Ledger) Sentences() []Sentence { return l.sentences }

// addSentence ties a claim to the given answer, if there is one by now.
func (l *Ledger) addSentence(claim string, span *abi.Span) {
	if l.answer.Text == "" {
		return
	}
	if span == nil || !whole(l.answer.Text, *span) {
		span = &abi.Span{0, len(l.answer.Text)}
	}
	l.sentences = append(l.sentences, Sentence{*span, claim})
	l.entryByID[claim].cited = true
}

// ErrInvalidSources means that the sources which a spec names cannot be evidence.
var ErrInvalidSources = fmt.Errorf("the answer's sources must be documents of the corpus that have text, of at most %d bytes in all", MaxSourceBytes)

// ReadSources turns each source of the given answer into evidence, as a whole.
func (l *Ledger) ReadSources(documents Documents) (items []*Item, err error) {
	if documents == nil {
		return nil, ErrInvalidSources
	}
	room := MaxSourceBytes
	for _, id := range l.answer.Sources {
		if id == "" {
			continue
		}
		size, err := documents.Size(id)
		if err != nil {
			return nil, err
		}
		room -= size
		if size == 0 || room < 0 {
			return nil, ErrInvalidSources
		}
		item, err := documents.Passage(id, abi.Span{0, size}, l.constraints.MinSupports > 1)
		if errors.Is(err, ErrInvalidHit) {
			return nil, ErrInvalidSources
		} else if err != nil {
			return nil, err
		}
		items = append(items, item.identified())
	}
	return items, nil
}

// ForCiter returns the evidence that the citer is shown: the latest that fits.
func (l *Ledger) ForCiter() (items []*Item) {
	room := maxCiterBytes
	for _, item := range slices.Backward(l.items) {
		if len(item.Text) <= room {
			items, room = append(items, item), room-len(item.Text)
		}
	}
	slices.Reverse(items)
	return items
}
