// Package roster turns the names of plugins into the participants of a run:
// first-party modules, a project's own, and Go code. It holds each module to
// the project's lock before anything can compile it.
package roster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract/contracts"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

// ErrPin means that a module is not the one that the lock pins.
var ErrPin = errors.New("a module differs from its pin")

// CacheFolder is the part of the cache that keeps a project's modules.
const CacheFolder = "modules"

// maxMembers bounds the plugins that a roster remembers.
const maxMembers = 256

// Roster knows the plugins of one project. It is safe for concurrent use.
type Roster struct {
	project *project.Project
	// lock and members remember no failure, since its cause may pass.
	lock *memo.Memo[string, record.Lock]
	// modules keeps what was downloaded.
	modules *blob.Store
	// private are folders that no snapshot may take in.
	private []string
	outside map[string]*Member
	members *memo.Memo[string, *Member]
	// unpinned lets a module differ from the lock, in order to make a new one.
	unpinned bool
}

// New returns the roster of a project, with participants that run outside the
// sandbox. It reads nothing yet.
func New(p *project.Project, modules *blob.Store, private []string, outside []*Member) *Roster {
	r := &Roster{
		project: p, modules: modules, private: private, outside: map[string]*Member{},
		lock: memo.New[string, record.Lock](1), members: memo.New[string, *Member](maxMembers),
	}
	for _, member := range outside {
		r.outside[member.Name] = member
	}
	return r
}

// Unpinned returns the roster of the modules as they are now. A download still
// gives the bytes that are pinned for its address.
func (r *Roster) Unpinned() *Roster {
	other := *r
	other.members, other.unpinned = memo.New[string, *Member](maxMembers), true
	return &other
}

// Lock returns the project's lock; the zero value if it has none.
func (r *Roster) Lock() (record.Lock, error) {
	path := r.project.LockPath()
	return r.lock.Get(context.Background(), path, func() (record.Lock, error) {
		lock, err := project.ReadLock(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return lock, err
	})
}

// Declared lists the plugins that the project or the caller names.
func (r *Roster) Declared() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.project.Plugins)), maps.Keys(r.outside))
	slices.Sort(names)
	return slices.Compact(names)
}

// Member returns a plugin as the project has it.
func (r *Roster) Member(ctx context.Context, name string) (*Member, error) {
	if member := r.outside[name]; member != nil {
		return member, nil
	}
	return r.members.Get(ctx, name, func() (*Member, error) {
		entry, err := r.Entry(name)
		if err != nil {
			return nil, err
		}
		return r.Pinned(ctx, name, entry)
	})
}

// Entry returns a copy of a module's settings, which the caller may change.
func (r *Roster) Entry(name string) (project.Plugin, error) {
	entry, declared := r.project.Plugins[name]
	if !declared {
		if builds.Named(name) == nil {
			known := append(r.Declared(), builds.Names()...)
			return entry, hint.Wrap(fmt.Errorf("there is no plugin %q", name), "the plugins are %s; `spanseal plugin add` adds one", strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
		}
		return NewEntry(record.PluginSource{Builtin: name}), nil
	}
	entry.Config = maps.Collect(maps.All(entry.Config))
	entry.Grants.HTTP, entry.Grants.Secrets = slices.Clone(entry.Grants.HTTP), slices.Clone(entry.Grants.Secrets)
	return entry, nil
}

// NewEntry returns the settings of a module that no project file speaks of.
func NewEntry(source record.PluginSource) project.Plugin {
	return project.Plugin{Source: source, Config: map[string]string{}, Limits: sandbox.DefaultLimits()}
}

// Pinned is [Roster.Describe] for a module that must be as the lock has it.
func (r *Roster) Pinned(ctx context.Context, name string, entry project.Plugin) (*Member, error) {
	lock, err := r.Lock()
	if err != nil {
		return nil, err
	}
	pin, pinned := lock.Plugins[name]
	if r.unpinned {
		return r.Describe(ctx, name, entry, pin)
	}
	if pin.Source != entry.Source && (entry.Source.URL != "" || entry.Source.OCI != "") {
		return nil, hint.Wrap(fmt.Errorf("plugin %q, from this source, is not in %s", name, project.LockName), "run `spanseal lock` to pin it")
	}
	member, err := r.Describe(ctx, name, entry, pin)
	if err != nil || !pinned {
		return member, err
	}
	if differences := pin.Differences(member.Plugin); len(differences) > 0 {
		return nil, hint.Wrap(fmt.Errorf("%w: %s", ErrPin, strings.Join(differences, "; ")), "if the change is meant, approve it with `spanseal lock`")
	}
	return member, nil
}

// Describe reads a module and all that goes with it, and runs nothing. pin, if
// it has the entry's source, says which bytes to download. An empty name leaves
// that to the module's description.
func (r *Roster) Describe(ctx context.Context, name string, entry project.Plugin, pin record.LockedPlugin) (*Member, error) {
	if pin.Source != entry.Source {
		pin = record.LockedPlugin{}
	}
	code, err := r.acquire(ctx, entry, pin)
	if err != nil && entry.Source == r.project.Plugins[name].Source {
		return nil, r.project.BlameSource(name, err)
	} else if err != nil {
		return nil, err
	}
	return r.Configure(name, entry, code)
}

// Configure makes a participant of code, with an entry's config, grants and limits.
func (r *Roster) Configure(name string, entry project.Plugin, code Code) (member *Member, err error) {
	source := code.Source
	source.Config = maps.Collect(maps.All(code.Config))
	maps.Copy(source.Config, entry.Config)
	source.Public, source.Grants, source.Limits, source.Folders = entry.Public, entry.Grants, entry.Limits, map[string][]byte{}
	for mount, dir := range entry.Folders {
		if source.Folders[mount], err = plugin.Snapshot(dir, r.private...); err != nil {
			return nil, fmt.Errorf("plugin %q: %w", name, err)
		}
	}
	member = &Member{Source: entry.Source, Secrets: effects.Secrets{Files: entry.SecretFiles}}
	if member.Plugin, member.Blobs, err = plugin.Describe(name, source); err != nil {
		return nil, err
	}
	member.Contract, err = contracts.Of(member.Plugin, member.Blobs)
	return member, err
}
