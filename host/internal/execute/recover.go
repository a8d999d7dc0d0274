package execute

import (
	"context"
	"errors"
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

const crashed = Stopped(record.Crashed)

// Recover seals, as interrupted, the run whose journal had these entries. It runs
// the modules again, since they give what they gave, and has no effect.
func (r *Runtime) Recover(ctx context.Context, entries [][]byte) (Sealed, error) {
	source := &recoverySource{calls: map[string]abi.Result{}}
	for i, text := range entries {
		if err := source.add(text, i == 0); err != nil {
			return Sealed{}, fmt.Errorf("entry %d of the journal: %w", i+1, err)
		}
	}
	ready, err := readyFrom(source.setup, r.Store.Blobs())
	if err != nil {
		return Sealed{}, err
	}
	ready.Asking = source.asking
	if source.Modules, err = r.Modules(ctx, ready.Descriptor, ready.Materials); err != nil {
		return Sealed{}, err
	}
	return r.finishAndSeal(ctx, NewMachine(ready, source))
}

func readyFrom(setup rules.Setup, blobs blob.Source) (ready Ready, err error) {
	ready.Setup = setup
	if err := setup.Format.Check(); err != nil {
		return ready, fmt.Errorf("the journal: %w", err)
	}
	if ready.Materials, err = rules.OpenMaterials(setup.Descriptor, blobs); err != nil {
		return ready, err
	}
	ready.Graph, err = rules.NewGraph(setup.Spec, setup.Descriptor)
	return ready, err
}

// recoverySource takes a run whose process died as far as its journal goes.
type recoverySource struct {
	*Modules
	setup  rules.Setup
	asking Asking
	// calls holds, by id, a module's effects or an outside function's result.
	calls map[string]abi.Result
}

func (r *recoverySource) add(text []byte, first bool) error {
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
		r.setup, r.asking = *e.Setup, e.Asking
		r.setup.Format = max(r.setup.Format, 1) // a journal of format 1 does not name it
	}
	result.Effects = append(earlier[:e.Effect], result.Effects...)
	r.calls[e.Call.ID] = result
	return nil
}

// Proceed stops before Finalize: a crashed run must not gain an answer.
func (*recoverySource) Proceed(ctx context.Context, node record.Node) error {
	if node.Kind == record.Finalize {
		return crashed
	}
	return ctx.Err()
}

func (r *recoverySource) Call(ctx context.Context, request Request) (abi.Result, error) {
	journalled, found := r.calls[request.Call.ID]
	if !r.Has(request.Call.Function) {
		if !found {
			return abi.Result{}, crashed
		}
		return journalled, nil
	}
	result, err := r.Modules.Call(ctx, request, effects.NewRecorded(journalled.Effects))
	if _, beyond := errors.AsType[*effects.MismatchError](err); beyond {
		return journalled, crashed
	}
	return result, err
}
