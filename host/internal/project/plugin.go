package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

type pluginEntry struct {
	record.PluginSource
	MCP         *serverEntry          `json:"mcp"`
	Description string                `json:"description"`
	Links       map[string]string     `json:"links"`
	Command     *commandEntry         `json:"command"`
	Config      map[string]scalar     `json:"config"`
	Public      []string              `json:"public"`
	Grants      grantsEntry           `json:"grants"`
	Limits      map[string]scalar     `json:"limits"`
	Files       map[string]string     `json:"files"`
	Models      map[string]modelEntry `json:"models"`
}

type commandEntry struct {
	Name string            `json:"name"`
	Args []scalar          `json:"args"`
	Env  map[string]scalar `json:"env"`
}

// WithEnv returns a copy of a command, which may be nil, with more variables.
func WithEnv(command *abi.Command, env map[string]string) *abi.Command {
	changed := *cmp.Or(command, &abi.Command{})
	changed.Env = maps.Collect(maps.All(changed.Env))
	maps.Copy(changed.Env, env)
	return &changed
}

// grantsEntry is the grants, of which secrets and folders also name local files.
type grantsEntry struct {
	abi.Grants
	Secrets []struct {
		abi.SecretGrant
		File string `json:"file"`
	} `json:"secrets"`
	Folders []struct {
		Path  string `json:"path"`
		Mount string `json:"mount"`
	} `json:"folders"`
}

func (r *reading) plugin(p *Project, name string, entry pluginEntry) Plugin {
	at := jsontext.Pointer("/plugins").AppendToken(name)
	plugin := Plugin{
		Source: r.source(at, name, entry.PluginSource), Description: p.Resolve(entry.Description),
		Config: map[string]string{}, Public: entry.Public,
	}
	plugin.Limits = r.limits(at+"/limits", DefaultLimits(plugin.Source), entry.Limits)
	for _, key := range slices.Sorted(maps.Keys(entry.Config)) {
		plugin.Config[key] = entry.Config[key].text
		if !slices.Contains(entry.Public, key) {
			r.refuse((at + "/config").AppendToken(key), contract.RefuseCredential(key, plugin.Config[key]))
		}
	}
	for link, path := range entry.Links {
		entry.Links[link] = p.Resolve(path)
	}
	plugin.Links = entry.Links
	if given := entry.Command; given != nil {
		plugin.Command = &abi.Command{Name: given.Name, Args: r.command(at+"/command/args", given.Args, entry.Public), Env: map[string]string{}}
		for name, value := range given.Env {
			plugin.Command.Env[name] = value.text
		}
		r.refuse(at+"/command", cmp.Or(vm.CheckCommand(plugin.Command), contract.CheckVariables(plugin.Command.Env, entry.Public)))
	}
	plugin.Models = r.models(p, at+"/models", plugin.Source.Builtin, entry.Models)
	for file, path := range entry.Files {
		entry.Files[file] = p.Resolve(path)
	}
	plugin.Files = entry.Files
	plugin.Grants = entry.Grants.Grants
	plugin.Folders, plugin.SecretFiles = map[string]string{}, map[string]string{}
	for _, secret := range entry.Grants.Secrets {
		plugin.Grants.Secrets = append(plugin.Grants.Secrets, secret.SecretGrant)
		if secret.File != "" {
			plugin.SecretFiles[secret.Name] = p.Resolve(secret.File)
		}
	}
	all := plugin.Grants
	for _, folder := range entry.Grants.Folders {
		all.Folders = append(all.Folders, abi.FolderGrant{Mount: folder.Mount})
		plugin.Folders[folder.Mount] = p.Resolve(folder.Path)
	}
	if wrong, ok := errors.AsType[*effects.GrantError](effects.CheckGrants(all)); ok {
		r.refuse((at + "/grants").AppendToken(wrong.Key).AppendToken(strconv.Itoa(wrong.Index)), wrong)
	}
	return plugin
}

// sourceKeys returns the keys that are set, with their values.
func sourceKeys(source record.PluginSource) map[string]string {
	keys := map[string]string{"builtin": source.Builtin, "path": source.Path, "url": source.URL, "oci": source.OCI, "manifest": source.Manifest}
	maps.DeleteFunc(keys, func(_, value string) bool { return value == "" })
	return keys
}

func (r *reading) source(at jsontext.Pointer, name string, source record.PluginSource) record.PluginSource {
	firstParty := builds.Names()
	switch given := slices.Sorted(maps.Keys(sourceKeys(source))); {
	case len(given) > 1:
		r.refuse(at, hint.Wrap(fmt.Errorf("it has several sources: %s", strings.Join(given, ", ")), "keep one"))
	case len(given) == 0 && slices.Contains(firstParty, name):
		source.Builtin = name
	case len(given) == 0:
		r.refuse(at, hint.Wrap(errors.New("it has no source"),
			"add path, url, oci, manifest or mcp; the plugins that need none are %s", strings.Join(firstParty, ", ")))
	case source.Builtin != "" && !slices.Contains(firstParty, source.Builtin):
		r.refuse(at+"/builtin", hint.Wrap(fmt.Errorf("there is no first-party plugin %.80q", source.Builtin),
			"there are %s", strings.Join(firstParty, ", ")))
	default:
		r.refuse(at, RefuseLogin(source))
	}
	return source
}

// DefaultLimits returns those of a plugin for which a project sets none.
func DefaultLimits(source record.PluginSource) abi.Limits {
	limits := vm.DefaultLimits()
	if source.Builtin == "office" {
		// Fuel goes by a file's size, but a long table packs to a fiftieth. This is
		// the most that an auditor replays by default.
		limits.Fuel = 100e9
	}
	return limits
}

func (r *reading) limits(at jsontext.Pointer, limits abi.Limits, given map[string]scalar) abi.Limits {
	for _, limit := range vm.ListLimits(&limits) {
		in := countUnits
		if limit.InBytes {
			in = sizeUnits
		}
		r.quantity(at.AppendToken(limit.Name), given[limit.Name], in, limit.Value)
	}
	r.refuse(at, vm.CheckLimits(limits))
	return limits
}
