package live

import (
	"context"
	"errors"
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/record"
)

const crashed = execute.Stopped(record.Crashed)

// Recovery is what a journal says of a run whose process died.
type Recovery struct {
	Setup execute.Setup
	// calls holds, by id, a module's effects or an outside function's result.
	calls map[string]abi.Result
}

// ReadJournal reads the entries of a journal, of which there is at least one.
func ReadJournal(entries [][]byte) (*Recovery, error) {
	recovery := &Recovery{calls: map[string]abi.Result{}}
	for i, text := range entries {
		if err := recovery.add(text, i == 0); err != nil {
			return nil, fmt.Errorf("entry %d of the journal: %w", i+1, err)
		}
	}
	return recovery, nil
}

func (r *Recovery) add(text []byte, first bool) error {
	var e entry
	if err := record.Unmarshal(text, &e); err != nil {
		return err
	}
	result, err := e.Call.Result(e.Blobs)
	earlier := r.calls[e.Call.ID].Effects
	switch {
	case err != nil:
		return err
	case first != (e.Setup != nil), e.Effect < 0, e.Effect > len(earlier):
		return errors.New("it is out of place")
	case first:
		r.Setup = *e.Setup
	}
	result.Effects = append(earlier[:e.Effect], result.Effects...)
	r.calls[e.Call.ID] = result
	return nil
}

// Source returns a source that takes the run as far as its journal goes. It
// runs the modules again, since they give what they gave, and has no effect.
func (r *Recovery) Source(cast *guests.Cast) execute.Source { return recovering{cast, r.calls} }

type recovering struct {
	*guests.Cast
	calls map[string]abi.Result
}

// Proceed keeps the run from an answer that nobody was ever given.
func (recovering) Proceed(ctx context.Context, node record.Node) error {
	if node.Kind == record.Finalize {
		return crashed
	}
	return ctx.Err()
}

func (r recovering) Call(ctx context.Context, request execute.Request) (abi.Result, error) {
	journalled, found := r.calls[request.Call.ID]
	if !r.Has(request.Call.Function) {
		if !found {
			return abi.Result{}, crashed
		}
		return journalled, nil
	}
	result, err := r.Cast.Call(ctx, request, effects.NewRecorded(journalled.Effects))
	if _, beyond := errors.AsType[*effects.MismatchError](err); beyond {
		return journalled, crashed
	}
	return result, err
}
