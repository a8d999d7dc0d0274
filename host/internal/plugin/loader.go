package plugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

const (
	// maxLoaded bounds the plugins that a loader remembers, and those that it
	// keeps compiled.
	maxLoaded = 64
	// maxReadBytes bounds the blobs of the former, and maxCompiledBytes the code
	// and snapshots of the latter.
	maxReadBytes, maxCompiledBytes = 1 << 30, 2 << 30

	maxConfig = 4 << 20
	// maxPluginBytes bounds all the blobs of one plugin together.
	maxPluginBytes = 1 << 30
)

var errClosed = errors.New("the host is closed")

// Loader makes recorded plugins callable. It is safe for concurrent use.
type Loader struct {
	engine *sandbox.Engine
	// lifetime ends with Close. It bounds compiling, which no single caller may
	// cancel for the others.
	lifetime context.Context
	cancel   context.CancelCauseFunc

	plugins      *memo.Memo[string, *Plugin]
	compiled     *memo.Memo[string, *compiled]
	compilations atomic.Uint64
	derived      *derivedCache
	transient    transientCache
	// mappings counts the times that a plugin's files were mapped.
	mappings atomic.Uint64
}

// NewLoader returns a loader that keeps the results of [Plugin.Derive] in
// cacheDir, a folder of its own, or nowhere if that is empty.
func NewLoader(engine *sandbox.Engine, cacheDir string) *Loader {
	l := &Loader{
		engine:   engine,
		plugins:  memo.New[string, *Plugin](maxLoaded).Within(maxReadBytes, func(p *Plugin) uint64 { return p.bytesRead }),
		compiled: memo.NewReleasing[string](maxLoaded, (*compiled).evict).Within(maxCompiledBytes, (*compiled).Size),
		derived:  newDerivedCache(cacheDir),
	}
	l.lifetime, l.cancel = context.WithCancelCause(context.Background())
	return l
}

// Close frees the loader's plugins, each as soon as its calls have ended. The
// engine stays open.
func (l *Loader) Close() {
	l.cancel(errClosed)
	l.compiled.Clear()
	l.derived.close()
}

// Load reads a plugin, which may come from an untrusted run, and checks every
// blob that it reads against its digest. It compiles nothing: that happens on
// the first call, or after [Plugin.Warm].
func (l *Loader) Load(ctx context.Context, recorded record.Plugin, source blob.Source) (*Plugin, error) {
	return l.load(ctx, recorded, &checkedReader{source: source, room: maxPluginBytes})
}

// LoadDescribed is [Loader.Load] for what [Describe] has returned. Describe took
// the digests from these very bytes, so they are not copied or hashed again.
func (l *Loader) LoadDescribed(ctx context.Context, recorded record.Plugin, blobs record.Blobs) (*Plugin, error) {
	return l.load(ctx, recorded, &checkedReader{source: blob.FromMap(blobs), room: maxPluginBytes, hashed: blobs})
}

func (l *Loader) load(ctx context.Context, recorded record.Plugin, blobs *checkedReader) (*Plugin, error) {
	key, err := json.Marshal(recorded, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	// Reading is brief, and a run that is being stopped still needs its plugins.
	lasting := context.WithoutCancel(ctx)
	read := func() (*Plugin, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p := &Plugin{Record: recorded, loader: l, key: string(key)}
		if err := p.read(blobs); err != nil {
			return nil, fmt.Errorf("plugin %.64s: %w", recorded.Name, err)
		}
		p.bytesRead = uint64(maxPluginBytes - blobs.room)
		return p, nil
	}
	p, err := l.plugins.Get(lasting, string(key), read)
	if err == nil && p.files.check() != nil { // the source may have a good copy by now
		l.plugins.Forget(string(key))
		return l.plugins.Get(lasting, string(key), read)
	}
	return p, err
}

// read turns the record and its blobs into what the sandbox loads.
func (p *Plugin) read(blobs *checkedReader) (err error) {
	if p.Record.Kind != record.PluginModule {
		return fmt.Errorf("it is of kind %.20q, and only a module can be loaded", p.Record.Kind)
	}
	if err := effects.CheckGrants(p.Record.Grants); err != nil {
		return err
	}
	p.config = sandbox.Config{Limits: p.Record.Limits, ExactLimits: true, Grants: p.Record.Grants, Command: p.Record.Command}
	if p.module, err = blobs.module(p.Record.Module); err != nil {
		return err
	}
	for _, read := range []func(*checkedReader) error{p.readLinks, p.readDescription, p.readProfile, p.readConfig, p.readFolders, p.readFiles} {
		if err := read(blobs); err != nil {
			return err
		}
	}
	p.identity, err = identityOf(p.Record, p.Profile)
	return err
}

func (p *Plugin) readLinks(blobs *checkedReader) error {
	for _, link := range p.Record.Links {
		module, err := blobs.module(link.Module)
		if err != nil {
			return err
		}
		wasm := module.Interface
		if module.Unpack != nil {
			wasm = module.Unpack()
		}
		p.config.Links = append(p.config.Links, sandbox.Link{Name: link.Name, Wasm: wasm})
	}
	return nil
}

func (p *Plugin) readDescription(blobs *checkedReader) (err error) {
	if p.Record.Description != "" {
		p.config.Description, err = blobs.read("description", p.Record.Description, contract.MaxDescription)
		if err != nil {
			return err
		}
	}
	description, err := vm.DescriptionOf(p.module.Interface, p.config.Description)
	if err != nil {
		return err
	}
	if description != nil && p.config.Description == nil {
		return errors.New("the module carries a description that the record leaves out")
	}
	if p.Contract, err = contract.Of(description, p.Record.Command); err != nil {
		return err
	}
	if version := p.Contract.Description.Version; version != p.Record.Version {
		return fmt.Errorf("it is recorded as version %.64q, but described as %q", p.Record.Version, version)
	}
	return nil
}

func (p *Plugin) readConfig(blobs *checkedReader) error {
	text, err := blobs.read("config", p.Record.Config, maxConfig)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &p.config.Values); err != nil {
		return fmt.Errorf("config: %w", err)
	}
	return p.Contract.CheckConfig(p.config.Values)
}

func (p *Plugin) readFolders(blobs *checkedReader) error {
	p.config.Grants.Folders = nil
	p.config.Folders = map[string]fs.FS{}
	for _, folder := range p.Record.Grants.Folders {
		snapshot, err := blobs.read("snapshot", record.Digest(folder.Snapshot), maxSnapshot)
		if err != nil {
			return err
		}
		if p.config.Folders[folder.Mount], err = openSnapshot(snapshot); err != nil {
			return fmt.Errorf("the snapshot at %.80q: %w", folder.Mount, err)
		}
	}
	return nil
}
