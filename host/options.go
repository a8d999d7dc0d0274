package host

import (
	"context"
	"time"

	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/record"
)

// RunOptions say how runs are made.
type RunOptions struct {
	// Corpus is a path, or the name of one of the project's corpora. It
	// overrides a spec's corpus_path. Include and Exclude are globs over the
	// files of a folder.
	Corpus           string
	Include, Exclude []string
	// Encoding names that of the text files that are not UTF-8, such as "windows-1252".
	Encoding string
	// Documents, if not nil, are the corpus instead.
	Documents []Document
	// Transient says that the corpus may never be seen again. Its index is then
	// kept for a while in memory, and not in the cache.
	Transient bool
	// SpecDir is where a relative corpus_path starts; by default the working
	// folder.
	SpecDir string
	// Refresh, if set, gives up the single snapshot: a run that starts so long
	// after the last look at the files has the corpus read again if any changed.
	Refresh time.Duration

	Preset string
	Seed   uint64
	// Model or Reasoner replaces the preset's reasoner, and Tools add to its tools.
	Model    Model
	Reasoner record.Ref
	Tools    []record.Ref
	// Budget replaces those parts of the preset's that it sets.
	Budget Budget

	// Labels are logged with each asking, beside and over those of its [Caller].
	Labels map[string]string

	// Pace, if set, is asked before each HTTP request of a plugin, and may make
	// it wait.
	Pace func(context.Context) error
	// Resume returns an earlier run instead of making another, if the artifacts
	// folder holds one that is intact and [Result.Done], and has the same spec,
	// preset, seed, plugins and corpus.
	Resume bool
	// Workers, if set, run the plugins of each run but a conversation's. The run
	// is verified and sealed here, with the same id.
	Workers Workers
}

// Workers run plugins on other machines. Package fleet connects to some.
type Workers interface{ remote.Workers }

// Model is one behind an OpenAI-compatible chat endpoint. Its key, if it needs
// one, is in SPANSEAL_SECRET_MODEL_KEY.
type Model struct {
	Name, URL string
}

// Budget stops a run once it has spent so much fuel, recorded so many bytes, or
// taken so long. The run is then sealed as interrupted. Time includes reading the
// corpus; see [ErrTimeSpent].
type Budget struct {
	Fuel, Disk uint64
	Time       time.Duration
}
