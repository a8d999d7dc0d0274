package sandbox

import (
	"context"
	"maps"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/vm"
)

// Plugin is a compiled module with its config. It is safe for concurrent use:
// calls run in parallel, each on an instance of its own.
type Plugin struct {
	pool     *vm.Pool
	contract *contract.Contract
	grants   abi.Grants
	// live performs the effects of a call that brings no way of its own.
	live Effects
}

// Load compiles a module and runs its initialisers. If they fault, that fault
// is the result of every call. ctx bounds the loading alone.
func (e *Engine) Load(ctx context.Context, wasm []byte, config Config) (*Plugin, error) {
	return e.load(ctx, vm.Code{Bytes: wasm}, config)
}

// Packed is a module that is costly to fetch or to decompress.
type Packed struct {
	// Digest is the module's SHA-256 in hex. It is trusted, and names the
	// compiled code in the cache.
	Digest string
	// Interface is the module, or as much of it as has its custom sections and
	// all sections up to the exports.
	Interface []byte
	// Unpack returns the whole module. It is nil if Interface is that.
	Unpack func() []byte
}

// LoadPacked is [Engine.Load] that neither hashes the module nor, if its code
// is in the cache, unpacks it.
func (e *Engine) LoadPacked(ctx context.Context, module Packed, config Config) (*Plugin, error) {
	return e.load(ctx, vm.Code{Digest: module.Digest, Bytes: module.Interface, Unpack: module.Unpack}, config)
}

func (e *Engine) load(ctx context.Context, module vm.Code, config Config) (*Plugin, error) {
	terms, err := config.contract(module)
	if err != nil {
		return nil, err
	}
	runnable, err := config.forVM(module, terms)
	if err != nil {
		return nil, err
	}
	p := &Plugin{contract: terms, grants: config.Grants}
	if err := p.contract.CheckConfig(config.Values); err != nil {
		return nil, err
	}
	if p.pool, err = e.vm.Load(ctx, runnable); err != nil {
		return nil, err
	}
	exports := p.pool.Exports()
	if p.contract, err = p.contract.Bind(exports.Functions, exports.Command); err != nil {
		p.pool.Close()
		return nil, err
	}
	// The map is not nil, so secrets are never taken from the environment.
	secrets := effects.Secrets{Values: maps.Collect(maps.All(config.Secrets))}
	p.live = effects.NewLive(config.Grants, runnable.Limits, secrets)
	return p, nil
}

// Functions lists what can be called, with any schemas. Without a description,
// each export is a tool that takes and gives any bytes.
func (p *Plugin) Functions() []abi.Function { return p.contract.Functions() }

// Size returns about how many bytes the plugin holds for its code and its
// snapshot. They do not count against [Options.MaxMemory].
func (p *Plugin) Size() uint64 { return p.pool.Size() }

// Close frees the plugin's code and memory, once its running calls have ended.
func (p *Plugin) Close() error {
	p.pool.Close()
	return nil
}
