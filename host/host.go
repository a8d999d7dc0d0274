// Package host answers questions with sandboxed WebAssembly plugins, and leaves
// a sealed record that a stranger can verify and replay.
//
// [Open] a host, and [Host.Ask] it a question; a [Runner] makes many runs on one
// snapshot of a corpus, and [Host.Review] opens a sealed one for reading.
//
// The packages beside this one take a host and do one job each: audit verifies,
// replays, signs and exports runs, runs lists and removes them, and batch, mcp,
// server and fleet make them for other callers. Package sandbox calls a plugin
// with no host and no run. A run that a release has sealed verifies and replays
// in every later one.
package host

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/version"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/record"
)

// Options configure a [Host]. The zero value suits a command run by hand.
type Options struct {
	// ArtifactsDir keeps sealed runs. The default is "artifacts".
	ArtifactsDir string
	// CacheDir keeps indexes and compiled code, and may be deleted at any time.
	// The default is $SPANSEAL_CACHE, or else spanseal in the user's cache.
	CacheDir string
	// ModelsDir keeps the models that package models pulls. The default is
	// $SPANSEAL_MODELS, or else spanseal/models in the user's data folder.
	ModelsDir string
	// ProjectDir is where the search for spanseal.yaml starts. The default is
	// the working folder.
	ProjectDir string
	// NoProject skips that search, for a host that only reads sealed runs.
	NoProject bool
	// Inject adds plugins that are Go code.
	Inject []Injected
	// Interpreter runs guests without compiling them. Results are the same.
	Interpreter bool
	// Progress, if set, is told of long work, from any goroutine.
	Progress func(Progress)
}

// Progress is the state of a long task. It has ended when Done equals Total.
type Progress struct {
	Task        string
	Done, Total int64
}

// Host runs plugins and keeps their runs. It is safe for concurrent use.
type Host struct {
	options Options
	project *project.Project
	catalog *plugin.Catalog
	runtime *execute.Runtime
	// lockDigest is that of the lock in force, if there is one.
	lockDigest func() (record.Digest, error)
	// reading counts the corpora that are being read in the background, until life ends.
	reading sync.WaitGroup
	life    context.Context
	end     context.CancelFunc
}

// Open reads the project file, if there is one. All else waits until it is
// needed.
func Open(options Options) (h *Host, err error) {
	injected, err := inject(options.Inject)
	if err != nil {
		return nil, err
	}
	if options, err = options.withDefaults(); err != nil {
		return nil, err
	}
	h = &Host{options: options, project: new(project.Project)}
	if !options.NoProject {
		if h.project, err = project.Find(options.ProjectDir); err != nil {
			return nil, err
		}
	}
	h.runtime, err = execute.NewRuntime(execute.Options{
		ArtifactsDir: options.ArtifactsDir, CacheDir: options.CacheDir, Capacity: h.project.Host,
		Interpreter: options.Interpreter, Progress: h.progress,
	})
	if err != nil {
		return nil, err
	}
	h.catalog = plugin.NewCatalog(h.project, options.ArtifactsDir, options.CacheDir, injected...)
	h.life, h.end = context.WithCancel(context.Background())
	h.lockDigest = sync.OnceValues(h.digestLock)
	return h, nil
}

func (o Options) withDefaults() (_ Options, err error) {
	if o.ArtifactsDir, err = filepath.Abs(cmp.Or(o.ArtifactsDir, "artifacts")); err != nil {
		return o, err
	}
	if o.Progress == nil {
		o.Progress = func(Progress) {}
	}
	o.ProjectDir = cmp.Or(o.ProjectDir, ".")
	models, err := weights.FindFolder(o.ModelsDir)
	if err != nil {
		return o, err
	}
	o.ModelsDir = string(models)
	o.CacheDir, err = disk.FindCache(o.CacheDir)
	return o, err
}

// Options returns those that the host was opened with, defaults filled in.
func (h *Host) Options() Options { return h.options }

func (h *Host) progress(task string, done, total int64) {
	h.options.Progress(Progress{task, done, total})
}

// Close releases the host, once its runs have ended.
func (h *Host) Close() error {
	h.end()
	h.reading.Wait()
	return errors.Join(h.catalog.Close(), h.runtime.Close())
}

// Hint returns what the user can do about an error, if that is known.
func Hint(err error) string { return hint.Of(err) }

// ErrPin means that a module is not the one that the project's lock pins.
var ErrPin = plugin.ErrPin

// Version returns the version of spanseal in this program.
func Version() string { return version.String() }
