package station

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/record"
)

// MemberInFile returns the plugin in a module or an Extism manifest, after
// adjust has changed its entry. It is named by its description, or else
// "unnamed": a file's name must not change a run's id.
func (s *Station) MemberInFile(ctx context.Context, file string, adjust func(*project.Plugin) error) (*roster.Member, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	entry := roster.NewEntry(record.PluginSource{Path: path})
	if strings.EqualFold(filepath.Ext(path), ".json") {
		entry.Source = record.PluginSource{Manifest: path}
	}
	if err := adjust(&entry); err != nil {
		return nil, err
	}
	member, err := s.Roster.Describe(ctx, "", entry, record.LockedPlugin{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return member, nil
}

// ModelGrants returns what the llm plugin needs to use the model at a URL.
func ModelGrants(url string) (abi.Grants, error) {
	grant, err := effects.GrantFor(url)
	if err != nil {
		return abi.Grants{}, fmt.Errorf("the model's URL: %w", err)
	}
	key := abi.SecretGrant{Name: "model_key", Host: net.JoinHostPort(grant.Host, strconv.Itoa(grant.Ports[0]))}
	return abi.Grants{HTTP: []abi.HTTPGrant{grant}, Secrets: []abi.SecretGrant{key}, Wait: true}, nil
}
