// Package host answers questions with sandboxed WebAssembly plugins, and leaves
// a sealed record that a stranger can verify and replay.
//
// [Open] a host, and [Host.Ask] it a question; a [Runner] makes many runs on one
// snapshot of a corpus. [Host.Audit] verifies and replays sealed runs, and
// [Host.Review] opens one for reading. A run that a release has sealed
// verifies and replays in every later one.
package host

import (
	"cmp"
	"errors"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
)

// Options configure a [Host]. The zero value suits a command run by hand.
type Options struct {
	// ArtifactsDir keeps sealed runs. The default is "artifacts".
	ArtifactsDir string
	// CacheDir keeps indexes and compiled code, and may be deleted at any time.
	// The default is $SPANSEAL_CACHE, or else spanseal in the user's cache.
	CacheDir string
	// ProjectDir is where the search for spanseal.yaml starts. The default is
	// the working folder.
	ProjectDir string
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
	artifactsDir, cacheDir string
	progress               func(Progress)

	project  *project.Project
	roster   *roster.Roster
	engine   *sandbox.Engine
	guests   *guests.Runtime
	store    *store.Store
	verifier *verify.Verifier
}

// Open reads the project file, if there is one. All else waits until it is
// needed.
func Open(options Options) (h *Host, err error) {
	h = &Host{progress: options.Progress, verifier: verify.NewVerifier()}
	if h.artifactsDir, err = filepath.Abs(cmp.Or(options.ArtifactsDir, "artifacts")); err != nil {
		return nil, err
	}
	if h.cacheDir, err = disk.FindCache(options.CacheDir); err != nil {
		return nil, err
	}
	if h.project, err = project.Find(cmp.Or(options.ProjectDir, ".")); err != nil {
		return nil, err
	}
	injected, err := inject(options.Inject)
	if err != nil {
		return nil, err
	}
	h.store = store.Open(h.artifactsDir)
	h.roster = roster.New(h.project, blob.NewStore(h.cache(roster.CacheFolder)), h.private(), injected)
	h.engine = sandbox.NewEngine(sandbox.Options{
		CacheDir: h.cache("code"), Interpreter: options.Interpreter,
		MaxInstances: h.project.Host.Instances, MaxMemory: h.project.Host.Memory,
		OnCompile: func() func() {
			report := h.task("Compiling a plugin, once for this machine")
			report(0, 1)
			return func() { report(1, 1) }
		},
	})
	h.guests = guests.NewRuntime(plugin.NewLoader(h.engine, h.cache("derived")), h.task("Indexing"))
	return h, nil
}

// Close releases the host, once its runs have ended.
func (h *Host) Close() error {
	h.guests.Loader.Close()
	return errors.Join(h.engine.Close(), h.store.Close())
}

// ArtifactsDir returns the folder that keeps sealed runs.
func (h *Host) ArtifactsDir() string { return h.artifactsDir }

// CacheDir returns the folder that keeps modules, indexes and compiled code.
func (h *Host) CacheDir() string { return h.cacheDir }

func (h *Host) cache(part string) string { return filepath.Join(h.cacheDir, part) }

// private lists the folders that are never read as documents.
func (h *Host) private() []string { return []string{h.artifactsDir, h.cacheDir} }

func (h *Host) task(name string) func(done, total int64) {
	return func(done, total int64) {
		if h.progress != nil {
			h.progress(Progress{name, done, total})
		}
	}
}

// Hint returns what the user can do about an error, if that is known.
func Hint(err error) string { return hint.Of(err) }

// ErrPin means that a module is not the one that the project's lock pins.
var ErrPin = roster.ErrPin

// Version returns the version of spanseal in this program.
func Version() string { return cmp.Or(release, version()) }

// release is set by the linker in make dist.
var release string

var version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/spanseal/spanseal" && module.Version != "(devel)" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "devel"
})
