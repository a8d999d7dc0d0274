// Package station holds the parts of an open host, and takes a run that is
// ready from its start to its seal. The public packages share it, so that none
// of this need be in their API.
package station

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Options are those of a host, whose documentation has the defaults.
type Options struct {
	ArtifactsDir, CacheDir, ProjectDir string
	Injected                           []*roster.Member
	NoProject, Interpreter             bool
	Progress                           func(task string, done, total int64)
	// Producer names the program in the runs that it makes.
	Producer string
}

// Station is safe for concurrent use.
type Station struct {
	ArtifactsDir, CacheDir string

	Project  *project.Project
	Roster   *roster.Roster
	Guests   *guests.Runtime
	Store    *store.Store
	Verifier *verify.Verifier

	engine   *sandbox.Engine
	progress func(task string, done, total int64)
	producer string
}

// Open reads the project file, if there is one, and nothing else.
func Open(options Options) (s *Station, err error) {
	s = &Station{Verifier: verify.NewVerifier(), progress: options.Progress, producer: options.Producer}
	if s.ArtifactsDir, err = filepath.Abs(cmp.Or(options.ArtifactsDir, "artifacts")); err != nil {
		return nil, err
	}
	if s.CacheDir, err = disk.FindCache(options.CacheDir); err != nil {
		return nil, err
	}
	if options.NoProject {
		s.Project = new(project.Project)
	} else if s.Project, err = project.Find(cmp.Or(options.ProjectDir, ".")); err != nil {
		return nil, err
	}
	s.Store = store.Open(s.ArtifactsDir)
	s.Roster = roster.New(s.Project, blob.NewStore(s.Cache(roster.CacheFolder)), s.Private(), options.Injected)
	s.engine, err = sandbox.New(context.Background(), sandbox.Options{
		CacheDir: s.Cache("code"), Interpreter: options.Interpreter,
		MaxInstances: s.Project.Host.Instances, MaxMemory: s.Project.Host.Memory,
		OnCompile: func() func() {
			report := s.Task("Compiling a plugin, once for this machine")
			report(0, 1)
			return func() { report(1, 1) }
		},
	})
	if err != nil {
		return nil, err
	}
	s.Guests = guests.NewRuntime(plugin.NewLoader(s.engine, s.Cache("derived")), s.Task("Indexing"))
	return s, nil
}

// Close releases the station, once its runs have ended.
func (s *Station) Close() error {
	s.Guests.Loader.Close()
	return errors.Join(s.engine.Close(), s.Store.Close())
}

// Cache returns the folder of one part of the cache.
func (s *Station) Cache(part string) string { return filepath.Join(s.CacheDir, part) }

// Private lists the folders that are never read as documents.
func (s *Station) Private() []string { return []string{s.ArtifactsDir, s.CacheDir} }

// Task returns the way to report on long work.
func (s *Station) Task(name string) func(done, total int64) {
	return func(done, total int64) { s.progress(name, done, total) }
}

// Handle lets a public type carry a station without showing it: the type embeds
// a handle under an unexported name, and [Of] takes the station out.
type Handle struct{ held *Station }

// Handle returns one that holds the station.
func (s *Station) Handle() Handle { return Handle{s} }

func (h Handle) station() *Station { return h.held }

// Of returns the station of a host.
func Of(host interface{ station() *Station }) *Station { return host.station() }
