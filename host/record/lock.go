package record

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// LockFormat is the version of the lock's format.
const LockFormat = 1

// Lock is what an operator has approved.
type Lock struct {
	Format int `json:"format"`
	// Profile is the highest version of the sandbox's rules that a run may have.
	Profile int                     `json:"profile"`
	Plugins map[string]LockedPlugin `json:"plugins"`
	Servers map[string]LockedServer `json:"servers,omitempty"`
	Presets map[string]LockedPreset `json:"presets"`
	// Corpora has the globs of each. It is nil in a lock that does not pin them.
	Corpora map[string]Filter `json:"corpora,omitzero"`
}

// PluginSource says where a module comes from. Exactly one field is set, and
// paths are as the project file has them.
type PluginSource struct {
	// Builtin is the name of a first-party plugin.
	Builtin  string `json:"builtin,omitzero"`
	Path     string `json:"path,omitzero"`
	URL      string `json:"url,omitzero"`
	OCI      string `json:"oci,omitzero"`
	Manifest string `json:"manifest,omitzero"`
}

// String returns the one field that is set.
func (s PluginSource) String() string { return cmp.Or(s.Builtin, s.Path, s.URL, s.OCI, s.Manifest) }

// LockedPlugin pins the bytes that a source must give.
type LockedPlugin struct {
	Source      PluginSource `json:"source"`
	Version     string       `json:"version,omitzero"`
	Module      Digest       `json:"module"`
	Links       []Link       `json:"links,omitempty"`
	Description Digest       `json:"description,omitzero"`
}

// LockPlugin returns the pin of a plugin that came from source.
func LockPlugin(source PluginSource, p Plugin) LockedPlugin {
	return LockedPlugin{source, p.Version, p.Module, p.Links, p.Description}
}

// Differences says how a plugin's code departs from its pin.
func (l LockedPlugin) Differences(p Plugin) []string {
	return differences("plugin "+p.Name, LockPlugin(l.Source, p), l)
}

// LockedPreset pins how the runs of a preset are made.
type LockedPreset struct {
	Workflow Workflow `json:"workflow"`
	Budget   Budget   `json:"budget,omitzero"`
	// Models names the set that the semantic plugin's files are of, unless that
	// is the English one.
	Models string `json:"models,omitzero"`
	// Plugins are sorted by name. Those to which the workflow gives no part, such
	// as an extractor or a plugin for single calls, may take part but need not.
	Plugins []Plugin `json:"plugins"`
}

// Differences says, a line for each, how a run of a preset departs from the
// lock. It is empty if the run is as approved.
func (l Lock) Differences(preset string, d Descriptor) []string {
	locked, ok := l.Presets[preset]
	if !ok {
		return []string{fmt.Sprintf("the lock has no preset %.80q", preset)}
	}
	type runtime struct {
		Kind    string `json:"kind"`
		Profile int    `json:"profile"`
	}
	allowed := runtime{RuntimeKind, l.Profile}
	if d.Profile >= 1 && d.Profile < l.Profile {
		allowed.Profile = d.Profile // the run leaves out the plugins that need more
	}
	found := differences("runtime", runtime{d.Kind, d.Profile}, allowed)
	workflow := locked.workflowFor(d)
	found = append(found, differences("workflow", d.Workflow, workflow)...)
	if d.Mode != ModeCall || d.Budget != (Budget{}) {
		found = append(found, differences("budget", d.Budget, locked.Budget)...)
	}
	found = append(found, l.filterDifferences(d.Filter)...)
	approved := Descriptor{Plugins: locked.Plugins}
	for _, plugin := range d.Plugins {
		subject := fmt.Sprintf("plugin %.80q", plugin.Name)
		want, ok := approved.Plugin(plugin.Name)
		if !ok {
			found = append(found, subject+" takes part, but is not in the lock")
			continue
		}
		// A lock approves that some agent reasons, and cannot know which.
		if want.Kind == PluginAgent && plugin.Kind == PluginAgent {
			want.Version, want.Config = plugin.Version, plugin.Config
		}
		found = append(found, differences(subject, plugin, want)...)
	}
	missing := map[string]bool{}
	for ref := range workflow.Parts() {
		if _, ok := d.Plugin(ref.Plugin()); !ok && !missing[ref.Plugin()] {
			missing[ref.Plugin()] = true
			found = append(found, fmt.Sprintf("plugin %.80q should take part, but does not", ref.Plugin()))
		}
	}
	return found
}

// workflowFor returns the part of the workflow that a run of that sort must have.
func (l LockedPreset) workflowFor(d Descriptor) Workflow {
	workflow := l.Workflow
	if d.Mode == ModeAsk && !d.HasAgent() {
		workflow.Citer = ""
	}
	switch {
	case d.Mode == ModeCheck:
		return workflow.ForCheck(len(d.Workflow.Retrievers) > 0)
	case d.Mode == ModeCall:
		// Any function of an approved plugin may be called, once.
		return Workflow{Steps: d.Workflow.Steps[:min(1, len(d.Workflow.Steps))]}
	case d.Mode == ModeSearch:
		return Workflow{Retrievers: workflow.Retrievers, TopK: workflow.TopK}
	case d.Corpus == "" && len(d.Workflow.Retrievers) == 0:
		workflow.Retrievers = nil
	}
	return workflow
}

// differences compares two models member by member, so that none is forgotten.
func differences(subject string, got, want any) (found []string) {
	gotMembers, gotErr := membersOf(got)
	wantMembers, wantErr := membersOf(want)
	if err := cmp.Or(gotErr, wantErr); err != nil {
		return []string{fmt.Sprintf("%s cannot be compared: %v", subject, err)}
	}
	names := maps.Clone(gotMembers)
	maps.Copy(names, wantMembers)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		a, b := gotMembers[name], wantMembers[name]
		switch {
		case bytes.Equal(a, b):
		case a.Kind() == '{' && b.Kind() == '{':
			found = append(found, differences(subject+" "+name, a, b)...)
		default:
			found = append(found, fmt.Sprintf("%s: %s is %s, but the lock has %s", subject, name, shown(a), shown(b)))
		}
	}
	return found
}

func membersOf(model any) (members map[string]jsontext.Value, err error) {
	text, err := Marshal(model)
	if err == nil {
		err = json.Unmarshal(text, &members)
	}
	return members, err
}

func shown(value jsontext.Value) string {
	if value == nil {
		return "none"
	}
	return fmt.Sprintf("%.400s", value)
}
