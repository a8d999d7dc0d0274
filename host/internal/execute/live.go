package execute

import (
	"context"
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// World is what a live run needs that its record does not hold.
type World struct {
	// Secrets is by plugin.
	Secrets  map[string]effects.Secrets
	Handlers map[record.Ref]plugin.Handler
	// Pace, if set, is asked before each HTTP request, and may make it wait.
	Pace func(context.Context) error
}

// WorldOf returns the secrets and the Go code of a run's plugins.
func WorldOf(plugins plugin.Set, pace func(context.Context) error) World {
	world := World{map[string]effects.Secrets{}, map[record.Ref]plugin.Handler{}, pace}
	for name, resolved := range plugins {
		world.Secrets[name] = resolved.Secrets
		for function, handler := range resolved.Handlers {
			world.Handlers[record.NewRef(name, function)] = handler
		}
	}
	return world
}

// liveSource performs a run's calls for real. What cannot be worked out again it
// journals before the run uses it, so that a crash loses none of it.
type liveSource struct {
	Ready
	modules *Modules
	journal *journal
}

// Proceed stops the run once ctx is done.
func (s *liveSource) Proceed(ctx context.Context, _ record.Node) error { return StopOf(ctx) }

func (s *liveSource) Index(ctx context.Context, retriever record.Ref, chunking abi.Chunking) (*Index, error) {
	index, err := s.modules.Index(ctx, retriever, chunking)
	return index, stopped(ctx, err)
}

func (s *liveSource) Call(ctx context.Context, request Request) (abi.Result, error) {
	function := request.Call.Function
	if !s.modules.Has(function) {
		if err := s.journal.announce(); err != nil {
			return abi.Result{}, err
		}
		result, err := s.Materials.Contracts.Function(function).Guard(request.Input, func() (abi.Result, error) {
			return callOutside(ctx, s.World.Handlers[function], request.Input)
		})
		if err != nil {
			return abi.Result{}, stopped(ctx, err)
		}
		return result, s.journal.result(request.Call.ID, result)
	}
	plugin, _ := s.Descriptor.Plugin(function.Plugin())
	outside := &journalled{
		liveSource: s, call: request.Call.ID, grants: plugin.Grants,
		live: effects.NewLive(plugin.Grants, plugin.Limits, s.World.Secrets[plugin.Name]),
	}
	result, err := s.modules.Call(ctx, request, outside)
	if err != nil {
		return abi.Result{Effects: outside.had}, stopped(ctx, err)
	}
	return result, nil
}

// stopped turns an error that ctx caused into the run's interruption.
func stopped(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return StopOf(ctx)
	}
	return err
}

func callOutside(ctx context.Context, function plugin.Handler, input []byte) (result abi.Result, err error) {
	fail := func(cause any) abi.Result {
		return abi.Result{Fault: &abi.Fault{Code: abi.PluginError, Detail: strings.ToValidUTF8(fmt.Sprint(cause), "\ufffd")}}
	}
	defer func() {
		if cause := recover(); cause != nil {
			result, err = fail(cause), nil
		}
	}()
	if result.Output, err = function(ctx, input); err != nil && ctx.Err() == nil {
		return fail(err), nil
	}
	return result, err
}

// journalled performs the effects of one call.
type journalled struct {
	*liveSource
	call   string
	grants abi.Grants
	live   sandbox.Effects
	had    []abi.Effect
}

func (j *journalled) Perform(ctx context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error) {
	// A request may reach its host although no reply comes back, so it is on
	// the record before it is sent.
	index := len(j.had)
	effect := abi.Effect{Kind: kind, Request: request, Reply: abi.Message{Fault: &abi.Fault{Code: abi.EffectFailed, Detail: "interrupted"}}}
	if kind == abi.EffectHTTP && effects.Permitted(j.grants, effect) {
		if j.World.Pace != nil {
			if err := j.World.Pace(ctx); err != nil {
				return abi.Message{}, err
			}
		}
		if err := j.journal.effect(j.call, index, effect); err != nil {
			return abi.Message{}, err
		}
		if err := j.journal.announce(); err != nil {
			return abi.Message{}, err
		}
		j.had = append(j.had, effect)
	}
	var err error
	if effect.Reply, err = j.live.Perform(ctx, kind, request); err != nil {
		return abi.Message{}, err
	}
	j.had = append(j.had[:index], effect)
	return effect.Reply, j.journal.effect(j.call, index, effect)
}
