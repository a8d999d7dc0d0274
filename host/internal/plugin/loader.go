package plugin

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/internal/sandbox/effects"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// maxLoaded bounds the plugins that a loader remembers, and its idle pools.
	maxLoaded = 64
	maxConfig = 4 << 20
	// maxParticipant bounds all the blobs of one participant together.
	maxParticipant = 1 << 30
)

// Loader makes participants callable. It is safe for concurrent use.
type Loader struct {
	plugins *lru.Cache[string, *Plugin]
	pools   *pools
	derived *derivedCache
}

// NewLoader returns a loader that keeps the results of [Plugin.Derive] in
// cacheDir, a folder of its own, or nowhere if that is empty.
func NewLoader(engine *sandbox.Engine, cacheDir string) *Loader {
	plugins, _ := lru.New[string, *Plugin](maxLoaded) // the size is positive
	return &Loader{plugins, newPools(engine), newDerivedCache(cacheDir)}
}

// Close releases the loader's pools, each as soon as its calls have ended. The
// engine stays open.
func (l *Loader) Close() {
	l.pools.close()
	l.derived.close()
}

// Load reads a participant, which may come from an untrusted run, and checks
// every blob that it reads against its digest. It compiles nothing: that happens
// on the first call, or after [Plugin.Warm].
func (l *Loader) Load(ctx context.Context, participant record.Plugin, source blob.Source) (*Plugin, error) {
	return l.load(ctx, participant, &checkedReader{source: source, room: maxParticipant})
}

// LoadDescribed is [Loader.Load] for what [Describe] has returned. That took
// the digests from these very bytes, so they are neither copied nor hashed again.
func (l *Loader) LoadDescribed(ctx context.Context, participant record.Plugin, blobs record.Blobs) (*Plugin, error) {
	return l.load(ctx, participant, &checkedReader{source: blob.FromMap(blobs), room: maxParticipant, hashed: blobs})
}

func (l *Loader) load(ctx context.Context, participant record.Plugin, blobs *checkedReader) (*Plugin, error) {
	key, err := json.Marshal(participant)
	if err != nil {
		return nil, err
	}
	if p, ok := l.plugins.Get(string(key)); ok {
		return p, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p := &Plugin{Record: participant, loader: l}
	if err := p.read(blobs); err != nil {
		return nil, fmt.Errorf("plugin %.64s: %w", participant.Name, err)
	}
	if first, raced, _ := l.plugins.PeekOrAdd(string(key), p); raced {
		return first, nil
	}
	return p, nil
}

func (p *Plugin) read(blobs *checkedReader) (err error) {
	if p.Record.Kind != record.PluginModule {
		return fmt.Errorf("it is of kind %.20q, and only a module can be loaded", p.Record.Kind)
	}
	if err := effects.CheckGrants(p.Record.Grants); err != nil {
		return err
	}
	code := sandbox.Program{Limits: p.Record.Limits, Clock: p.Record.Grants.Clock, Wait: p.Record.Grants.Wait}
	if code.Module, err = blobs.code(p.Record.Module); err != nil {
		return err
	}
	for _, link := range p.Record.Links {
		linked, err := blobs.code(link.Module)
		if err != nil {
			return err
		}
		code.Links = append(code.Links, sandbox.Link{Name: link.Name, Code: linked})
	}
	if p.Contract, err = readContract(blobs, p.Record, code.Module.Bytes); err != nil {
		return err
	}
	config, err := blobs.read("config", p.Record.Config, maxConfig)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(config, &code.Config); err != nil {
		return fmt.Errorf("config: %w", err)
	}
	if err := p.Contract.CheckConfig(code.Config); err != nil {
		return err
	}
	for _, folder := range p.Record.Grants.Folders {
		snapshot, err := blobs.read("snapshot", record.Digest(folder.Snapshot), maxSnapshot)
		if err != nil {
			return err
		}
		files, err := openSnapshot(snapshot)
		if err != nil {
			return fmt.Errorf("the snapshot at %.80q: %w", folder.Mount, err)
		}
		code.Mounts = append(code.Mounts, sandbox.Mount{Path: folder.Mount, FS: files})
	}
	if p.live, err = newProgram(p.Record, code); err != nil {
		return err
	}
	code.Clock, code.Wait = false, false
	p.pure, err = newProgram(p.Record, code)
	return err
}

func readContract(blobs *checkedReader, participant record.Plugin, module []byte) (terms *contract.Contract, err error) {
	var recorded []byte
	if participant.Description != "" {
		if recorded, err = blobs.read("description", participant.Description, contract.MaxDescription); err != nil {
			return nil, err
		}
	}
	description, err := descriptionOf(module, recorded)
	if err != nil {
		return nil, err
	}
	if description != nil && recorded == nil {
		return nil, errors.New("the module carries a description that the record leaves out")
	}
	if terms, err = parseContract(description); err != nil {
		return nil, err
	}
	if terms.Description.Version != participant.Version {
		return nil, fmt.Errorf("it is recorded as version %.64q, but described as %q", participant.Version, terms.Description.Version)
	}
	return terms, nil
}
