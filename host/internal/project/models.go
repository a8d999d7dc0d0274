package project

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/weights"
)

// Presets that exist in every project, which may redefine them. Each set of
// models has one too.
const (
	DefaultPreset = "default"
	AgentPreset   = "agent"
	LexicalPreset = "lexical"
)

type modelEntry struct {
	Name     string `json:"name"`
	Revision scalar `json:"revision"`
	Path     string `json:"path"`
}

var commit = regexp.MustCompile(`^[0-9a-f]{40}$`)

func (r *reading) models(p *Project, at jsontext.Pointer, builtin string, entries map[string]modelEntry) (models []weights.Model) {
	if len(entries) > 0 && builtin != weights.Plugin {
		r.refuse(at, hint.Wrap(fmt.Errorf("only the first-party plugin %s has models", weights.Plugin), "give another plugin its data under files"))
	}
	for _, role := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[role]
		switch {
		case (entry.Name == "") == (entry.Path == ""), entry.Path != "" && entry.Revision.given:
			r.refuse(at.AppendToken(role), hint.Wrap(errors.New("a model has one source"), "give its name and revision, or the path of its folder"))
		case entry.Name != "" && !commit.MatchString(entry.Revision.text):
			r.refuse(at.AppendToken(role), hint.Wrap(errors.New("its revision must be a commit, since a branch or a tag can move"),
				"give the 40 hex digits that the model's history shows"))
		}
		models = append(models, weights.Model{Role: role, Name: entry.Name, Revision: entry.Revision.text, Dir: p.Resolve(entry.Path)})
	}
	return models
}

// Models lists those that the project file names.
func (p *Project) Models() (models []weights.Model) {
	for _, name := range slices.Sorted(maps.Keys(p.Plugins)) {
		models = append(models, p.Plugins[name].Models...)
	}
	return models
}
