package host

import "github.com/spanseal/spanseal/host/record"

// filterOf returns what a run records of the globs that chose its documents. A
// run without any records nothing, so that its id does not depend on what the
// folder is called, unless the lock expects some.
func (h *Host) filterOf(source corpusSource) (*record.Filter, error) {
	lock, err := h.catalog.Lock()
	filter := record.NewFilter(source.declared, source.Include, source.Exclude)
	if err != nil || (!filter.Narrows() && !lock.Corpora[source.declared].Narrows()) {
		return nil, err
	}
	return &filter, nil
}

// corpusFilters returns the globs of each of the project's corpora, for its lock.
func (h *Host) corpusFilters() map[string]record.Filter {
	filters := map[string]record.Filter{}
	for name, entry := range h.project.Corpora {
		filters[name] = record.NewFilter("", entry.Include, entry.Exclude)
	}
	return filters
}
