package server

import (
	"errors"
	"net/http"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/corrections"
	"github.com/spanseal/spanseal/host/runs"
)

func (s *Server) correct(x *exchange, review *host.Review) error {
	var correction corrections.Correction
	if err := x.decode(&correction); err != nil {
		return err
	}
	if correction.Span != nil {
		// The passage comes back in lists, so a caller may point only at what they may read.
		documents, err := s.libraryOf(x, review)
		if err == nil {
			_, err = documents.Text(correction.DocID, *correction.Span)
		}
		if err != nil {
			return libraryProblem(err)
		}
	}
	corpus, err := s.corpusAskedOf(x, review.RunID)
	if err != nil {
		return err
	}
	logged, err := corrections.Add(x.life, s.host, review, corpus, correction)
	if errors.Is(err, corrections.ErrInvalid) {
		return invalid("invalid_request", err)
	} else if err != nil {
		return err
	}
	return x.reply(logged)
}

// corpusAskedOf returns the name of a run's corpus, which only the log has.
func (s *Server) corpusAskedOf(x *exchange, runID string) (string, error) {
	askings, _, err := s.runs.List(x.request.Context(), s.own(x, runs.Query{Text: runID, Limit: defaultPage}))
	for _, asking := range askings {
		if asking.RunID == runID {
			return asking.CorpusName, nil
		}
	}
	return "", err
}

// listRunCorrections shows an asker only their own, as they would otherwise learn
// who else has asked the question.
func (s *Server) listRunCorrections(x *exchange) error {
	if _, err := s.locate(x); err != nil {
		return err
	}
	query := corrections.Query{RunID: x.runID}
	if !x.who.ReadsAll() {
		query.Caller = x.who.Name
	}
	return s.listCorrections(x, query)
}

func (s *Server) listCorpusCorrections(x *exchange) error {
	if _, err := s.catalog.byName(x); err != nil {
		return err
	}
	return s.listCorrections(x, corrections.Query{Corpus: x.request.PathValue("corpus")})
}

func (s *Server) listCorrections(x *exchange, query corrections.Query) error {
	var after int
	query.Limit = defaultPage
	if err := x.parameters(parameters{"after": offset(&after), "limit": count(&query.Limit, maxPage)}); err != nil {
		return err
	}
	query.Before = int64(after)
	listed, err := corrections.List(s.host, query)
	if err != nil {
		return err
	}
	var page struct {
		Corrections []corrections.Logged `json:"corrections"`
		Next        int64                `json:"next,omitzero"`
	}
	if len(listed) == query.Limit {
		page.Next = listed[len(listed)-1].Entry
	}
	if page.Corrections, err = corrections.Read(x.request.Context(), s.host, listed); err != nil {
		return err
	}
	return x.reply(page)
}

func (s *Server) showSuite(x *exchange) error {
	if _, err := s.catalog.byName(x); err != nil {
		return err
	}
	suite, err := corrections.Suite(x.request.Context(), s.host, x.request.PathValue("corpus"))
	if err != nil {
		return err
	}
	if len(suite) == 0 {
		return refuse(http.StatusNotFound, "no_cases", "no correction of this corpus says what is right")
	}
	return x.send("application/jsonl", suite)
}
