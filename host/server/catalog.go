package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/record"
)

// catalog is what callers may choose from, with a runner for each choice.
type catalog struct {
	host     *host.Host
	defaults host.RunOptions
	// corpora and presets are the only names that reach the host, which would
	// take any other corpus for a path.
	corpora, presets []string
	runners          *memo.Memo[[2]string, *host.Runner]
}

// choice is the part of a request that says how its run is made.
type choice struct {
	Preset    string          `json:"preset"`
	Seed      *uint64         `json:"seed"`
	Corpus    string          `json:"corpus"`
	Documents []host.Document `json:"documents"`
}

func newCatalog(ctx context.Context, h *host.Host, defaults host.RunOptions) (*catalog, error) {
	names := h.Names()
	c := &catalog{host: h, defaults: defaults, corpora: names.Corpora}
	c.defaults.Preset = cmp.Or(defaults.Preset, host.DefaultPreset)
	c.defaults.Corpus = cmp.Or(defaults.Corpus, names.DefaultCorpus)
	for _, name := range names.Presets {
		agent, err := c.leftToAgent(ctx, name)
		if err != nil {
			return nil, err
		}
		if !agent {
			c.presets = append(c.presets, name)
		}
	}
	c.runners = memo.New[[2]string, *host.Runner]((len(c.presets) + 1) * (len(c.corpora) + 1))
	if !slices.Contains(c.presets, c.defaults.Preset) {
		return nil, fmt.Errorf("there is no preset %q that needs no agent; there are %q", c.defaults.Preset, c.presets)
	}
	runner, err := c.shared(ctx, c.defaults)
	if err == nil {
		err = runner.Pin(ctx)
	}
	return c, err
}

// leftToAgent checks a preset, and reports whether it serves only for MCP.
func (c *catalog) leftToAgent(ctx context.Context, preset string) (bool, error) {
	options := c.defaults
	options.Preset, options.Documents = preset, []host.Document{}
	runner, err := c.host.Runner(ctx, options)
	if err != nil {
		return false, err
	}
	spec, err := record.NewSpec("Does the preset hold together?", nil)
	if err != nil {
		return false, err
	}
	plan, err := runner.Plan(ctx, spec)
	return slices.ContainsFunc(plan.Nodes, func(node record.Node) bool { return slices.Contains(node.Functions, host.AgentReasoner) }), err
}

func (c *catalog) shared(ctx context.Context, options host.RunOptions) (*host.Runner, error) {
	return c.runners.Get(ctx, [2]string{options.Preset, options.Corpus}, func() (*host.Runner, error) { return c.host.Runner(ctx, options) })
}

// runner returns the runner that a request chose, with its corpus read.
func (c *catalog) runner(ctx context.Context, chosen choice) (*host.Runner, error) {
	options := c.defaults
	options.Preset, options.Corpus = cmp.Or(chosen.Preset, options.Preset), cmp.Or(chosen.Corpus, options.Corpus)
	if chosen.Seed != nil {
		options.Seed = *chosen.Seed
	}
	switch {
	case !slices.Contains(c.presets, options.Preset):
		return nil, refuse(http.StatusUnprocessableEntity, "no_such_preset", "there is no such preset").advise("the presets are %q", c.presets)
	case chosen.Corpus != "" && chosen.Documents != nil:
		return nil, refuse(http.StatusUnprocessableEntity, "invalid_request", `a request has "corpus" or "documents", not both`)
	case chosen.Documents != nil:
		options.Documents = chosen.Documents
		return c.supplied(ctx, options)
	case chosen.Corpus != "" && !slices.Contains(c.corpora, chosen.Corpus):
		return nil, c.aboutCorpora("no_such_corpus", "there is no corpus of that name")
	case options.Corpus == "" && len(c.corpora) > 0:
		return nil, c.aboutCorpora("no_corpus", "the server has no default corpus")
	}
	runner, err := c.shared(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := runner.Pin(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", refuse(http.StatusServiceUnavailable, "corpus_unreadable", "the corpus cannot be read").advise(seeTheLog), err)
	}
	return runner.WithSeed(options.Seed), nil
}

func (c *catalog) supplied(ctx context.Context, options host.RunOptions) (*host.Runner, error) {
	runner, err := c.host.Runner(ctx, options)
	if err != nil {
		return nil, err
	}
	if err = runner.Pin(ctx); err != nil && !ofSystem(err) {
		err = invalid("invalid_documents", err)
	}
	return runner, err
}

func (c *catalog) aboutCorpora(code, detail string) problem {
	refusal := refuse(http.StatusUnprocessableEntity, code, "%s", detail)
	if len(c.corpora) == 0 {
		return refusal.advise(`the operator has named no corpora; leave "corpus" out for the default one, if there is one, or send "documents"`)
	}
	return refusal.advise(`set "corpus" to one of %q, or send "documents"`, c.corpora)
}

func (s *Server) about(x *exchange) error {
	c := s.catalog
	about := map[string]any{
		"version": host.Version(), "corpora": c.corpora, "has_default_corpus": c.defaults.Corpus != "",
		"presets": c.presets, "default_preset": c.defaults.Preset,
		"export_corpus": s.options.ExportCorpus, "max_body_bytes": s.options.Limits.Body,
	}
	// A default that is not a name is a path.
	if slices.Contains(c.corpora, c.defaults.Corpus) {
		about["default_corpus"] = c.defaults.Corpus
	}
	return x.reply(about)
}
