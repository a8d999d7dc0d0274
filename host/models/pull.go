package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// PullOptions say what is pulled, and from where.
type PullOptions struct {
	// Set is [English] unless another is named.
	Set string
	// From is a folder to read instead of the network. It has each model's files
	// under the model's name, or is a cache of Hugging Face's tools.
	From string
	// Pulled, if set, is told of each model once it is here, and whether it has
	// only now arrived.
	Pulled func(model Model, fresh bool)
}

// Pull gets a set, and the models that the project file names. It leaves those
// that are here and undamaged, and goes on with a download that broke off.
//
// Files come from $HF_ENDPOINT or else Hugging Face, with $HF_TOKEN if that is
// set, and through the proxy that the environment names. Those of a set must have
// the digests that this release pins. The semantic plugin packs them, in the
// sandbox, and only the packed file is kept.
func Pull(ctx context.Context, h *host.Host, options PullOptions) (pulled []Model, err error) {
	p, sets, err := setsOf(h)
	if err != nil {
		return nil, err
	}
	if sets, err = only(sets, cmp.Or(options.Set, English), Project); err != nil {
		return nil, err
	}
	own := h.Options()
	progress := func(task string, done, total int64) {
		own.Progress(host.Progress{Task: task, Done: done, Total: total})
	}
	runtime, err := execute.NewRuntime(execute.Options{ArtifactsDir: own.ArtifactsDir, CacheDir: own.CacheDir, Interpreter: own.Interpreter, Progress: progress})
	if err != nil {
		return nil, err
	}
	defer runtime.Close()
	catalog := plugin.NewCatalog(p, own.ArtifactsDir, own.CacheDir)
	defer catalog.Close()
	lock, err := catalog.Lock()
	if err != nil {
		return nil, err
	}
	// The module that the lock pins, if any, is what will read the packed files.
	pinned, err := loadPacker(ctx, catalog, runtime.Loader, lock.Plugins[weights.Plugin])
	if err != nil {
		return nil, err
	}
	pack := func(ctx context.Context, role string, paths []string) ([]byte, error) {
		packed, err := pinned.pack(ctx, role, paths)
		if err == nil || ctx.Err() != nil {
			return packed, err
		}
		// A model that is newer than the pinned module is for the next lock, which
		// will have this release's.
		latest, loadErr := loadPacker(ctx, catalog, runtime.Loader, record.LockedPlugin{})
		if loadErr != nil || latest.Record.Module == pinned.Record.Module {
			return nil, errors.Join(err, loadErr)
		}
		return latest.pack(ctx, role, paths)
	}
	puller := weights.Puller{
		Folder: folderOf(h), Hub: weights.HubFromEnvironment(), From: options.From,
		Pack: pack, Packer: pinned.Record.Module, Progress: progress,
	}
	for _, set := range sets {
		puller.Set = set.ID()
		for _, m := range set.Models {
			fresh, err := puller.Pull(ctx, m)
			if err != nil {
				return nil, err
			}
			model := describe(h, set, m)
			if options.Pulled != nil {
				options.Pulled(model, fresh)
			}
			pulled = append(pulled, model)
		}
	}
	return pulled, nil
}

// packer is the semantic plugin, with room for a whole model.
type packer struct{ *plugin.Plugin }

// loadPacker takes the pinned module, or this release's if there is no pin.
func loadPacker(ctx context.Context, catalog *plugin.Catalog, loader *plugin.Loader, pin record.LockedPlugin) (packer, error) {
	entry := plugin.NewEntry(record.PluginSource{Builtin: weights.Plugin})
	entry.Limits.Output, entry.Limits.Memory = store.MaxFileSize, math.MaxUint32+1
	resolved, err := catalog.Describe(ctx, weights.Plugin, entry, pin)
	if err != nil {
		return packer{}, err
	}
	loaded, err := loader.LoadDescribed(ctx, resolved.Plugin, resolved.Blobs)
	return packer{loaded}, err
}

func (p packer) pack(ctx context.Context, role string, paths []string) ([]byte, error) {
	input, err := json.Marshal(map[string]any{"role": role, "config": 0, "tokenizer": 1, "weights": 2}, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	call := sandbox.Call{Function: "pack", Input: input, Pure: true}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		call.Blobs = append(call.Blobs, io.NewSectionReader(file, 0, info.Size()))
	}
	result, err := p.Call(ctx, call)
	switch {
	case err != nil:
		return nil, err
	case result.Fault != nil:
		return nil, fmt.Errorf("it cannot be used: %s", cmp.Or(result.Fault.Detail, string(result.Fault.Code)))
	case len(result.Blobs) != 1:
		return nil, fmt.Errorf("packing it made %d files instead of one", len(result.Blobs))
	}
	return result.Blobs[0], nil
}
