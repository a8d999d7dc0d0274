package plugin

import (
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/weights"
)

// WithModels returns a plugin with the models that it has in a preset, if it is
// the first-party one that runs models. Those that its entry names come first,
// and must be as the lock has them. The other roles are filled from a set, unless
// the lock pins others: like a first-party module, those hold across an upgrade.
func (c *Catalog) WithModels(resolved *Resolved, preset string, set weights.Set, folder weights.Folder) (*Resolved, error) {
	if resolved.Source.Builtin != weights.Plugin {
		return resolved, nil
	}
	lock, err := c.Lock()
	if err != nil {
		return nil, err
	}
	approved, pinned := pinnedFiles(lock, preset, resolved.Name)
	if _, locked := lock.Presets[preset]; !locked && preset == project.AgentPreset {
		approved, pinned = pinnedFiles(lock, project.DefaultPreset, resolved.Name)
	}
	step := fmt.Sprintf("run `%s`", set.Command())
	named := c.project.Plugins[resolved.Name].Models
	completed := *resolved
	for _, model := range slices.Concat(named, set.Models) {
		if completed.Files[model.Role] != "" {
			continue
		}
		packed, pulled := folder.Find(model)
		own, pin := slices.Contains(named, model), approved[model.Role]
		from := origin{size: packed.Size, remedy: step}
		switch {
		case !own && pin != "" && pin != packed.Digest && (!c.unpinned || !pulled):
			packed.Digest, from.size = pin, 0
			from.remedy = fmt.Sprintf("%s; if that does not bring it, move %s to the models that it brings with `spanseal lock`", step, project.LockName)
		case !pulled:
			return nil, hint.Wrap(fmt.Errorf("plugin %s needs the model %s, which has not been pulled", resolved.Name, model), "%s", step)
		case own && pinned && !c.unpinned && pin != packed.Digest:
			return nil, differsFromPin(resolved.Name, model.Role)
		}
		from.path = folder.Path(packed.Digest)
		completed.addFile(model.Role, packed.Digest, from)
	}
	return &completed, nil
}
