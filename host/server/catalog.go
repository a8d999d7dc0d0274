package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/record"
)

// catalog is what callers may choose from, with a runner for each choice. What a
// caller was not given is refused in the same words as what does not exist.
type catalog struct {
	host     *host.Host
	defaults host.RunOptions
	// corpora and presets are the only names that reach the host, which would
	// take any other corpus for a path.
	corpora, presets []string
	// reaching has, for each preset, the plugins that an asker must be given.
	reaching map[string][]string
	// runners and agentRunners are kept by preset and corpus.
	runners      *memo.Memo[[2]string, *host.Runner]
	agentRunners *memo.Memo[[2]string, agentRunner]
}

// choice is the part of a request that says how its run is made.
type choice struct {
	Preset    string          `json:"preset"`
	Seed      *uint64         `json:"seed"`
	Corpus    string          `json:"corpus"`
	Documents []host.Document `json:"documents"`
}

var errCorpusUnreadable = refuse(http.StatusServiceUnavailable, "corpus_unreadable", "the corpus cannot be read").advise(seeTheLog)

func newCatalog(ctx context.Context, h *host.Host, defaults host.RunOptions) (*catalog, error) {
	names := h.Names()
	c := &catalog{host: h, defaults: defaults, corpora: names.Corpora, reaching: map[string][]string{}}
	c.defaults.Preset = cmp.Or(defaults.Preset, host.DefaultPreset)
	c.defaults.Corpus = cmp.Or(defaults.Corpus, names.DefaultCorpus)
	if !slices.Contains(names.Presets, c.defaults.Preset) {
		// A built-in one that the project does not list is served if it is asked for.
		names.Presets = append(names.Presets, c.defaults.Preset)
	}
	for _, name := range names.Presets {
		if err := c.addPreset(ctx, name); err != nil {
			return nil, err
		}
	}
	choices := (len(names.Presets) + 1) * (len(c.corpora) + 1)
	c.runners, c.agentRunners = memo.New[[2]string, *host.Runner](choices), memo.New[[2]string, agentRunner](choices)
	if !slices.Contains(c.presets, c.defaults.Preset) {
		return nil, fmt.Errorf("there is no preset %q that needs no agent; there are %q", c.defaults.Preset, c.presets)
	}
	runner, err := c.shared(ctx, c.defaults)
	if err == nil {
		err = runner.Pin(ctx)
	}
	return c, err
}

// addPreset checks a preset, and notes what it is for and who may use it.
func (c *catalog) addPreset(ctx context.Context, preset string) error {
	options := c.defaults
	options.Preset, options.Documents = preset, []host.Document{}
	runner, err := c.host.Runner(ctx, options)
	if err != nil {
		return err
	}
	spec, err := record.NewSpec("Does the preset hold together?", nil)
	if err != nil {
		return err
	}
	plan, err := runner.Plan(ctx, spec)
	if err != nil {
		return err
	}
	// One that is left to an agent serves only for MCP.
	if !slices.ContainsFunc(plan.Nodes, func(node record.Node) bool { return slices.Contains(node.Functions, host.AgentReasoner) }) {
		c.presets = append(c.presets, preset)
	}
	c.reaching[preset], err = runner.Reaching(ctx)
	return err
}

func (c *catalog) shared(ctx context.Context, options host.RunOptions) (*host.Runner, error) {
	return c.runners.Get(ctx, [2]string{options.Preset, options.Corpus}, func() (*host.Runner, error) { return c.host.Runner(ctx, options) })
}

// runner returns the runner that a request chose, with its corpus read, if the
// caller may use it.
func (c *catalog) runner(x *exchange, chosen choice) (runner *host.Runner, err error) {
	options := c.defaults
	if chosen.Seed != nil {
		options.Seed = *chosen.Seed
	}
	if options.Preset, err = c.preset(x.who, chosen.Preset); err != nil {
		return nil, err
	}
	switch {
	case chosen.Corpus != "" && chosen.Documents != nil:
		return nil, refuse(http.StatusUnprocessableEntity, "invalid_request", `a request has "corpus" or "documents", not both`)
	case chosen.Documents != nil:
		options.Documents, options.Transient = chosen.Documents, true
		return c.supplied(x.life, options)
	}
	if options.Corpus, err = c.corpus(x.who, chosen.Corpus); err != nil {
		return nil, err
	}
	if runner, err = c.shared(x.life, options); err != nil {
		return nil, err
	}
	return runner.WithSeed(options.Seed), pin(x.life, runner)
}

