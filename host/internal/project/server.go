package project

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// defaultTimeout is half of what most MCP clients wait, so that an agent learns
// why its call failed.
const defaultTimeout = 30 * time.Second

// Server is an entry under "plugins" that names an outside MCP server.
type Server struct {
	record.Server
	// Timeout bounds one call.
	Timeout time.Duration
}

type serverEntry struct {
	Command []scalar          `json:"command"`
	Env     map[string]scalar `json:"env"`
	URL     string            `json:"url"`
	Headers map[string]scalar `json:"headers"`
	Only    []string          `json:"only"`
	Timeout scalar            `json:"timeout"`
}

func (r *reading) server(name string, plugin pluginEntry) Server {
	at, entry := jsontext.Pointer("/plugins").AppendToken(name), plugin.MCP
	if !reflect.DeepEqual(plugin, pluginEntry{MCP: entry, Public: plugin.Public}) {
		r.refuse(at, hint.Wrap(errors.New("an MCP server runs outside the sandbox, so it has no module, config, grants or limits"), "keep only mcp"))
	}
	at += "/mcp"
	server := Server{Timeout: defaultTimeout, Server: record.Server{
		Command: r.command(at+"/command", entry.Command, plugin.Public),
		Env:     r.settings(at+"/env", entry.Env, plugin.Public),
		URL:     entry.URL,
		Headers: r.settings(at+"/headers", entry.Headers, plugin.Public),
		Only:    entry.Only,
	}}
	switch {
	case (server.Command == nil) == (server.URL == ""):
		r.refuse(at, hint.Wrap(errors.New("an MCP server has either a command or a url"), "write it as in %s", examples["/plugins/*/mcp"]))
	case server.URL == "" && len(server.Headers) > 0, server.URL != "" && len(server.Env) > 0:
		r.refuse(at, errors.New("env goes with a command, and headers go with a url"))
	case server.URL != "":
		r.refuse(at+"/url", checkServerURL(server.Server))
	}
	if entry.Timeout.given {
		var err error
		server.Timeout, err = time.ParseDuration(entry.Timeout.text)
		if err != nil || server.Timeout <= 0 {
			r.refuse(at+"/timeout", hint.Wrap(fmt.Errorf("%.80q is not a length of time", entry.Timeout.text), "write it as in 90s or 5m"))
		}
	}
	return server
}

// command takes the word after a flag, or after its equals sign, as its value.
func (r *reading) command(at jsontext.Pointer, words []scalar, public []string) (command []string) {
	for i, word := range words {
		key, value, joined := strings.Cut(word.text, "=")
		if !joined {
			key, value = "", word.text
			if i > 0 && strings.HasPrefix(command[i-1], "-") && !strings.Contains(command[i-1], "=") && !strings.HasPrefix(value, "-") {
				key = command[i-1]
			}
		}
		r.refuse(at.AppendToken(strconv.Itoa(i)), refuseCredential(key, value, public))
		command = append(command, word.text)
	}
	return command
}

func (r *reading) settings(at jsontext.Pointer, given map[string]scalar, public []string) map[string]string {
	settings := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		settings[key] = given[key].text
		r.refuse(at.AppendToken(key), refuseCredential(key, settings[key], public))
	}
	return settings
}

func refuseCredential(key, value string, public []string) error {
	if effects.NamesSecret(value) || slices.Contains(public, key) || contract.RefuseCredential(key, value) == nil {
		return nil
	}
	return hint.Wrap(errors.New("it looks like a credential, and would be stored in the lock and in every run"),
		`write "{{secret:NAME}}" in its place, and set SPANSEAL_SECRET_NAME; if it is not confidential, list its key under the plugin's "public"`)
}

func checkServerURL(server record.Server) error {
	const instead = `send a secret in a header, as in headers: {Authorization: "Bearer {{secret:NAME}}"}`
	if err := RefuseLogin(record.PluginSource{URL: server.URL}); err != nil {
		return hint.Wrap(errors.New(err.Error()), instead)
	}
	if effects.NamesSecret(server.URL) {
		return hint.Wrap(errors.New("a URL cannot hold a secret"), instead)
	}
	address, _ := url.Parse(server.URL) // RefuseLogin has parsed it
	ip, _ := netip.ParseAddr(address.Hostname())
	private := address.Scheme == "https" || address.Hostname() == "localhost" || ip.IsLoopback()
	if !private && slices.ContainsFunc(slices.Collect(maps.Values(server.Headers)), effects.NamesSecret) {
		return hint.Wrap(errors.New("a secret would cross the network unencrypted"), "use https")
	}
	return nil
}
