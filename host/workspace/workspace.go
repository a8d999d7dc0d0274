// Package workspace looks after a project's plugins: it adds, upgrades and
// removes them in spanseal.yaml and spanseal.lock, holds them against their
// sources, and publishes them. It runs none, and grants nothing.
package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
)

// Workspace is the project that a host with the same options would use. Each
// method reads its files afresh.
type Workspace struct {
	options host.Options
	catalog *plugin.Catalog
}

// Open finds the project. The folder need have no project file yet.
func Open(options host.Options) (*Workspace, error) {
	h, err := host.Open(options)
	if err != nil {
		return nil, err
	}
	options = h.Options()
	return &Workspace{options, plugin.NewCatalog(nil, options.ArtifactsDir, options.CacheDir)}, h.Close()
}

// Close releases the workspace.
func (w *Workspace) Close() error { return w.catalog.Close() }

func (w *Workspace) project() (*project.Project, error) {
	return project.Find(w.options.ProjectDir)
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
		lock, err := draft.Lock()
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
