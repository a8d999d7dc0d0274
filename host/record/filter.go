package record

import (
	"fmt"
	"slices"
)

// Filter says which files of a folder a corpus was allowed to hold. The corpus
// itself shows only what it does hold.
type Filter struct {
	// Corpus is the project's name for the folder, if it was chosen by that.
	Corpus  string   `json:"corpus,omitzero"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// NewFilter sorts the globs, since their order and repeats change nothing.
func NewFilter(corpus string, include, exclude []string) Filter {
	set := func(globs []string) []string { return slices.Compact(slices.Sorted(slices.Values(globs))) }
	return Filter{corpus, set(include), set(exclude)}
}

// Narrows reports whether the filter has any glob.
func (f Filter) Narrows() bool { return len(f.Include)+len(f.Exclude) > 0 }

// filterDifferences says how a run's filter departs from the lock. A run with no
// filter left nothing out, and a lock without corpora is from before they were pinned.
func (l Lock) filterDifferences(filter *Filter) []string {
	if filter == nil || l.Corpora == nil {
		return nil
	}
	globs := Filter{Include: filter.Include, Exclude: filter.Exclude}
	if filter.Corpus != "" {
		subject := fmt.Sprintf("corpus %.80q", filter.Corpus)
		pinned, ok := l.Corpora[filter.Corpus]
		if !ok {
			return []string{subject + " is filtered, but is not in the lock"}
		}
		return differences(subject, globs, pinned)
	}
	// A folder that is named by its path keeps the project's exclusions.
	for _, pinned := range l.Corpora {
		if len(differences("", globs, Filter{Exclude: pinned.Exclude})) == 0 {
			return nil
		}
	}
	return differences("the corpus", globs, Filter{})
}
