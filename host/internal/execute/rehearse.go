package execute

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// OutsideError means that a rehearsal came to something that only the outside
// could answer.
type OutsideError struct{ Function record.Ref }

func (e *OutsideError) Error() string {
	return fmt.Sprintf("%s would have to ask the outside something new", e.Function)
}

// Rehearsal is a run that was neither sealed nor logged.
type Rehearsal struct {
	verify.Result
	// Reused counts the replies that it took from the earlier run.
	Reused int
}

// Rehearse makes a run that sends nothing and leaves no record. Where it asks the
// outside exactly what an earlier run asked, it is given that run's reply. Anything
// else is an [*OutsideError].
func (r *Runtime) Rehearse(ctx context.Context, ready Ready, earlier verify.Result) (Rehearsal, error) {
	source, err := newRehearsalSource(earlier)
	if err != nil {
		return Rehearsal{}, err
	}
	if source.Modules, err = r.Modules(ctx, ready.Descriptor, ready.Materials); err != nil {
		return Rehearsal{}, err
	}
	machine := NewMachine(ready, source)
	run, err := machine.Finish(ctx)
	if err != nil {
		return Rehearsal{}, err
	}
	materials := ready.Materials
	materials.Blobs = blob.Chain(blob.FromMap(machine.Made()), materials.Blobs)
	verified := verify.Content(run, materials, ready.Graph)
	if damage, damaged := verified.FirstDamage(); damaged {
		return Rehearsal{}, errors.New("the run fails its own verification: " + damage.Message)
	}
	return Rehearsal{verified, source.reused}, nil
}

// question is what a function asked of the outside: an effect, or else its whole
// input, if it runs there itself.
type question struct {
	function record.Ref
	kind     abi.EffectKind
	head     string
	body     record.Digest
}

type rehearsalSource struct {
	*Modules

	mu sync.Mutex
	// replies and results are in the order in which they were given.
	replies map[question][]abi.Message
	results map[question][]abi.Result
	reused  int
}

func newRehearsalSource(earlier verify.Result) (*rehearsalSource, error) {
	s := &rehearsalSource{replies: map[question][]abi.Message{}, results: map[question][]abi.Result{}}
	for _, event := range earlier.Run.Trace.Events {
		if event.Type != record.CallMade {
			continue
		}
		call := event.Call
		result, err := call.Result(blob.Reader(earlier.Materials.Blobs))
		if err != nil {
			return nil, err
		}
		whole := question{function: call.Function, body: call.Input.SHA256}
		s.results[whole] = append(s.results[whole], result)
		for _, effect := range result.Effects {
			asked := questionOf(call.Function, effect.Kind, effect.Request)
			s.replies[asked] = append(s.replies[asked], effect.Reply)
		}
	}
	return s, nil
}

func questionOf(function record.Ref, kind abi.EffectKind, request abi.Message) question {
	return question{function, kind, string(request.Head), record.Sum(request.Body)}
}

// reuse takes the next of the earlier answers to a question.
func reuse[T any](s *rehearsalSource, answers map[question][]T, asked question) (answer T, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	left := answers[asked]
	if len(left) == 0 {
		return answer, &OutsideError{asked.function}
	}
	answers[asked] = left[1:]
	s.reused++
	return left[0], nil
}

func (*rehearsalSource) Proceed(ctx context.Context, _ record.Node) error { return ctx.Err() }

func (s *rehearsalSource) Call(ctx context.Context, request Request) (abi.Result, error) {
	function := request.Call.Function
	if !s.Has(function) {
		return reuse(s, s.results, question{function: function, body: request.Call.Input.SHA256})
	}
	return s.Modules.Call(ctx, request, rehearsedEffects{s, function})
}

// rehearsedEffects are those of one call.
type rehearsedEffects struct {
	source   *rehearsalSource
	function record.Ref
}

func (e rehearsedEffects) Perform(_ context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error) {
	return reuse(e.source, e.source.replies, questionOf(e.function, kind, request))
}
