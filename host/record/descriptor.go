package record

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Descriptor says what took part in a run, and under which rules.
type Descriptor struct {
	// Kind is [RuntimeKind].
	Kind string `json:"kind"`
	Mode Mode   `json:"mode"`
	// Profile is the version of the sandbox's cost table, kernel, WASI and
	// imports: the lowest that the run's modules need.
	Profile int `json:"profile"`
	// Plugins are sorted by name.
	Plugins  []Plugin `json:"plugins"`
	Workflow Workflow `json:"workflow"`
	Budget   Budget   `json:"budget,omitzero"`
	// Corpus is the blob that lists the pinned corpus, if there is one.
	Corpus Digest `json:"corpus,omitzero"`
	// Filter is set if globs chose among the corpus's files.
	Filter *Filter `json:"filter,omitzero"`
}

// RuntimeKind is the kind of runtime that this host is.
const RuntimeKind = "spanseal-wasm"

// Mode is the job that a run does.
type Mode string

// Modes.
const (
	ModeAsk    Mode = "ask"    // answer a question
	ModeSearch Mode = "search" // retrieve alone
	ModeCall   Mode = "call"   // call one function
	ModeCheck  Mode = "check"  // check an answer that was written elsewhere
)

// Plugin is one plugin of a run.
type Plugin struct {
	Name    string     `json:"name"`
	Version string     `json:"version"`
	Kind    PluginKind `json:"kind"`
	// Module is the blob of WebAssembly, and Links are the modules that it
	// imports, in the order in which they are instantiated.
	Module Digest `json:"module,omitzero"`
	Links  []Link `json:"links,omitempty"`
	// Description is the blob of the description, if the plugin has one.
	Description Digest `json:"description,omitzero"`
	// Files are the blobs that the module reads in place, such as a model's
	// weights, by the names that it knows them by.
	Files map[string]Digest `json:"files,omitempty"`
	// Command is set if the module runs with arguments and a scratch folder.
	Command *abi.Command `json:"command,omitzero"`
	// Config is the blob that holds the canonical object of config strings.
	Config Digest     `json:"config"`
	Grants abi.Grants `json:"grants"`
	Limits abi.Limits `json:"limits,omitzero"`
}

// PluginKind says where a plugin's code runs.
type PluginKind string

// Kinds of plugin. Only a module can be executed again.
const (
	PluginModule   PluginKind = "module"   // in the sandbox
	PluginInjected PluginKind = "injected" // in the caller's Go program
	PluginAgent    PluginKind = "agent"    // outside, in a conversation
	PluginMCP      PluginKind = "mcp"      // outside, in an MCP server
)

// Link is a module that another imports by name.
type Link struct {
	Name   string `json:"name"`
	Module Digest `json:"module"`
}

// Plugin returns the plugin with that name.
func (d Descriptor) Plugin(name string) (Plugin, bool) {
	for _, plugin := range d.Plugins {
		if plugin.Name == name {
			return plugin, true
		}
	}
	return Plugin{}, false
}

// Check refuses a descriptor that no host makes.
func (d Descriptor) Check() error {
	if d.Kind != RuntimeKind || !slices.Contains([]Mode{ModeAsk, ModeSearch, ModeCall, ModeCheck}, d.Mode) {
		return fmt.Errorf("the descriptor has an unknown kind %q or mode %q", d.Kind, d.Mode)
	}
	if (d.Mode == ModeAsk) != (d.Workflow.Reasoner != "") {
		return fmt.Errorf("a run has a reasoner if and only if its mode is %q", ModeAsk)
	}
	if d.Mode == ModeCheck && d.Workflow.Citer == "" {
		return fmt.Errorf("a run of mode %q needs a citer", ModeCheck)
	}
	for i, plugin := range d.Plugins {
		if i > 0 && d.Plugins[i-1].Name >= plugin.Name {
			return fmt.Errorf("plugin %q is repeated or out of order", plugin.Name)
		}
		if outside := slices.Contains([]PluginKind{PluginInjected, PluginAgent, PluginMCP}, plugin.Kind); outside != (plugin.Module == "") || (!outside && plugin.Kind != PluginModule) {
			return fmt.Errorf("plugin %q is of kind %q, with the module %q", plugin.Name, plugin.Kind, plugin.Module)
		}
	}
	return nil
}

// HasAgent reports whether the reasoner is an outside agent.
func (d Descriptor) HasAgent() bool {
	reasoner, _ := d.Plugin(d.Workflow.Reasoner.Plugin())
	return reasoner.Kind == PluginAgent
}

