// Package host answers questions with sandboxed WebAssembly plugins, and leaves
// a sealed record that a stranger can verify and replay.
//
// [Open] a host, and [Host.Ask] it a question; a [Runner] makes many runs on one
// snapshot of a corpus, and [Host.Review] opens a sealed one for reading.
//
// The packages beside this one take a host and do one job each: audit verifies,
// replays, signs and exports runs, runs lists and removes them, and batch, mcp,
// server and fleet make them for other callers. A run that a release has sealed
// verifies and replays in every later one.
package host

import (
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/internal/station"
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
	handle
	station *station.Station
}

// handle is how the packages beside this one reach a host's station.
type handle = station.Handle

// Open reads the project file, if there is one. All else waits until it is
// needed.
func Open(options Options) (*Host, error) {
	injected, err := inject(options.Inject)
	if err != nil {
		return nil, err
	}
	opened, err := station.Open(station.Options{
		ArtifactsDir: options.ArtifactsDir, CacheDir: options.CacheDir, ProjectDir: options.ProjectDir, NoProject: options.NoProject,
		Injected: injected, Interpreter: options.Interpreter, Producer: "spanseal " + Version(),
		Progress: func(task string, done, total int64) {
			if options.Progress != nil {
				options.Progress(Progress{task, done, total})
			}
		},
	})
	if err != nil {
		return nil, err
	}
	return &Host{opened.Handle(), opened}, nil
}

// Close releases the host, once its runs have ended.
func (h *Host) Close() error { return h.station.Close() }

// Hint returns what the user can do about an error, if that is known.
func Hint(err error) string { return hint.Of(err) }

// ErrPin means that a module is not the one that the project's lock pins.
var ErrPin = roster.ErrPin
