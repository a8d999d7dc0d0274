package server

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

func (s *Server) createRun(x *exchange) error {
	var request struct {
		Spec jsontext.Value `json:"spec"`
		choice
	}
	if err := x.decode(&request); err != nil {
		return err
	}
	spec, err := parseSpec(request.Spec)
	if err != nil {
		return err
	}
	runner, err := s.catalog.runner(x, request.choice)
	if err != nil {
		return err
	}
	result, err := runner.Run(x.life, spec)
	if err != nil {
		return err
	}
	return s.made(x, result)
}

func parseSpec(text jsontext.Value) (record.Spec, error) {
	if len(text) == 0 {
		return record.Spec{}, refuse(http.StatusUnprocessableEntity, "invalid_request", `the body has no "spec"`).advise(`send {"spec": {"description": "QUESTION"}}`)
	}
	spec, err := record.ParseSpec(text)
	if err != nil {
		return spec, invalid("invalid_spec", err)
	}
	constraints, err := spec.ParseConstraints()
	if constraints.CorpusPath != "" {
		err = refuse(http.StatusUnprocessableEntity, "corpus_path", `a request may not name a path, as "corpus_path" does`).
			advise(`name one of the server's corpora in "corpus", or send "documents"`)
	}
	return spec, err
}

func (s *Server) search(x *exchange) error {
	var request struct {
		Query string `json:"query"`
		TopK  *int   `json:"top_k"`
		choice
	}
	if err := x.decode(&request); err != nil {
		return err
	}
	spec, err := record.NewSpec(request.Query, map[string]any{"top_k": request.TopK})
	if err != nil {
		return invalid("invalid_request", err).advise(`send {"query": "WORDS", "top_k": 5}`)
	}
	constraints, err := spec.ParseConstraints()
	if err != nil {
		return err
	}
	runner, err := s.catalog.runner(x, request.choice)
	if err != nil {
		return err
	}
	result, err := runner.Search(x.life, request.Query, constraints.TopK)
	if err != nil {
		return err
	}
	return s.made(x, result)
}

// made replies with a run, whatever its outcome: one that failed is sealed too.
func (s *Server) made(x *exchange, result *host.Result) error {
	s.sealed(result)
	x.runID = result.RunID
	x.Header().Set("Content-Location", "/v1/runs/"+result.RunID)
	return x.reply(withoutDir(result))
}

func withoutDir(result *host.Result) host.Result {
	shown := *result
	shown.RunDir = ""
	return shown
}
