// Package live is the source of results for a run that is made for the first
// time. What cannot be worked out again it journals before the run uses it, and
// from that journal it recovers a run whose process died.
package live

import (
	"context"
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Function is a participant's function that runs outside the sandbox.
type Function func(ctx context.Context, input []byte) (output []byte, err error)

// World is what lies outside a run's record.
type World struct {
	// Secrets is by plugin.
	Secrets   map[string]effects.Secrets
	Functions map[record.Ref]Function
	// Pace, if set, is asked before each HTTP request, and may make it wait.
	Pace func(context.Context) error
}

// Source performs a run's calls for real.
type Source struct {
	descriptor record.Descriptor
	set        materials.Set
	cast       *guests.Cast
	world      World
	journal    *journal
}

// NewSource returns the source for one run.
func NewSource(setup execute.Setup, set materials.Set, cast *guests.Cast, world World, file *store.Journal) *Source {
	return &Source{setup.Descriptor, set, cast, world, &journal{file: file, setup: setup, set: set}}
}

// Proceed stops the run once ctx is done.
func (s *Source) Proceed(ctx context.Context, _ record.Node) error { return execute.StopOf(ctx) }

// Index implements [execute.Source].
func (s *Source) Index(ctx context.Context, function record.Ref, chunking abi.Chunking) (*execute.Index, error) {
	index, err := s.cast.Index(ctx, function, chunking)
	return index, stopped(ctx, err)
}

// Call implements [execute.Source].
func (s *Source) Call(ctx context.Context, request execute.Request) (abi.Result, error) {
	function := request.Call.Function
	if !s.cast.Has(function) {
		result, err := s.set.Contracts.Function(function).Guard(request.Input, func() (abi.Result, error) {
			return callOutside(ctx, s.world.Functions[function], request.Input)
		})
		if err != nil {
			return abi.Result{}, stopped(ctx, err)
		}
		return result, s.journal.result(request.Call.ID, result)
	}
	plugin, _ := s.descriptor.Plugin(function.Plugin())
	outside := &journalled{
		Source: s, call: request.Call.ID, grants: plugin.Grants,
		live: effects.NewLive(plugin.Grants, plugin.Limits, s.world.Secrets[plugin.Name]),
	}
	result, err := s.cast.Call(ctx, request, outside)
	if err != nil {
		return abi.Result{Effects: outside.had}, stopped(ctx, err)
	}
	return result, nil
}

// stopped turns an error that ctx caused into the run's interruption.
func stopped(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return execute.StopOf(ctx)
	}
	return err
}

func callOutside(ctx context.Context, function Function, input []byte) (result abi.Result, err error) {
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
	*Source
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
		if j.world.Pace != nil {
			if err := j.world.Pace(ctx); err != nil {
				return abi.Message{}, err
			}
		}
		if err := j.journal.effect(j.call, index, effect); err != nil {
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
