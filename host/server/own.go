package server

import "github.com/spanseal/spanseal/host"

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

// mayRead reports whether the caller may know that a run exists, and read it.
func (s *Server) mayRead(x *exchange, runID string) (bool, error) {
	return x.who.ReadsAll(), nil
}
