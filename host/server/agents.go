package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/mcp"
)

// agentRunner makes the runs of every caller's conversations on one preset and corpus.
type agentRunner struct {
	*host.Runner
	// reaching are the plugins that an asker must be given.
	reaching []string
}

// converse hands a request to its caller's own MCP server.
func (s *Server) converse(x *exchange) error {
	if err := checkOrigin(x.request); err != nil {
		return err
	}
	key, runner, err := s.deskOf(x)
	if err != nil {
		return err
	}
	body, err := x.body()
	if err != nil {
		return err
	}
	request := x.request.WithContext(x.request.Context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	// Against DNS rebinding, the transport refuses a public name on a loopback
	// address, which is also what a proxy sends. A rebound page has no token.
	request.Host = "localhost"
	create := func() (*mcp.Server, error) {
		agents, err := s.newAgents(s.life, runner)
		if err != nil {
			// If the corpus is the cause, that is what the caller is told.
			return nil, cmp.Or(pin(s.life, runner), err)
		}
		return agents, nil
	}
	err = s.desks.use(key, x.who, create, func(agents *mcp.Server) { agents.ServeHTTP(x, request) })
	return cmp.Or(err, x.reclaim())
}

// checkOrigin refuses a request that a page of another site made, as MCP requires.
func checkOrigin(r *http.Request) error {
	for _, origin := range r.Header.Values("Origin") {
		if page, err := url.Parse(origin); err != nil || !strings.EqualFold(page.Host, r.Host) {
			return refuse(http.StatusForbidden, "foreign_origin", "a page of another origin may not use MCP")
		}
	}
	return nil
}

// deskOf checks the corpus and the preset that the URL chooses. It does so for each
// request, so a session lasts no longer than its caller's rights.
func (s *Server) deskOf(x *exchange) (key deskKey, _ *host.Runner, err error) {
	query := x.request.URL.Query()
	key = deskKey{caller: x.who.Name, preset: cmp.Or(query.Get("preset"), host.AgentPreset)}
	if key.corpus, err = s.catalog.agentCorpus(x.who, query.Get("corpus")); err != nil {
		return key, nil, err
	}
	errPreset := refuse(http.StatusForbidden, "forbidden", "there is no such preset, or it has a plugin that you were not given").
		advise("ask the operator for that plugin, or for a preset to name in /mcp?preset=NAME")
	if _, exists := s.catalog.reaching[key.preset]; !exists && key.preset != host.AgentPreset {
		return key, nil, errPreset
	}
	runner, err := s.catalog.agentRunner(x.life, key.preset, key.corpus)
	if err != nil {
		return key, nil, err
	}
	if !hasPlugins(x.who, runner.reaching) {
		return key, nil, errPreset
	}
	return key, runner.Runner, nil
}

// agentCorpus is [catalog.corpus] for an agent, which may do with tools alone. But
// without a corpus the host would take the project's default, whoever is asking.
func (c *catalog) agentCorpus(who access.Identity, chosen string) (string, error) {
	if chosen == "" && who.Is(access.Admin) {
		return c.defaults.Corpus, nil
	}
	corpus, err := c.corpus(who, chosen)
	if refusal, ok := errors.AsType[problem](err); ok {
		return "", refusal.advise("name one of %q in /mcp?corpus=NAME", c.corporaOf(who))
	}
	return corpus, err
}

func (c *catalog) agentRunner(ctx context.Context, preset, corpus string) (agentRunner, error) {
	return c.agentRunners.Get(ctx, [2]string{preset, corpus}, func() (made agentRunner, err error) {
		options := c.defaults
		options.Preset, options.Corpus = preset, corpus
		if made.Runner, err = mcp.NewRunner(ctx, c.host, options); err != nil {
			return made, err
		}
		made.reaching, err = made.Reaching(ctx)
		return made, err
	})
}

func hasPlugins(who access.Identity, plugins []string) bool {
	return !slices.ContainsFunc(plugins, func(plugin string) bool { return !who.HasPlugin(plugin) })
}

func (s *Server) newAgents(ctx context.Context, runner *host.Runner) (*mcp.Server, error) {
	return mcp.New(ctx, s.host, mcp.Options{Runner: runner, Ended: s.conversationEnded, Conceal: s.conversationFailed})
}

// checkAgents keeps a server from starting whose tools cannot be offered over MCP.
func (s *Server) checkAgents(ctx context.Context) error {
	runner, err := s.catalog.agentRunner(ctx, host.AgentPreset, s.catalog.defaults.Corpus)
	if err != nil {
		return err
	}
	agents, err := s.newAgents(ctx, runner.Runner)
	if err != nil {
		return err
	}
	return agents.Close()
}

func (s *Server) conversationFailed(err error) error {
	s.options.Log.Error("conversation failed", "error", err)
	return errors.New("the server cannot keep this run; its log has the cause")
}

func (s *Server) conversationEnded(result *host.Result, err error) {
	if err == nil {
		s.options.Log.Info("conversation sealed", "run_id", result.RunID, "outcome", result.Outcome)
		s.sealed(result)
	}
}
