package server

import (
	"errors"
	"net/http"

	"github.com/spanseal/spanseal/host"
)

func (s *Server) check(x *exchange) error {
	var request struct {
		host.Answer
		choice
	}
	if err := x.decode(&request); err != nil {
		return err
	}
	spec, sources, err := request.Spec()
	if err != nil {
		return invalid("invalid_request", err)
	}
	if sources != nil {
		if request.Corpus != "" || request.Documents != nil {
			return refuse(http.StatusUnprocessableEntity, "invalid_request", `a request with "sources" has no "corpus" or "documents"`)
		}
		request.Documents = sources
	}
	runner, err := s.catalog.runner(x, request.choice)
	if err != nil {
		return err
	}
	result, err := runner.Run(x.life, spec)
	if errors.Is(err, host.ErrNoCiter) {
		return invalid("no_citer", err)
	} else if err != nil {
		return err
	}
	return s.made(x, result)
}
