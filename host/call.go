package host

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Call is one call of a plugin's function.
type Call struct {
	// Plugin is a plugin's name. File, instead, is the path of a module or of
	// an Extism manifest.
	Plugin, File string
	Function     string
	Input        []byte
	// Invocation, in place of Function and Input, runs the plugin as a WASI command,
	// with Env added to its variables. See [CompletionOf].
	Invocation *sandbox.Invocation
	Env        map[string]string
	// Links adds to the plugin's: the paths of modules, by the names that it imports from.
	Links map[string]string

	// Config adds to the plugin's, and AllowHosts ("host" or "host:port") to
	// its grants.
	Config     map[string]string
	AllowHosts []string
	// AllowClock grants it the real time.
	AllowClock bool
	// Fuel, if set, is the whole budget, and Memory the limit in bytes.
	Fuel, Memory uint64
}

// CallOf returns a call to what a user typed: a plugin's name, which has no
// dot or slash, or else a path. It is not for names from untrusted callers.
func CallOf(plugin string) Call {
	if strings.ContainsAny(plugin, `./\`) {
		return Call{File: plugin}
	}
	return Call{Plugin: plugin}
}

// Call makes one recorded call. The result has its [CallResult].
func (r *Runner) Call(ctx context.Context, call Call) (*Result, error) {
	if call.Invocation != nil {
		input, err := json.Marshal(call.Invocation, json.Deterministic(true))
		if err != nil {
			return nil, fmt.Errorf("arguments and names of files must be UTF-8: %w", err)
		}
		call.Function, call.Input = abi.RunFunction, input
	}
	resolved, err := r.host.callee(ctx, call)
	if err != nil {
		return nil, err
	}
	function := record.NewRef(resolved.Name, call.Function)
	spec, err := record.NewSpec("Call "+string(function), nil)
	if err != nil {
		return nil, err
	}
	// The input travels with the plugin's blobs, to be stored as they are.
	callee, runner := *resolved, *r
	callee.Blobs, runner.preset = maps.Clone(resolved.Blobs), r.preset.with(&callee)
	step := record.ToolStep{Name: "call", Tool: function, Blob: callee.Blobs.Add(call.Input)}
	return runner.run(ctx, spec, record.ModeCall, record.Workflow{Steps: []record.ToolStep{step}})
}

func (h *Host) callee(ctx context.Context, call Call) (*plugin.Resolved, error) {
	if call.File != "" {
		return h.catalog.InFile(ctx, call.File, call.adjust)
	}
	if len(call.Config)+len(call.AllowHosts)+len(call.Links) == 0 && call.Invocation == nil && !call.AllowClock && call.Fuel == 0 && call.Memory == 0 {
		return h.catalog.Resolve(ctx, call.Plugin)
	}
	entry, err := h.catalog.Entry(call.Plugin)
	if err == nil {
		err = call.adjust(&entry)
	}
	if err != nil {
		return nil, err
	}
	return h.catalog.Pinned(ctx, call.Plugin, entry)
}

func (c Call) adjust(entry *project.Plugin) error {
	maps.Copy(entry.Config, c.Config)
	maps.Copy(entry.Links, c.Links)
	if c.Invocation != nil {
		entry.Command = project.WithEnv(entry.Command, c.Env)
	}
	for _, host := range c.AllowHosts {
		grant, err := effects.ParseHost(host)
		if err != nil {
			return err
		}
		entry.Grants.HTTP = append(entry.Grants.HTTP, grant)
	}
	entry.Grants.Clock = entry.Grants.Clock || c.AllowClock
	if c.Fuel > 0 {
		entry.Limits.Fuel, entry.Limits.FuelPerByte = c.Fuel, 0
	}
	entry.Limits.Memory = cmp.Or(c.Memory, entry.Limits.Memory)
	return nil
}
