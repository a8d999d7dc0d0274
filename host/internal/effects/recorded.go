package effects

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/canonical"
)

// Recorded serves the effects of one recorded call, in order. It touches
// neither network nor secrets, and never waits.
type Recorded struct {
	effects []abi.Effect
	next    int
}

// NewRecorded returns the effects for one replay of a call.
func NewRecorded(effects []abi.Effect) *Recorded { return &Recorded{effects: effects} }

// MismatchError says where a replayed call departed from its recorded effects.
type MismatchError struct {
	// Index counts the call's effects from zero.
	Index  int
	Reason string
}

func (e *MismatchError) Error() string { return fmt.Sprintf("effect %d %s", e.Index, e.Reason) }

// Perform returns the recorded reply, or a [*MismatchError] if the request is
// not the next one recorded.
func (r *Recorded) Perform(ctx context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error) {
	if ctx.Err() != nil {
		return abi.Message{}, context.Cause(ctx)
	}
	if r.next == len(r.effects) {
		return abi.Message{}, &MismatchError{r.next, "was requested but is not recorded"}
	}
	recorded := r.effects[r.next]
	switch {
	case kind != recorded.Kind:
		return abi.Message{}, &MismatchError{r.next, fmt.Sprintf("is %q but was recorded as %q", kind, recorded.Kind)}
	case !bytes.Equal(request.Head, recorded.Request.Head):
		return abi.Message{}, &MismatchError{r.next, "differs from the record in the head of its request"}
	case !bytes.Equal(request.Body, recorded.Request.Body):
		return abi.Message{}, &MismatchError{r.next, "differs from the record in the body of its request"}
	}
	r.next++
	return recorded.Reply, nil
}

// Finish returns a [*MismatchError] if the call left recorded effects unused.
func (r *Recorded) Finish() error {
	if r.next < len(r.effects) {
		return &MismatchError{r.next, "is recorded but was not requested"}
	}
	return nil
}

// Restore undoes what storing effects as JSON may have done to their heads,
// which must be canonical to be compared, and absent rather than null.
func Restore(stored []abi.Effect) ([]abi.Effect, error) {
	restored := slices.Clone(stored)
	for i := range restored {
		for _, head := range []*abi.JSON{&restored[i].Request.Head, &restored[i].Reply.Head} {
			if len(*head) == 0 || string(*head) == "null" {
				*head = nil
				continue
			}
			var err error
			if *head, err = canonical.Rewrite(bytes.Clone(*head)); err != nil {
				return nil, fmt.Errorf("effect %d: %w", i, err)
			}
		}
	}
	return restored, nil
}
