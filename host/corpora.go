package host

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/store"
)

// Document is one that a caller supplies instead of a file.
type Document struct {
	ID       string   `json:"doc_id"`
	Text     string   `json:"text"`
	Title    string   `json:"title,omitzero"`
	Source   string   `json:"source,omitzero"`
	Metadata abi.JSON `json:"metadata,omitzero"`
}

// maxPinned bounds the corpora that a runner remembers.
const maxPinned = 1024

// corpora pins each corpus of a runner once.
type corpora struct {
	host    *Host
	preset  *preset
	options RunOptions
	names   Names
	pinned  *memo.Memo[string, pinnedCorpus]
	watch   watch
}

func newCorpora(h *Host, p *preset, options RunOptions) *corpora {
	return &corpora{host: h, preset: p, options: options, names: h.Names(), pinned: memo.New[string, pinnedCorpus](maxPinned)}
}

// corpusSource is files, or else the runner's own documents.
type corpusSource struct {
	corpus.Source
	supplied bool
	// name is for people, and shows nothing of where the files are.
	name string
	// declared is the project's name for the corpus, if it was chosen by that.
	declared string
}

func (s corpusSource) given() bool { return s.supplied || s.Path != "" }

type pinnedCorpus struct {
	*corpus.Snapshot
	// extractors is empty unless a file needed one.
	extractors plugin.Set
}

// choose returns the caller's corpus, or else the spec's, or else the project's
// default or only one.
func (c *corpora) choose(specPath string) (corpusSource, error) {
	if c.options.Documents != nil {
		return corpusSource{supplied: true}, nil
	}
	path, named := c.options.Corpus, c.host.project.Corpora
	switch {
	case path != "":
	case specPath != "":
		path, named = specPath, nil
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.options.SpecDir, path)
		}
	case c.names.DefaultCorpus != "":
		path = c.names.DefaultCorpus
	case len(c.names.Corpora) > 1:
		return corpusSource{}, hint.Wrap(fmt.Errorf("the project has the corpora %q", c.names.Corpora), `pick one with RunOptions.Corpus, or name one "default"`)
	default:
		return corpusSource{}, nil
	}
	source := corpus.Source{
		Path: path, Include: c.options.Include, Exclude: c.options.Exclude, Encoding: c.options.Encoding,
		Skip: []string{c.host.options.ArtifactsDir, c.host.options.CacheDir},
	}
	declared := ""
	if entry, ok := named[path]; ok {
		declared = path
		source.Path, source.Exclude = entry.Path, slices.Concat(entry.Exclude, source.Exclude)
		source.Encoding = cmp.Or(source.Encoding, entry.Encoding)
		if len(source.Include) == 0 {
			source.Include = entry.Include
		}
	} else {
		source.Exclude = slices.Concat(c.excludedFrom(path), source.Exclude)
	}
	return corpusSource{Source: source, name: filepath.Base(path), declared: declared}, nil
}

func (c *corpora) pin(ctx context.Context, source corpusSource) (pinnedCorpus, error) {
	// Two sources share a snapshot only if they agree in every setting.
	absolute := source.Source
	var err error
	if absolute.Path, err = filepath.Abs(source.Path); err != nil {
		return pinnedCorpus{}, err
	}
	key := fmt.Sprintf("%#v", absolute)
	if c.options.Refresh > 0 && !source.supplied {
		c.watch.check(key, source.Source, c.options.Refresh, c.pinned.Clear)
	}
	return c.pinned.Get(ctx, key, func() (pinnedCorpus, error) { return c.read(c.caching(ctx), source) })
}

// caching returns the context in which the corpus is read and indexed.
func (c *corpora) caching(ctx context.Context) context.Context {
	if c.options.Transient {
		return plugin.WithTransient(ctx)
	}
	return ctx
}

func (c *corpora) read(ctx context.Context, source corpusSource) (pinned pinnedCorpus, err error) {
	extractors := extracting{host: c.host, preset: c.preset}
	options := corpus.Options{
		Blobs: c.host.runtime.Store.Blobs(), CacheDir: filepath.Join(c.host.options.CacheDir, "corpora"), Extractors: extractors.choose,
		Progress: func(done, total int64) { c.host.progress("Reading the documents", done, total) },
	}
	if source.supplied {
		documents := make([]corpus.Document, len(c.options.Documents))
		for i, d := range c.options.Documents {
			documents[i] = corpus.Document{ID: d.ID, Text: d.Text, Title: d.Title, Source: d.Source, Metadata: d.Metadata}
		}
		pinned.Snapshot, err = corpus.PinDocuments(ctx, documents, options)
	} else {
		pinned.Snapshot, err = corpus.Pin(ctx, source.Source, options)
	}
	if err := cmp.Or(err, extractors.storing.Wait()); err != nil {
		return pinned, err
	}
	if !source.supplied && source.declared == "" {
		// Without the note, a recheck only has to be told the path.
		_ = c.host.runtime.Store.NoteSource(source.name, pinned.Digest(), store.Source{Path: source.Path, Encoding: source.Encoding})
	}
	pinned.extractors, err = extractors.used(ctx, pinned.Snapshot)
	return pinned, err
}