// Sandboxed reports whether a function is a module's, so that a replay can
// execute it again.
func (d Descriptor) Sandboxed(function Ref) bool {
	plugin, _ := d.Plugin(function.Plugin())
	return plugin.Kind == PluginModule
}

// Digest returns the digest of the descriptor's canonical JSON.
func (d Descriptor) Digest() Digest { return digestOf(d) }

// Blobs lists the blobs that a run must keep for its plugins and its
// workflow.
func (d Descriptor) Blobs() (blobs []Digest) {
	for _, plugin := range d.Plugins {
		blobs = append(blobs, plugin.Blobs()...)
	}
	for _, step := range d.Workflow.Steps {
		if step.Blob != "" {
			blobs = append(blobs, step.Blob)
		}
	}
	return blobs
}

// Blobs lists the blobs that a run must keep for this plugin.
func (p Plugin) Blobs() []Digest {
	blobs := []Digest{p.Config}
	for _, digest := range []Digest{p.Module, p.Description} {
		if digest != "" {
			blobs = append(blobs, digest)
		}
	}
	for _, link := range p.Links {
		blobs = append(blobs, link.Module)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		blobs = append(blobs, p.Files[name])
	}
	for _, folder := range p.Grants.Folders {
		blobs = append(blobs, Digest(folder.Snapshot))
	}
	return blobs
}

// Ref names a function as "plugin.function". A plugin's name has no dot.
type Ref string

// NewRef joins a plugin's name and a function's.
func NewRef(plugin, function string) Ref { return Ref(plugin + "." + function) }

// Plugin returns the plugin's name.
func (r Ref) Plugin() string {
	plugin, _, _ := strings.Cut(string(r), ".")
	return plugin
}

// Function returns the function's name.
func (r Ref) Function() string {
	_, function, _ := strings.Cut(string(r), ".")
	return function
}

// Workflow gives each function its part. It is a preset, defaults filled in.
type Workflow struct {
	Retrievers []Ref `json:"retrievers,omitempty"`
	// Steps are tool calls that are made before the reasoner is asked.
	Steps    []ToolStep `json:"steps,omitempty"`
	Reasoner Ref        `json:"reasoner,omitzero"`
	// Citer is the reasoner that finds the supports of a given answer: that of a
	// check, or an agent's last.
	Citer Ref `json:"citer,omitzero"`
	// Tools are those that the reasoner may request, and Rounds is how often
	// it may be asked.
	Tools  []Ref `json:"tools,omitempty"`
	Rounds int   `json:"rounds,omitzero"`
	Checks []Ref `json:"checks,omitempty"`
	// TopK and MaxCitations hold where the spec is silent.
	TopK         int `json:"top_k,omitzero"`
	MaxCitations int `json:"max_citations,omitzero"`
}

// Parts yields each function with the kind that its part calls for.
func (w Workflow) Parts() iter.Seq2[Ref, abi.Kind] {
	return func(yield func(Ref, abi.Kind) bool) {
		each := func(kind abi.Kind, refs ...Ref) bool {
			return !slices.ContainsFunc(refs, func(ref Ref) bool { return !yield(ref, kind) })
		}
		for _, step := range w.Steps {
			if !yield(step.Tool, abi.KindTool) {
				return
			}
		}
		_ = each(abi.KindRetriever, w.Retrievers...) && (w.Reasoner == "" || yield(w.Reasoner, abi.KindReasoner)) &&
			(w.Citer == "" || yield(w.Citer, abi.KindReasoner)) && each(abi.KindTool, w.Tools...) && each(abi.KindCheck, w.Checks...)
	}
}

// ForCheck returns the parts that a run of [ModeCheck] has. One that is given its
// sources does not search.
func (w Workflow) ForCheck(searches bool) Workflow {
	check := Workflow{Citer: w.Citer, Checks: w.Checks}
	if searches {
		check.Retrievers, check.TopK = w.Retrievers, w.TopK
	}
	return check
}

// ToolStep is a tool call that a workflow plans.
type ToolStep struct {
	Name string `json:"name"`
	Tool Ref    `json:"tool"`
	// Input is a template, whose strings may hold references such as
	// ${spec.description} and ${steps.rate.output.value}.
	Input abi.JSON `json:"input,omitzero"`
	// Blob holds the exact input instead.
	Blob Digest `json:"blob,omitzero"`
}

// Budget bounds a whole run; zero is no bound. Time is not part of it,
// because time must not decide a run's identity.
type Budget struct {
	Fuel uint64 `json:"fuel,omitzero"`
	// Disk is the bytes of input, output, effects and logs that calls may add.
	Disk uint64 `json:"disk,omitzero"`
}