// pin reads one of the server's own corpora.
func pin(ctx context.Context, runner *host.Runner) error {
	if err := runner.Pin(ctx); err != nil {
		return fmt.Errorf("%w: %w", errCorpusUnreadable, err)
	}
	return nil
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

// hasPreset reports whether a caller was given each plugin of a preset that
// reaches beyond its input.
func (c *catalog) hasPreset(who access.Identity, preset string) bool {
	return hasPlugins(who, c.reaching[preset])
}

func (c *catalog) presetsOf(who access.Identity) []string {
	return slices.DeleteFunc(slices.Clone(c.presets), func(preset string) bool { return !c.hasPreset(who, preset) })
}

// preset returns the one that a caller chose, or else the default.
func (c *catalog) preset(who access.Identity, chosen string) (string, error) {
	preset, theirs := cmp.Or(chosen, c.defaults.Preset), c.presetsOf(who)
	switch {
	case slices.Contains(theirs, preset):
		return preset, nil
	case preset == c.defaults.Preset:
		return "", refuse(http.StatusForbidden, "forbidden", "the preset %q has a plugin that you were not given", preset).
			advise(`ask the operator for it, or set "preset" to one of %q`, theirs)
	default:
		return "", refuse(http.StatusUnprocessableEntity, "no_such_preset", "there is no such preset").advise("the presets are %q", theirs)
	}
}

func (c *catalog) corporaOf(who access.Identity) []string {
	return slices.DeleteFunc(slices.Clone(c.corpora), func(corpus string) bool { return !who.HasCorpus(corpus) })
}

// defaultCorpus returns the server's if the caller may use it, or else their only
// one. It may be a path.
func (c *catalog) defaultCorpus(who access.Identity) string {
	corpus := c.defaults.Corpus
	// A path goes by its last name, unless that is a corpus of the project.
	name := filepath.Base(corpus)
	ambiguous := name != corpus && slices.Contains(c.corpora, name)
	if who.Is(access.Admin) || (corpus != "" && who.HasCorpus(name) && !ambiguous) {
		return corpus
	}
	if theirs := c.corporaOf(who); len(theirs) == 1 {
		return theirs[0]
	}
	return ""
}

// corpus returns the one that a caller chose, or else their default. That is
// empty only on a server that has no corpus at all.
func (c *catalog) corpus(who access.Identity, chosen string) (string, error) {
	usual := c.defaultCorpus(who)
	switch {
	case slices.Contains(c.corporaOf(who), chosen):
		return chosen, nil
	case chosen != "" && (usual == "" || chosen != filepath.Base(usual)):
		return "", c.aboutCorpora(who, "no_such_corpus", "there is no corpus of that name")
	case usual == "" && (len(c.corpora) > 0 || c.defaults.Corpus != ""):
		return "", c.aboutCorpora(who, "no_corpus", "you have no default corpus")
	default:
		return usual, nil
	}
}

func (c *catalog) aboutCorpora(who access.Identity, code, detail string) problem {
	refusal := refuse(http.StatusUnprocessableEntity, code, "%s", detail)
	if theirs := c.corporaOf(who); len(theirs) > 0 {
		return refusal.advise(`set "corpus" to one of %q, or send "documents"`, theirs)
	}
	return refusal.advise(`the operator has named no corpora for you; leave "corpus" out for the default one, if you have one, or send "documents"`)
}

// about lists only what the caller may ask with.
func (s *Server) about(x *exchange) error {
	c := s.catalog
	corpus := c.defaultCorpus(x.who)
	about := map[string]any{
		"version": host.Version(), "corpora": c.corporaOf(x.who), "has_default_corpus": corpus != "",
		"presets": c.presetsOf(x.who), "default_preset": c.defaults.Preset,
		"export_corpus": s.options.ExportCorpus, "max_body_bytes": s.options.Limits.Body,
	}
	// A default that is not a name is a path.
	if slices.Contains(c.corpora, corpus) {
		about["default_corpus"] = corpus
	}
	return x.reply(about)
}
