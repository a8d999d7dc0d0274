package host

import (
	"context"

	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
)

// Reaching names the plugins of the runner's preset that reach beyond their
// input, and so could show a caller more than the corpus of the run.
func (r *Runner) Reaching(ctx context.Context) (names []string, err error) {
	for ref := range r.preset.workflow.Parts() {
		resolved, err := r.preset.plugin(ctx, ref.Plugin())
		if err != nil {
			return nil, err
		}
		if reaches(resolved) {
			names = append(names, ref.Plugin())
		}
	}
	return sortedSet(names), nil
}

// reaches reports whether a plugin has data of its own, or a way to some. Models
// do not count: neither the files of a first-party plugin, nor what llm talks to.
func reaches(p *plugin.Resolved) bool {
	if p.Kind != record.PluginModule {
		return p.Kind != record.PluginAgent // which is the caller's own
	}
	hasFiles := len(p.Files) > 0 && p.Source.Builtin == ""
	hasNetwork := len(p.Grants.HTTP) > 0 && p.Source.Builtin != "llm"
	return hasFiles || hasNetwork || len(p.Grants.Folders) > 0
}
