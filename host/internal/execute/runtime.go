// Package execute makes runs. A [Machine] takes a run through its plan, step by
// step, and builds its trace. Where the results of calls come from is up to its
// [Source], of which there are three: a live run calls plugins and journals what
// they do outside, a replay answers from a trace, and a recovery from a journal.
//
// A [Runtime] holds what the runs of one process share, and takes a run from its
// start to its seal.
package execute

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Options configure a [Runtime].
type Options struct {
	ArtifactsDir, CacheDir string
	Capacity               project.Host
	Interpreter            bool
	// Progress, if set, is told how far a long task has come.
	Progress func(task string, done, total int64)
}

// Runtime makes, seals, recovers and replays runs. It is safe for concurrent use.
type Runtime struct {
	Store    *store.Store
	Loader   *plugin.Loader
	Verifier *verify.Verifier

	options Options
	engine  *sandbox.Engine
	indexes *memo.Memo[indexKey, *Index]
}

// maxIndexes bounds the indexes that a runtime keeps open.
const maxIndexes = 32

// NewRuntime reads and creates nothing yet.
func NewRuntime(options Options) (*Runtime, error) {
	if options.Progress == nil {
		options.Progress = func(string, int64, int64) {}
	}
	engine, err := sandbox.New(context.Background(), sandbox.Options{
		CacheDir: filepath.Join(options.CacheDir, "code"), Interpreter: options.Interpreter,
		MaxInstances: options.Capacity.Instances, MaxMemory: options.Capacity.Memory,
		OnCompile: func() func() {
			const task = "Compiling a plugin, once for this machine"
			options.Progress(task, 0, 1)
			return func() { options.Progress(task, 1, 1) }
		},
	})
	if err != nil {
		return nil, err
	}
	artifacts := store.Open(options.ArtifactsDir)
	if options.CacheDir != "" {
		artifacts.Blobs().KeepFingerprints(filepath.Join(options.CacheDir, "fingerprints"))
	}
	return &Runtime{
		Store: artifacts, Loader: plugin.NewLoader(engine, DerivedDir(options.CacheDir)), Verifier: verify.NewVerifier(),
		options: options, engine: engine, indexes: memo.New[indexKey, *Index](maxIndexes),
	}, nil
}

// DerivedDir returns the part of a cache that keeps indexes and extracted texts.
func DerivedDir(cacheDir string) string { return filepath.Join(cacheDir, "derived") }

// Close releases the runtime, once its runs have ended.
func (r *Runtime) Close() error {
	r.Loader.Close()
	return errors.Join(r.engine.Close(), r.Store.Close())
}
