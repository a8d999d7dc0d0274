package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/relay"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

// ErrPin means that a module is not the one that the lock pins.
var ErrPin = errors.New("a module differs from its pin")

// maxResolved bounds the plugins that a catalog remembers.
const maxResolved = 256

// Catalog finds the plugins of one project by name: first-party modules, the
// project's own, and Go code. It holds each module to the lock before anything
// can compile it. It is safe for concurrent use.
type Catalog struct {
	project *project.Project
	// lock and resolved remember no failure, since its cause may pass.
	lock *memo.Memo[string, record.Lock]
	// modules keeps what was downloaded or pinned, and stored what runs have used.
	modules *blob.Cache
	stored  *blob.Store
	// private are folders that no snapshot may take in.
	private  []string
	cacheDir string
	outside  map[string]*Resolved
	resolved *memo.Memo[string, *Resolved]
	// unpinned lets a module differ from the lock, in order to make a new one.
	unpinned bool
	// approving also lets it start a server that is not yet approved.
	approving bool
	servers   *servers
}

// NewCatalog returns the catalog of a project, with plugins that run outside the
// sandbox. It reads nothing yet.
func NewCatalog(p *project.Project, artifactsDir, cacheDir string, outside ...*Resolved) *Catalog {
	c := &Catalog{
		private: []string{artifactsDir, cacheDir}, cacheDir: cacheDir, outside: map[string]*Resolved{}, servers: &servers{byPin: map[string]*relay.Server{}},
		modules: blob.NewCache(filepath.Join(cacheDir, "modules"), maxCachedModules), stored: store.Open(artifactsDir).Blobs(),
	}
	for _, resolved := range outside {
		c.outside[resolved.Name] = resolved
	}
	return c.For(p)
}

// Close stops the catalog's servers, and lets pruning have the modules that it has read.
func (c *Catalog) Close() error {
	c.servers.close()
	return errors.Join(c.modules.Close(), c.stored.Close())
}

// For returns the catalog of another project, or of the same one read afresh. It
// shares this one's folders, and is closed with it.
func (c *Catalog) For(p *project.Project) *Catalog {
	other := *c
	other.project, other.lock, other.resolved = p, memo.New[string, record.Lock](1), memo.New[string, *Resolved](maxResolved)
	return &other
}

// Unpinned returns the catalog of the modules as they are now, in files and in
// this program. A download still gives the bytes that are pinned for its address.
func (c *Catalog) Unpinned() *Catalog {
	other := *c
	other.resolved, other.unpinned = memo.New[string, *Resolved](maxResolved), true
	return &other
}

// Lock returns the project's lock; the zero value if it has none.
func (c *Catalog) Lock() (record.Lock, error) {
	return c.lock.Get(context.Background(), "", c.project.Lock)
}

// Declared lists the plugins that the project or the caller names.
func (c *Catalog) Declared() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.project.Plugins)), maps.Keys(c.outside))
	names = slices.AppendSeq(names, maps.Keys(c.project.Servers))
	slices.Sort(names)
	return slices.Compact(names)
}

// Resolve returns a plugin as the project has it.
func (c *Catalog) Resolve(ctx context.Context, name string) (*Resolved, error) {
	if resolved := c.outside[name]; resolved != nil {
		return resolved, nil
	}
	return c.resolved.Get(ctx, name, func() (*Resolved, error) {
		if _, isServer := c.project.Servers[name]; isServer {
			return c.server(ctx, name)
		}
		entry, err := c.Entry(name)
		if err != nil {
			return nil, err
		}
		return c.Pinned(ctx, name, entry)
	})
}

