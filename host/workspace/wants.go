package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/fetch"
)

// wantsOf joins what a description and an Extism manifest ask for.
func wantsOf(terms *contract.Contract, manifest fetch.Request) abi.Grants {
	wants := terms.Description.Wants
	for _, host := range manifest.Hosts {
		if !slices.ContainsFunc(wants.HTTP, func(want abi.HTTPGrant) bool { return want.Host == host }) {
			wants.HTTP = append(slices.Clip(wants.HTTP), abi.HTTPGrant{Host: host})
		}
	}
	for _, mount := range slices.Sorted(maps.Values(manifest.Paths)) {
		if folder := (abi.FolderGrant{Mount: mount}); !slices.Contains(wants.Folders, folder) {
			wants.Folders = append(slices.Clip(wants.Folders), folder)
		}
	}
	return wants
}

// Where the operator must choose. No host can have this name, so the project
// file is refused until they have.
const (
	someHost   = "<host>"
	someFolder = "<folder>"
)

// grantLines writes a request as the project file would grant it, indented to
// go under a plugin's entry. The YAML library quotes whatever the plugin wrote.
func grantLines(wants abi.Grants) (lines []string, err error) {
	if len(effects.Names(wants)) == 0 {
		return nil, nil
	}
	type (
		reach struct {
			Host      string   `yaml:"host"`
			Ports     []int    `yaml:"ports,omitempty,flow"`
			Methods   []string `yaml:"methods,omitempty,flow"`
			Addresses []string `yaml:"addresses,omitempty,flow"`
		}
		secret struct{ Name, Host string }
		folder struct{ Path, Mount string }
	)
	var entry struct {
		Grants struct {
			HTTP    []reach  `yaml:"http,omitempty"`
			Secrets []secret `yaml:"secrets,omitempty"`
			Folders []folder `yaml:"folders,omitempty"`
			// The other grants leave the operator no choice, so they are copied.
			Others map[string]any `yaml:",inline"`
		} `yaml:"grants"`
	}
	chosen := func(host string) string {
		if host == effects.AnyHost {
			return someHost
		}
		return cmp.Or(host, someHost)
	}
	grants := &entry.Grants
	for _, want := range wants.HTTP {
		want.Host = chosen(want.Host)
		grants.HTTP = append(grants.HTTP, reach(want))
	}
	for _, want := range wants.Secrets {
		grants.Secrets = append(grants.Secrets, secret{want.Name, chosen(want.Host)})
	}
	for _, want := range wants.Folders {
		grants.Folders = append(grants.Folders, folder{someFolder, want.Mount})
	}
	wants.HTTP, wants.Secrets, wants.Folders = nil, nil, nil
	others, err := json.Marshal(wants)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(others, &grants.Others); err != nil {
		return nil, err
	}
	text, err := yaml.Dump(entry, yaml.WithIndent(2), yaml.WithLineWidth(-1))
	for line := range strings.Lines(string(text)) {
		lines = append(lines, "    "+strings.TrimSuffix(line, "\n"))
	}
	return lines, err
}
