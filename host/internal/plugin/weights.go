package plugin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/record"
)

// WithModels returns a plugin with the models that it has in a preset, if it is
// the first-party one that runs models. Those that its entry names come first,
// and must be as the lock has them. The other roles are filled from a set.
//
// A release may change a set's models and its roles. Like a first-party module,
// those in the lock then hold, until a new lock is made with the new ones pulled.
func (c *Catalog) WithModels(resolved *Resolved, preset string, set weights.Set, folder weights.Folder) (*Resolved, error) {
	if resolved.Source.Builtin != weights.Plugin {
		return resolved, nil
	}
	lock, err := c.Lock()
	if err != nil {
		return nil, err
	}
	if _, locked := lock.Presets[preset]; !locked && preset == project.AgentPreset {
		preset = project.DefaultPreset
	}
	approved, pinned := pinnedFiles(lock, preset, resolved.Name)
	sameSet := cmp.Or(lock.Presets[preset].Models, weights.English.Name) == set.Name
	holds := sameSet && len(approved) > 0 && (!c.unpinned || !folder.Has(set))

	step := fmt.Sprintf("run `%s`", set.Command())
	named := c.project.Plugins[resolved.Name].Models
	wanted := named
	if !holds {
		wanted = slices.Concat(named, set.Models)
	}
	completed := *resolved
	for _, model := range wanted {
		if completed.Files[model.Role] != "" {
			continue
		}
		packed, pulled := folder.Find(model)
		switch {
		case !pulled:
			return nil, hint.Wrap(fmt.Errorf("plugin %s needs the model %s, which has not been pulled", resolved.Name, model), "%s", step)
		case slices.Contains(named, model) && pinned && !c.unpinned && approved[model.Role] != packed.Digest:
			return nil, differsFromPin(resolved.Name, model.Role)
		}
		completed.addFile(model.Role, packed.Digest, origin{folder.Path(packed.Digest), packed.Size, step})
	}
	for role, pin := range approved {
		if holds && completed.Files[role] == "" {
			completed.addFile(role, pin, pinnedModel(pin, set, folder, step))
		}
	}
	return &completed, nil
}

// pinnedModel says where a model of the lock is, which may not be the set's of today.
func pinnedModel(pin record.Digest, set weights.Set, folder weights.Folder, step string) origin {
	for _, model := range set.Models {
		if packed, _ := folder.Find(model); packed.Digest == pin {
			return origin{folder.Path(pin), packed.Size, step}
		}
	}
	remedy := fmt.Sprintf("%s; if that does not bring it, move %s to the models that it brings with `spanseal lock`", step, project.LockName)
	return origin{path: folder.Path(pin), remedy: remedy}
}
