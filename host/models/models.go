// Package models gets and keeps the models with which the semantic plugin
// understands questions. Nothing else in spanseal downloads one.
//
//	h, err := host.Open(host.Options{})
//	pulled, err := models.Pull(ctx, h, models.PullOptions{})
//
// They are kept in the host's [host.Options.ModelsDir]. A sealed run has its own
// link to each model that it used, so removing one harms no run.
package models

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/record"
)

// The sets of models.
const (
	English      = "english"
	Multilingual = "multilingual"
	// Project stands for the models that the project file names.
	Project = "project"
)

// Model is one model in one role, and what this machine has of it.
type Model struct {
	Set  string `json:"set"`
	Role string `json:"role"`
	// Name is the model's on Hugging Face, with its Revision, or else its folder.
	Name     string `json:"name"`
	Revision string `json:"revision,omitzero"`
	// Licence is an SPDX id, and Download the bytes of the publisher's files.
	// Neither is known of a model that the project file names.
	Licence  string `json:"licence,omitzero"`
	Download int64  `json:"download,omitzero"`
	State    State  `json:"state"`
	// Digest and Size are those of the packed file, which runs record.
	Digest record.Digest `json:"sha256,omitzero"`
	Size   int64         `json:"size,omitzero"`
}

// State says whether a model can be used.
type State string

// States. Pulling mends a damaged model.
const (
	Absent  State = "absent"
	Pulled  State = "pulled"
	Damaged State = "damaged"
)

// List returns the models of every set and of the project. It reads those that
// are pulled, to tell whether they are damaged.
func List(h *host.Host) ([]Model, error) {
	_, sets, err := setsOf(h)
	if err != nil {
		return nil, err
	}
	var listed []Model
	for _, set := range sets {
		for _, m := range set.Models {
			model := describe(h, set, m)
			if model.State == Pulled && !folderOf(h).Intact(weights.Packed{Digest: model.Digest}) {
				model.State = Damaged
			}
			listed = append(listed, model)
		}
	}
	return listed, nil
}

// Remove deletes the models of a set, with its earlier revisions, or with "" every
// model. Unfinished downloads go too. It returns how many bytes they all had.
func Remove(h *host.Host, set string) (int64, error) {
	if set == "" {
		return folderOf(h).RemoveAll()
	}
	_, sets, err := setsOf(h)
	if err != nil {
		return 0, err
	}
	if sets, err = only(sets, set); err != nil {
		return 0, err
	}
	return folderOf(h).Remove(sets[0])
}

func folderOf(h *host.Host) weights.Folder { return weights.Folder(h.Options().ModelsDir) }

// setsOf returns the host's project, and the built-in sets followed by the project's.
func setsOf(h *host.Host) (p *project.Project, sets []weights.Set, err error) {
	p = new(project.Project)
	if options := h.Options(); !options.NoProject {
		if p, err = project.Find(options.ProjectDir); err != nil {
			return nil, nil, err
		}
	}
	return p, append(slices.Clip(weights.Sets), weights.Set{Name: Project, Models: p.Models(), Project: p.Dir}), nil
}

// only returns the sets with any of these names, of which the first is the user's.
func only(sets []weights.Set, names ...string) ([]weights.Set, error) {
	if !slices.ContainsFunc(sets, func(set weights.Set) bool { return set.Name == names[0] }) {
		return nil, hint.Wrap(fmt.Errorf("there is no set of models %q", names[0]),
			"the sets are %s, %s and %s, which is the models that spanseal.yaml names", English, Multilingual, Project)
	}
	return slices.DeleteFunc(sets, func(set weights.Set) bool { return !slices.Contains(names, set.Name) }), nil
}

func describe(h *host.Host, set weights.Set, m weights.Model) Model {
	model := Model{Set: set.Name, Role: m.Role, Name: cmp.Or(m.Name, m.Dir), Revision: m.Revision, Licence: m.Licence, Download: m.Size(), State: Absent}
	if packed, pulled := folderOf(h).Find(m); pulled {
		model.State, model.Digest, model.Size = Pulled, packed.Digest, packed.Size
	}
	return model
}
