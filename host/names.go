package host

import (
	"maps"
	"slices"

	"github.com/spanseal/spanseal/plugins/builds"
)

// Names are those that a caller may use for a project's parts. Each list is sorted.
type Names struct {
	// Plugins are the project's and the first-party ones.
	Plugins, Presets, Corpora []string
	// DefaultCorpus is the project's only corpus, or the one called "default".
	// It is empty if there is neither.
	DefaultCorpus string
}

// Names reads no plugin and no corpus.
func (h *Host) Names() Names {
	project := h.project
	names := Names{
		Plugins: sortedSet(h.catalog.Declared(), builds.Names()...),
		Presets: h.presetNames(len(h.approvedPresets()) == 0),
		Corpora: slices.Sorted(maps.Keys(project.Corpora)),
	}
	for _, name := range names.Corpora {
		if name == "default" || len(names.Corpora) == 1 {
			names.DefaultCorpus = name
		}
	}
	return names
}

func sortedSet(names []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, more))))
}
