package execute

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// step is the work of one node. Performing it only reads the machine, so that
// steps can run side by side; what changes the machine waits in commit.
type step struct {
	m    *Machine
	node record.Node

	events  []record.Event
	blobs   record.Blobs
	failure record.Failure
	commit  func()
	err     error
}

func (s *step) perform(ctx context.Context) error {
	switch s.node.Kind {
	case record.Gather:
		return s.gather(ctx)
	case record.UseTool:
		return s.useTool(ctx)
	case record.Derive:
		return s.derive(ctx)
	case record.Verify:
		return s.verify(ctx)
	default:
		return nil
	}
}

// argument is all that is handed to a call.
type argument struct {
	input []byte
	// excerpts are the documents' text in input, in order.
	excerpts  []record.Excerpt
	blobs     []record.Digest
	blobBytes int64
	index     *Index
}

// encode returns the argument that holds a message of the ABI.
func encode(message any, excerpts []record.Excerpt) (argument, error) {
	input, err := json.Marshal(message)
	return argument{input: input, excerpts: excerpts}, err
}

// call makes and records one call.
func (s *step) call(ctx context.Context, function record.Ref, arg argument) (*record.Call, abi.Result, error) {
	m := s.m
	plugin, _ := m.Descriptor.Plugin(function.Plugin())
	budget := plugin.Limits.Budget(uint64(len(arg.input)) + uint64(arg.blobBytes))
	if total := m.Descriptor.Budget.Fuel; total > 0 {
		budget = min(budget, total-m.spent.Fuel)
	}
	call := record.NewCall(s.node.ID, function, s.blobs.Payload(arg.input, arg.excerpts...), arg.blobs, budget)
	result, err := m.call(ctx, Request{Call: call, Input: arg.input, Seed: call.Seed(m.Seed), Index: arg.index})
	if err != nil {
		call = call.WithEffects(result.Effects, s.blobs)
		s.events = append(s.events, record.Event{Type: record.CallAbandoned, Call: &call})
		return &call, result, err
	}
	call = call.WithResult(result, s.blobs)
	s.events = append(s.events, record.Event{Type: record.CallMade, Call: &call})
	if result.Fault != nil {
		s.failure = record.CallFailed
	}
	return &call, result, nil
}

// call asks the source for a result, and holds both to the run's format.
func (m *Machine) call(ctx context.Context, request Request) (abi.Result, error) {
	function := m.Materials.Contracts.Function(request.Call.Function)
	if fault := m.Format.Refuse(function, request.Input); fault != nil {
		return abi.Result{Fault: fault}, nil
	}
	result, err := m.source.Call(ctx, request)
	if err != nil {
		return result, err
	}
	return m.Format.Narrow(function, result), nil
}
