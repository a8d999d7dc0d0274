package server

import (
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/runs"
)

// guardRun refuses a request whose URL names a run that the caller may not read.
// It says that there is none: anybody can work out the id of a question's run, and
// a 403 would tell them that it has been asked.
func (s *Server) guardRun(x *exchange) error {
	id := x.request.PathValue("id")
	if id == "" {
		return nil
	}
	may, err := s.mayRead(x, id)
	if err == nil && !may {
		return problemOf(host.ErrNoRun)
	}
	return err
}

// mayRead reports whether the caller may know that a run exists, and read it. Two
// callers who ask the same get one run, so only the log can say whose it is.
func (s *Server) mayRead(x *exchange, runID string) (bool, error) {
	if x.who.ReadsAll() {
		return true, nil
	}
	return s.runs.AskedBy(runID, x.who.Name, s.stillAllowed(x.who))
}

// own narrows a query to the askings that the caller may know of.
func (s *Server) own(x *exchange, query runs.Query) runs.Query {
	if x.who.ReadsAll() {
		return query
	}
	query.Allow = s.stillAllowed(x.who)
	if query.Caller != "" && query.Caller != x.who.Name {
		query.Allow = func(string, string) bool { return false }
	}
	query.Caller = x.who.Name
	return query
}

// stillAllowed accepts the askings that a caller could make today. A run holds its
// whole corpus, so whoever loses that must lose the run too.
func (s *Server) stillAllowed(who access.Identity) func(corpus, preset string) bool {
	return func(corpus, preset string) bool {
		return (corpus == "" || who.HasCorpus(corpus)) && s.catalog.hasPreset(who, preset)
	}
}
