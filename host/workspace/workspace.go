// Package workspace looks after a project's plugins: it adds, upgrades and
// removes them in spanseal.yaml and spanseal.lock, holds them against their
// sources, and publishes them. It runs none, and grants nothing.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/internal/station"
	"github.com/spanseal/spanseal/host/record"
)

// Workspace is the project that a host with the same options would use. Each
// method reads its files afresh.
type Workspace struct {
	options host.Options
	modules *blob.Store
	private []string
}

// Open finds the project. The folder need have no project file yet.
func Open(options host.Options) (*Workspace, error) {
	h, err := host.Open(options)
	if err != nil {
		return nil, err
	}
	s := station.Of(h)
	options.CacheDir, options.ArtifactsDir = s.CacheDir, s.ArtifactsDir
	return &Workspace{options, blob.NewStore(s.Cache(roster.CacheFolder)), s.Private()}, h.Close()
}

// Close releases the workspace.
func (w *Workspace) Close() error { return w.modules.Close() }

func (w *Workspace) project() (*project.Project, error) {
	return project.Find(cmp.Or(w.options.ProjectDir, "."))
}

func (w *Workspace) roster(p *project.Project) *roster.Roster {
	return roster.New(p, w.modules, w.private, nil)
}

// editing hands change a draft of the project file and the lock, which is zero
// if there is none. A user's processes take turns, so that no edit is lost.
func (w *Workspace) editing(change func(*project.Draft, record.Lock) error) error {
	p, err := w.project()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(w.options.CacheDir, disk.PrivateDir); err != nil {
		return err
	}
	return disk.Exclusively(filepath.Join(w.options.CacheDir, "editing"), func() error {
		draft, err := p.Edit()
		if err != nil {
			return err
		}
		lock, err := w.roster(draft.Project).Lock()
		if err != nil {
			return err
		}
		return change(draft, lock)
	})
}

// locking opens a host on the files as they are now, for one of its two ways
// to work out a lock.
func (w *Workspace) locking(ctx context.Context, lock func(*host.Host, context.Context) (*host.Locked, error)) (*host.Locked, error) {
	h, err := host.Open(w.options)
	if err != nil {
		return nil, err
	}
	locked, err := lock(h, ctx)
	return locked, errors.Join(err, h.Close())
}
