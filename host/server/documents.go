package server

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/internal/library"
)

// browse shows some of a library, which is a run's or a corpus's.
type browse func(*exchange, *host.Library) error

// inRun opens the documents as they were when the URL's run was made.
func (s *Server) inRun(show browse) func(*exchange) error {
	return s.reviewing(func(x *exchange, review *host.Review) error {
		documents, err := s.libraryOf(x, review)
		if err == nil {
			err = show(x, documents)
		}
		return libraryProblem(err)
	})
}

// libraryOf opens as much of a run's documents as the caller may read. An asker has
// a run only while they have its corpus. An auditor has no corpus, and so sees what
// an export would show.
func (s *Server) libraryOf(x *exchange, review *host.Review) (*host.Library, error) {
	if x.who.Is(access.Auditor) && !x.who.Is(access.Admin) && !s.options.ExportCorpus {
		return review.Passages()
	}
	return review.Library()
}

// inCorpus opens the URL's corpus as it is now.
func (s *Server) inCorpus(show browse) func(*exchange) error {
	return func(x *exchange) error {
		options, err := s.catalog.byName(x)
		if err != nil {
			return err
		}
		runner, err := s.catalog.shared(x.life, options)
		if err != nil {
			return err
		}
		documents, err := runner.Library(x.life)
		if err != nil {
			return fmt.Errorf("%w: %w", errCorpusUnreadable, err)
		}
		return libraryProblem(show(x, documents))
	}
}

// byName returns the options for the corpus that the URL names.
func (c *catalog) byName(x *exchange) (host.RunOptions, error) {
	options := c.defaults
	options.Corpus = c.named()[x.request.PathValue("corpus")]
	if options.Corpus == "" {
		return options, refuse(http.StatusNotFound, "no_such_corpus", "there is no corpus of that name").advise("GET /v1/corpora lists them")
	}
	return options, nil
}

// named returns each corpus by the name that the log has for it.
func (c *catalog) named() map[string]string {
	corpora := map[string]string{}
	if c.defaults.Corpus != "" {
		corpora[filepath.Base(c.defaults.Corpus)] = c.defaults.Corpus
	}
	for _, name := range c.corpora {
		corpora[name] = name
	}
	return corpora
}

func (s *Server) listCorpora(x *exchange) error {
	return x.reply(map[string][]string{"corpora": slices.Sorted(maps.Keys(s.catalog.named()))})
}

func libraryProblem(err error) error {
	switch {
	case errors.Is(err, host.ErrNoDocument):
		return refuse(http.StatusNotFound, "no_such_document", "%v", err)
	case errors.Is(err, host.ErrNotRetrieved):
		return refuse(http.StatusForbidden, "corpus_withheld", "%v", err)
	case errors.Is(err, host.ErrWithheld):
		return refuse(http.StatusGone, "corpus_erased", "the run's copy of its corpus was erased")
	case errors.Is(err, host.ErrSpan):
		return refuse(http.StatusUnprocessableEntity, "no_such_span", "%v", err)
	}
	return err
}

func (s *Server) showQuotes(x *exchange, review *host.Review) error {
	documents, err := s.libraryOf(x, review)
	if err != nil {
		return libraryProblem(err)
	}
	quotes, err := documents.Quotes(review.Result)
	if err != nil {
		return err
	}
	return x.reply(map[string]any{"quotes": quotes})
}

func showContents(x *exchange, documents *host.Library) error {
	query := library.Query{Limit: defaultPage}
	err := x.parameters(parameters{"name": text(&query.Name), "after": text(&query.After), "limit": count(&query.Limit, maxPage)})
	if err != nil {
		return err
	}
	contents, err := documents.Contents(query)
	if err != nil {
		return err
	}
	return x.reply(contents)
}

func showExcerpt(x *exchange, documents *host.Library) error {
	var id string
	var span abi.Span
	var around int
	err := x.parameters(parameters{"doc_id": text(&id), "start": offset(&span[0]), "end": offset(&span[1]), "around": count(&around, library.MaxAround)})
	if err != nil {
		return err
	}
	excerpt, err := documents.Excerpt(id, span, around)
	if err != nil {
		return err
	}
	return x.reply(excerpt)
}

func offset(into *int) parameter {
	return func(value string) string {
		n, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return "a whole number from 0"
		}
		*into = int(n)
		return ""
	}
}

func showOriginal(x *exchange, documents *host.Library) error {
	var id string
	if err := x.parameters(parameters{"doc_id": text(&id)}); err != nil {
		return err
	}
	file, err := documents.PDF(id)
	if err != nil {
		return err
	}
	x.Header().Set("Content-Type", "application/pdf")
	_, err = io.Copy(x, file)
	return err
}