// Entry returns a copy of a module's settings, which the caller may change.
func (c *Catalog) Entry(name string) (project.Plugin, error) {
	if _, isServer := c.project.Servers[name]; isServer {
		return project.Plugin{}, fmt.Errorf("plugin %q is an MCP server, which has no module, config, grants or limits", name)
	}
	entry, declared := c.project.Plugins[name]
	if !declared {
		if builds.Named(name) == nil {
			known := append(c.Declared(), builds.Names()...)
			return entry, hint.Wrap(fmt.Errorf("there is no plugin %q", name), "the plugins are %s; `spanseal plugin add` adds one", strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
		}
		return NewEntry(record.PluginSource{Builtin: name}), nil
	}
	entry.Config, entry.Links = maps.Collect(maps.All(entry.Config)), maps.Collect(maps.All(entry.Links))
	entry.Grants.HTTP, entry.Grants.Secrets = slices.Clone(entry.Grants.HTTP), slices.Clone(entry.Grants.Secrets)
	return entry, nil
}

// NewEntry returns the settings of a module that no project file speaks of.
func NewEntry(source record.PluginSource) project.Plugin {
	return project.Plugin{Source: source, Config: map[string]string{}, Links: map[string]string{}, Limits: project.DefaultLimits(source)}
}

// Pinned is [Catalog.Describe] for a module that must be as the lock has it.
func (c *Catalog) Pinned(ctx context.Context, name string, entry project.Plugin) (*Resolved, error) {
	lock, err := c.Lock()
	if err != nil {
		return nil, err
	}
	pin, pinned := lock.Plugins[name]
	if c.unpinned {
		if entry.Source.Builtin != "" {
			pin = record.LockedPlugin{}
		}
		return c.Describe(ctx, name, entry, pin)
	}
	if pin.Source != entry.Source && (entry.Source.URL != "" || entry.Source.OCI != "") {
		return nil, hint.Wrap(fmt.Errorf("plugin %q, from this source, is not in %s", name, project.LockName), "run `spanseal lock` to pin it")
	}
	resolved, err := c.Describe(ctx, name, entry, pin)
	if err != nil || !pinned {
		return resolved, err
	}
	if differences := pin.Differences(resolved.Plugin); len(differences) > 0 {
		return nil, hint.Wrap(fmt.Errorf("%w: %s", ErrPin, strings.Join(differences, "; ")), "if the change is meant, approve it with `spanseal lock`")
	}
	return resolved, checkOwnFiles(resolved, lock)
}

// Describe reads a module and all that goes with it. It runs nothing but a
// hyper-mcp plugin's listing of its tools. pin, if it has the entry's source, says
// which bytes to download. An empty name leaves that to the module's description.
func (c *Catalog) Describe(ctx context.Context, name string, entry project.Plugin, pin record.LockedPlugin) (*Resolved, error) {
	if pin.Source != entry.Source {
		pin = record.LockedPlugin{}
	}
	code, err := c.acquire(ctx, entry, pin)
	if err != nil && entry.Source == c.project.Plugins[name].Source {
		return nil, c.project.BlameSource(name, err)
	} else if err != nil {
		return nil, err
	}
	return c.Configure(ctx, name, entry, code)
}

// Configure makes a plugin of code, with an entry's config, grants and limits.
func (c *Catalog) Configure(ctx context.Context, name string, entry project.Plugin, code Code) (resolved *Resolved, err error) {
	source := code.Source
	source.Config = maps.Collect(maps.All(code.Config))
	maps.Copy(source.Config, entry.Config)
	source.Public, source.Grants, source.Limits, source.Folders = entry.Public, entry.Grants, entry.Limits, map[string][]byte{}
	for mount, dir := range entry.Folders {
		if source.Folders[mount], err = Snapshot(dir, c.private...); err != nil {
			return nil, fmt.Errorf("plugin %q: %w", name, err)
		}
	}
	source.Command = entry.Command
	if source.Build == nil && source.Description == nil && !code.undescribed {
		if source.Description, err = c.describeTools(ctx, source); err != nil {
			return nil, fmt.Errorf("plugin %q: %w", cmp.Or(name, unnamed), err)
		}
	}
	resolved = &Resolved{Source: entry.Source, Secrets: effects.Secrets{Files: entry.SecretFiles}}
	if resolved.Plugin, resolved.Blobs, err = Describe(name, source); err != nil {
		return nil, err
	}
	if err := resolved.addOwnFiles(entry.Files); err != nil {
		return nil, err
	}
	if resolved.Contract, err = rules.ContractOf(resolved.Plugin, resolved.Blobs); err != nil {
		return nil, err
	}
	resolved.Profile, err = source.profile(resolved.Contract)
	return resolved, err
}

// InFile returns the plugin in a module or an Extism manifest, after
// adjust has changed its entry. It is named by its description, or else
// "unnamed": a file's name must not change a run's id.
func (c *Catalog) InFile(ctx context.Context, file string, adjust func(*project.Plugin) error) (*Resolved, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	entry := NewEntry(record.PluginSource{Path: path})
	if strings.EqualFold(filepath.Ext(path), ".json") {
		entry.Source = record.PluginSource{Manifest: path}
	}
	if err := adjust(&entry); err != nil {
		return nil, err
	}
	resolved, err := c.Describe(ctx, "", entry, record.LockedPlugin{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return resolved, nil
}
