package plugin

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Index is [Plugin.Derive] for a retriever's index function. If that leaves
// pieces, they are derived one by one, and count as part of its call. Any
// goroutine may be told of their progress.
func (p *Plugin) Index(ctx context.Context, function string, input []byte, blobs []blob.Blob, progress func(done, total int)) (Derived, error) {
	described, err := p.Contract.Find(function)
	if err != nil || described.Piece == "" {
		return p.Derive(ctx, function, input, blobs)
	}
	return p.derive(ctx, function, input, blobs, func(ctx context.Context, call sandbox.Call) (abi.Result, error) {
		result, err := p.Call(ctx, call)
		var output abi.IndexOutput
		if err != nil || result.Fault != nil || json.Unmarshal(result.Output, &output) != nil || output.Pieces == nil {
			return result, err
		}
		// Created blobs are numbered after those handed to the call.
		index, list := output.Index-len(blobs), *output.Pieces-len(blobs)
		if min(index, list) < 0 || max(index, list) >= len(result.Blobs) || index == list {
			return failed(result, &abi.Fault{Code: abi.InvalidOutput, Detail: "/pieces"}), nil
		}
		inputs, ok := textsOf(result.Blobs[list])
		if !ok {
			return failed(result, &abi.Fault{Code: abi.InvalidOutput, Detail: "/pieces"}), nil
		}
		narrowed, err := p.withOnlyFiles(described.PieceFiles)
		if err != nil {
			return abi.Result{}, err
		}
		pieces, err := narrowed.derivePieces(ctx, described.Piece, inputs, progress)
		if err != nil {
			return abi.Result{}, err
		}
		return p.complete(result, index, pieces), nil
	})
}

// withOnlyFiles returns the plugin without its other files. It cannot read those,
// so what it derives is cached whatever they are. The two share their code.
func (p *Plugin) withOnlyFiles(names []string) (*Plugin, error) {
	narrowed := &Plugin{
		Record: p.Record, Contract: p.Contract, Profile: p.Profile,
		loader: p.loader, key: fmt.Sprintf("%s %q", p.key, names), module: p.module, config: p.config, files: p.files,
	}
	narrowed.Record.Files, narrowed.config.Files = only(p.Record.Files, names), only(p.config.Files, names)
	var err error
	narrowed.identity, err = identityOf(narrowed.Record, p.Profile)
	return narrowed, err
}

func only[V any](files map[string]V, names []string) map[string]V {
	kept := maps.Clone(files)
	maps.DeleteFunc(kept, func(name string, _ V) bool { return !slices.Contains(names, name) })
	return kept
}

func failed(result abi.Result, fault *abi.Fault) abi.Result {
	return abi.Result{Fuel: result.Fuel, Logs: result.Logs, Fault: fault}
}

// textsOf returns the texts of a shard's parts.
func textsOf(data []byte) (texts [][]byte, ok bool) {
	shard, err := abi.OpenShard(bytes.NewReader(data), len(data))
	if err != nil {
		return nil, false
	}
	for i := range shard.Len() {
		part, err := shard.Part(i)
		if err != nil {
			return nil, false
		}
		texts = append(texts, data[part.Text[0]:part.Text[1]])
	}
	return texts, true
}

// derivePieces derives the pieces up to the first that fails, and perhaps a few more.
func (p *Plugin) derivePieces(ctx context.Context, function string, inputs [][]byte, progress func(done, total int)) ([]abi.Result, error) {
	pieces := make([]abi.Result, len(inputs))
	var done, size atomic.Int64
	var stop atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(inputs) && !stop.Load(); i++ {
		group.Go(func() error {
			piece, err := p.Derive(ctx, function, inputs[i], nil)
			pieces[i] = abi.Result{Output: piece.Output, Fuel: piece.Call.Fuel, Fault: piece.Call.Fault}
			if err != nil || piece.Call.Fault != nil || size.Add(int64(len(piece.Output))) > int64(p.Record.Limits.Memory) {
				stop.Store(true)
			}
			progress(int(done.Add(1)), len(inputs))
			return err
		})
	}
	return pieces, group.Wait()
}

// complete appends the pieces to the index. It ends at the first failure, so how
// many were derived after that does not show.
func (p *Plugin) complete(result abi.Result, index int, pieces []abi.Result) abi.Result {
	whole := bytes.Clone(result.Blobs[index])
	for _, piece := range pieces {
		result.Fuel += piece.Fuel
		if piece.Fault != nil {
			return failed(result, piece.Fault)
		}
		whole = append(whole, piece.Output...)
		if int64(len(whole)) > int64(p.Record.Limits.Memory) {
			return failed(result, &abi.Fault{Code: abi.OutputTooLarge})
		}
	}
	result.Blobs[index] = whole
	return result
}
