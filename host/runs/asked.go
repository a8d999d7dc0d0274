package runs

import (
	"slices"
	"unique"
)

// AskedBy reports whether the log says that a caller asked for the run of this
// whole id, with a corpus and a preset whose names allow accepts.
func (l *Lister) AskedBy(id, caller string, allow func(corpus, preset string) bool) (bool, error) {
	if _, err := l.history.refresh(l.store); err != nil {
		return false, err
	}
	return slices.ContainsFunc(l.history.askedAs(id), func(handle unique.Handle[facts]) bool {
		asked := handle.Value()
		return asked.caller == caller && allow(asked.corpusName, asked.preset)
	}), nil
}

func (h *history) askedAs(id string) []unique.Handle[facts] {
	h.mu.Lock()
	defer h.mu.Unlock()
	if run := h.runs[id]; run != nil {
		return run.askedAs
	}
	return nil
}
