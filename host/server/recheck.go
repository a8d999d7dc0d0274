package server

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/runs"
)

// A page of rechecks costs as much as that many questions.
const usualRechecks, mostRechecks = 25, 100

// recheck asks a page of past questions again. It seals, logs and sends nothing.
func (s *Server) recheck(x *exchange) error {
	listed, next, err := s.listed(x, usualRechecks, mostRechecks)
	if err != nil {
		return err
	}
	rechecks, err := s.runs.Recheck(x.request.Context(), listed, runs.RecheckOptions{Runner: s.catalog.runnerAgain})
	if err != nil {
		return err
	}
	for i, checked := range rechecks {
		// What stopped a recheck may be any file of the machine.
		if strings.ContainsRune(checked.Reason, filepath.Separator) {
			s.options.Log.Warn("run was not rechecked", "request_id", x.id, "run_id", checked.RunID, "reason", checked.Reason)
			rechecks[i].Reason = seeTheLog
		}
	}
	return x.reply(struct {
		Rechecks []runs.Rechecked `json:"rechecks"`
		Next     string           `json:"next,omitzero"`
	}{rechecks, next})
}

// runnerAgain returns the runner for the corpus and preset that the log names. Such
// a name is never taken for a path.
func (c *catalog) runnerAgain(ctx context.Context, logged host.RunOptions) (*host.Runner, error) {
	options := c.defaults
	options.Preset = logged.Preset
	switch {
	case logged.Documents != nil:
		options.Documents, options.Transient = logged.Documents, true
		return c.host.Runner(ctx, options)
	case slices.Contains(c.corpora, logged.Corpus):
		options.Corpus = logged.Corpus
	case options.Corpus == "" || (logged.Corpus != "" && logged.Corpus != filepath.Base(options.Corpus)):
		return nil, fmt.Errorf("this server does not have its corpus, %.200q", logged.Corpus)
	}
	return c.shared(context.WithoutCancel(ctx), options)
}
