package plugin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/relay"
	"github.com/spanseal/spanseal/host/record"
)

// servers holds the outside MCP servers of a catalog, so that all runs share them.
type servers struct {
	mu    sync.Mutex
	byPin map[string]*relay.Server
}

func (s *servers) get(p *project.Project, name string, pin record.LockedServer) (*relay.Server, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := name + " " + string(pin.Digest())
	if s.byPin[key] == nil {
		server, err := relay.New(pin, p.Dir, p.Servers[name].Timeout)
		if err != nil {
			return nil, err
		}
		s.byPin[key] = server
	}
	return s.byPin[key], nil
}

func (s *servers) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var closing sync.WaitGroup
	for _, server := range s.byPin {
		closing.Go(server.Close)
	}
	closing.Wait()
}

// Approving is [Catalog.Unpinned] for an operator who is making a new lock. It
// alone starts a server that is not yet approved.
func (c *Catalog) Approving() *Catalog {
	other := c.Unpinned()
	other.approving = true
	return other
}

// unapprovedError is [ErrPin] for a server.
type unapprovedError string

func (e unapprovedError) Error() string { return string(e) }
func (unapprovedError) Unwrap() error   { return ErrPin }

// admit refuses a server unless it is in the lock, and this user has approved it.
func (c *Catalog) admit(name string, settings, pinned record.Server) error {
	const ifTrusted = "if you trust it to run outside the sandbox, approve it with `spanseal lock`"
	switch {
	case c.approving:
		return nil
	case !settings.Equal(pinned):
		return hint.Wrap(unapprovedError(fmt.Sprintf("the MCP server %q, with these settings, is not in %s", name, project.LockName)), ifTrusted)
	case !isApproved(c.project.Dir, settings):
		what := cmp.Or(settings.URL, strings.Join(settings.Command, " "))
		return hint.Wrap(unapprovedError(fmt.Sprintf("you have not approved the MCP server %q in this folder: %q", name, what)),
			ifTrusted+"; on a server or in CI, set %s=%s", trustVariable, c.project.Dir)
	}
	return nil
}

// serverPin returns a server with its tools: those of the lock, or in an unpinned
// catalog those that it lists now.
func (c *Catalog) serverPin(ctx context.Context, name string) (record.LockedServer, error) {
	lock, err := c.Lock()
	if err != nil {
		return record.LockedServer{}, err
	}
	settings, pin := c.project.Servers[name].Server, lock.Servers[name]
	if err := c.admit(name, settings, pin.Server); err != nil {
		return pin, err
	}
	if !c.unpinned {
		return pin, nil
	}
	tools, err := relay.List(ctx, settings, c.project.Dir)
	if err != nil {
		return pin, fmt.Errorf("MCP server %q: %w", name, err)
	}
	return record.LockedServer{Server: settings, Tools: tools}, nil
}

// server returns an outside MCP server as a plugin. Its tools give text, so that
// what they read can be quoted as it stands.
func (c *Catalog) server(ctx context.Context, name string) (*Resolved, error) {
	pin, err := c.serverPin(ctx, name)
	if err != nil {
		return nil, err
	}
	const leaveOut = "name the tools that you need under mcp.only"
	server, err := c.servers.get(c.project, name, pin)
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("plugin %q: %w", name, err), leaveOut)
	}
	description, handlers := abi.Description{Name: name, Version: "1"}, map[string]Handler{}
	for _, tool := range slices.Sorted(maps.Keys(pin.Tools)) {
		description.Functions = append(description.Functions, abi.Function{
			Name: tool, Kind: abi.KindTool, Summary: pin.Tools[tool].Description, Input: pin.Tools[tool].Input, OutputFormat: abi.FormatText,
		})
		handlers[tool] = func(ctx context.Context, input []byte) ([]byte, error) { return server.Call(ctx, tool, input) }
	}
	settings, err := record.Marshal(pin.Server)
	if err != nil {
		return nil, err
	}
	resolved, err := Outside(record.PluginMCP, description, map[string]string{"mcp": string(settings)}, handlers)
	if err != nil {
		return nil, hint.Wrap(err, leaveOut)
	}
	resolved.Server = &pin
	return resolved, nil
}

// serverExposure says what an operator approves with a server.
func (r *Resolved) serverExposure() string {
	if r.Server.URL != "" {
		return fmt.Sprintf("%s runs outside the sandbox, and is sent the input of its calls at %s", r.Name, r.Server.URL)
	}
	return fmt.Sprintf("%s runs outside the sandbox, with all your rights: %s", r.Name, strings.Join(r.Server.Command, " "))
}
