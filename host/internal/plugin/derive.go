package plugin

import (
	"context"
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Derived is the result of [Plugin.Derive]. Callers may share its parts, and
// must not change them.
type Derived struct {
	// Call is the same whether or not the cache had it. Its step is "".
	Call record.Call
	// Payloads holds whatever payloads of Call are too large to stand in it.
	Payloads record.Blobs
	Output   []byte
	// Created has the blobs that Call.Created names, in the cache's files
	// unless those cannot be written.
	Created []blob.Blob
	// Cached says that no plugin ran. It is for progress, not for the record.
	Cached bool
}

// Identity is a digest of all that decides a derived call besides its function
// and input: profile, modules, description, files, config, command, limits and folders.
func (p *Plugin) Identity() record.Digest { return p.identity }

func identityOf(p record.Plugin, profile int) (record.Digest, error) {
	text, err := record.Marshal(record.Plugin{
		Module: p.Module, Links: p.Links, Description: p.Description, Files: p.Files, Config: p.Config,
		Command: p.Command, Limits: p.Limits, Grants: abi.Grants{Folders: p.Grants.Folders},
	})
	return record.Sum(fmt.Appendf(text, " %d %d", record.Format, profile)), err
}

// Derive makes a call with no effects, a virtual clock and a zero seed, such as
// to index or to extract. Its result, a fault included, is therefore kept and
// used again, and then nothing is compiled.
func (p *Plugin) Derive(ctx context.Context, function string, input []byte, blobs []blob.Blob) (Derived, error) {
	return p.derive(ctx, function, input, blobs, p.Call)
}

// derive is [Plugin.Derive], with run to make the call if its result is not kept.
func (p *Plugin) derive(ctx context.Context, function string, input []byte, blobs []blob.Blob,
	run func(context.Context, sandbox.Call) (abi.Result, error),
) (Derived, error) {
	call, asked, payloads := p.pureCall(function, input, blobs)
	key := record.Sum(fmt.Appendf(nil, "%s %q %s %s", p.Identity(), function, asked.Input.SHA256, asked.Blobs))
	keeper := p.loader.keeper(ctx)
	derived, err := keeper.get(ctx, key, func() (Derived, error) {
		result, err := run(ctx, call)
		if err != nil {
			return Derived{}, err
		}
		made := Derived{Payloads: payloads, Output: result.Output}
		created := result.Blobs
		result.Blobs = nil // they belong in the cache, not among the payloads
		made.Call = asked.WithResult(result, payloads)
		for _, data := range created {
			kept := keeper.keep(data)
			made.Created, made.Call.Created = append(made.Created, kept), append(made.Call.Created, kept.Digest())
		}
		return made, nil
	})
	if err != nil {
		return Derived{}, err
	}
	// The entry may be that of the same plugin under another name.
	derived.Call.ID, derived.Call.Function = asked.ID, asked.Function
	return derived, nil
}

// pureCall returns a call that depends on nothing but its input and blobs, and
// its record so far.
func (p *Plugin) pureCall(function string, input []byte, blobs []blob.Blob) (sandbox.Call, record.Call, record.Blobs) {
	call := sandbox.Call{Function: function, Input: input, Pure: true}
	var digests []record.Digest
	handed := uint64(len(input))
	for _, b := range blobs {
		call.Blobs, digests, handed = append(call.Blobs, b), append(digests, b.Digest()), handed+uint64(b.Size())
	}
	call.Fuel = p.Record.Limits.Budget(handed)
	payloads := record.Blobs{}
	asked := record.NewCall("", record.NewRef(p.Record.Name, function), payloads.Payload(input), digests, call.Fuel)
	return call, asked, payloads
}
