package author

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/sandbox"
)

// trial is a case on one loaded plugin, ready to be called.
type trial struct {
	testCase
	plugin   *plugin.Plugin
	function *contract.Function
	call     sandbox.Call
}

// try runs one case. An error is a problem of that case alone.
func (b *bench) try(ctx context.Context, c testCase) (outcome Outcome, err error) {
	outcome = Outcome{Name: c.Name, Place: c.place}
	if c.Effects == nil {
		if b.live != nil {
			if outcome.Recorded, err = b.record(ctx, c); err != nil {
				return outcome, err
			}
		}
		c.Effects = b.recorded[c.Name]
	}
	// Time is virtual unless a case mocks it, as in a run it is unless granted.
	var grants abi.Grants
	for i, m := range c.Effects {
		if _, err := m.reply(); err != nil {
			return outcome, fmt.Errorf("effect %d: %w", i+1, err)
		}
		grants.Clock, grants.Wait = grants.Clock || m.Clock != "", grants.Wait || m.Wait != ""
	}
	t, err := b.prepare(ctx, b.loader, c, grants)
	if err != nil {
		return outcome, err
	}
	result, err := t.run(ctx)
	outcome.Fuel, outcome.Logs = result.Fuel, result.Logs
	if err != nil {
		return outcome, err
	}
	outcome.Problems = t.judge(result)
	if b.profile || outcome.Problems != nil && sandbox.Crashed(result.Fault) {
		if outcome.Trace, err = t.plugin.Trace(ctx, t.call, result, b.profile); err != nil {
			return outcome, err
		}
	}
	if outcome.Problems != nil {
		return outcome, nil
	}

	if err := t.repeat(ctx, result, "when it is repeated"); err != nil {
		return outcome, err
	}
	loader := plugin.NewLoader(b.engine, "")
	defer loader.Close()
	fresh, err := b.prepare(ctx, loader, c, grants)
	if err != nil {
		return outcome, err
	}
	if err := fresh.repeat(ctx, result, "on a fresh instance"); err != nil {
		return outcome, err
	}
	outcome.OnExtism = b.module.Portable && len(b.links) == 0 && t.suitsExtism(result)
	if outcome.OnExtism {
		outcome.Problems, err = b.extism.compare(ctx, t, result)
	}
	return outcome, err
}

func (b *bench) prepare(ctx context.Context, loader *plugin.Loader, c testCase, grants abi.Grants) (*trial, error) {
	participant, blobs, err := plugin.Describe("", plugin.Source{
		Module: b.module.code, Links: b.links, Command: c.Command, Config: c.config(), Public: c.configKeys(), Grants: grants,
	})
	if err != nil {
		return nil, err
	}
	t := &trial{testCase: c}
	if t.plugin, err = loader.Load(ctx, participant, blob.FromMap(blobs)); err != nil {
		return nil, err
	}
	if t.function, err = c.function(b.module, t.plugin.Contract); err != nil {
		return nil, err
	}
	t.call = sandbox.Call{Function: t.function.Name, Seed: c.seed()}
	// Otherwise the call may pass its ceiling, so that the author learns by how much.
	if c.Fault == abi.OutOfFuel {
		t.call.Fuel = uint64(c.MaxFuel)
	}
	shards, err := t.handDocuments(ctx)
	if err != nil {
		return nil, err
	}
	t.call.Input, err = c.input(t.function, shards)
	return t, err
}

// handDocuments gives the call its documents as one shard, with the index that
// the retriever makes of it.
func (t *trial) handDocuments(ctx context.Context) ([]abi.ShardBlobs, error) {
	if len(t.Documents) == 0 {
		return nil, nil
	}
	var entries []abi.ShardEntry
	for _, id := range slices.Sorted(maps.Keys(t.Documents)) {
		entries = append(entries, abi.ShardEntry{ID: id, Text: []byte(t.Documents[id]), Size: len(t.Documents[id])})
	}
	shard := blob.Of(abi.AppendShard(nil, entries))
	t.call.Blobs = []sandbox.Blob{shard}
	if t.function.Index == "" {
		return []abi.ShardBlobs{{Text: 0}}, nil
	}
	input, err := json.Marshal(abi.IndexInput{})
	if err != nil {
		return nil, err
	}
	made, err := t.plugin.Index(ctx, t.function.Index, input, []blob.Blob{shard}, func(int, int) {})
	if err != nil {
		return nil, err
	}
	if made.Call.Fault != nil {
		return nil, fmt.Errorf("%s failed with %s", t.function.Index, spell(made.Call.Fault))
	}
	// Created blobs are numbered after the one shard.
	var output abi.IndexOutput
	if json.Unmarshal(made.Output, &output) != nil || output.Index < 1 || output.Index > len(made.Created) {
		return nil, fmt.Errorf("%s gave %s, which names no blob that it created", t.function.Index, made.Output)
	}
	t.call.Blobs = append(t.call.Blobs, made.Created[output.Index-1])
	return []abi.ShardBlobs{{Text: 0, Index: new(1)}}, nil
}

// run makes the call against the case's mocks, which it must use exactly.
func (t *trial) run(ctx context.Context) (abi.Result, error) {
	outside, call := &mocked{mocks: t.Effects}, t.call
	call.Effects = outside
	result, err := t.plugin.Call(ctx, call)
	switch {
	case err != nil:
	case outside.problem != "" && t.Fault != abi.Denied:
		err = errors.New(outside.problem)
	// An unexpected fault says more than the effects that it cut short.
	case outside.next < len(t.Effects) && (result.Fault == nil || result.Fault.Code == t.Fault):
		err = fmt.Errorf("effect %d: the plugin never asked for %s", outside.next+1, t.Effects[outside.next])
	}
	return result, err
}

// repeat makes the call again, and demands all of the first result.
func (t *trial) repeat(ctx context.Context, first abi.Result, how string) error {
	again, err := t.run(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", how, err)
	}
	if found := jsondiff.Models(first, again); found != nil {
		return fmt.Errorf("the call differs %s, which the sandbox should not allow: %s", how, found[0])
	}
	return nil
}

// record performs a case's effects for real, and returns how many it had. The
// case's earlier recording stays unless each of them got a reply.
func (b *bench) record(ctx context.Context, c testCase) (int, error) {
	if c.Fault == abi.Denied {
		return 0, nil // it expects to reach nothing
	}
	t, err := b.prepare(ctx, b.loader, c, *b.live)
	if err != nil {
		return 0, err
	}
	t.call.Effects = effects.NewLive(*b.live, t.plugin.Record.Limits, effects.Secrets{})
	result, err := t.plugin.Call(ctx, t.call)
	if err != nil {
		return 0, err
	}
	var mocks []mock
	for _, effect := range result.Effects {
		if effect.Reply.Fault != nil {
			return 0, errors.New(unrecordable(t.plugin.Record.Name, effect))
		}
		mocks = append(mocks, mockOf(effect))
	}
	b.recorded[c.Name] = mocks
	return len(mocks), nil
}
