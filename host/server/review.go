package server

import (
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/report"
	"github.com/spanseal/spanseal/host/runs"
)

const defaultPage, maxPage = 50, 1000

// listed returns the page of askings that a request selects.
func (s *Server) listed(x *exchange, usual, most int) (listed []runs.Entry, next string, err error) {
	query := runs.Query{Limit: usual}
	err = x.parameters(parameters{
		"after": text(&query.After), "outcome": text(&query.Outcome), "module": text(&query.Module), "document": text(&query.Document),
		"q": text(&query.Text), "caller": text(&query.Caller), "corpus": text(&query.Corpus), "cites": text(&query.Cites),
		"since": instant(&query.Since), "until": instant(&query.Until), "limit": count(&query.Limit, most),
	})
	if err != nil {
		return nil, "", err
	}
	listed, next, err = s.runs.List(x.request.Context(), s.own(x, query))
	if errors.Is(err, runs.ErrQuery) {
		err = invalid("invalid_request", err)
	}
	return listed, next, err
}

func (s *Server) listRuns(x *exchange) error {
	listed, next, err := s.listed(x, defaultPage, maxPage)
	if err != nil {
		return err
	}
	for i := range listed {
		listed[i].RunDir = ""
	}
	return x.reply(struct {
		Runs []runs.Entry `json:"runs"`
		Next string       `json:"next,omitzero"`
	}{listed, next})
}

// locate returns the folder of the run that the URL names. The id itself never
// goes to a method of the host that would also take a path.
func (s *Server) locate(x *exchange) (string, error) {
	dir, err := runs.Dir(s.host, x.request.PathValue("id"))
	if err != nil {
		return "", problemOf(err)
	}
	x.runID = x.request.PathValue("id")
	return dir, nil
}

// reviewing shows a run only once it has been verified.
func (s *Server) reviewing(show func(*exchange, *host.Review) error) func(*exchange) error {
	return func(x *exchange) error {
		dir, err := s.locate(x)
		if err != nil {
			return err
		}
		review, err := s.host.Review(x.request.Context(), dir)
		if damaged := errors.Is(err, host.ErrDamaged); damaged || err == nil {
			s.runs.Mark(x.runID, damaged)
		}
		if err != nil {
			return err
		}
		defer review.Close()
		return show(x, review)
	}
}

func showRun(x *exchange, review *host.Review) error { return x.reply(withoutDir(review.Result)) }

func showManifest(x *exchange, review *host.Review) error {
	return showFile(x, review, record.ManifestFile, "application/json")
}

func showTrace(x *exchange, review *host.Review) error {
	return showFile(x, review, record.TraceFile, "application/jsonl")
}

func showFile(x *exchange, review *host.Review, name, contentType string) error {
	file, err := review.Files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	x.Header().Set("Content-Type", contentType)
	_, err = io.Copy(x, file)
	return err
}

func showReport(x *exchange, review *host.Review) error {
	entries, err := review.Entries()
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry host.LogEntry) bool { return !x.who.ReadsAll() && entry.Caller != x.who.Name })
	x.Header().Set("Content-Type", "text/html; charset=utf-8")
	// The report brings the rest of its policy with it.
	x.Header().Set("Content-Security-Policy", "sandbox; frame-ancestors 'none'")
	return report.Write(x, review, entries...)
}

// exportOptions reads the parameters of every export, and any others that are known.
func (s *Server) exportOptions(x *exchange, known parameters) (options audit.ExportOptions, err error) {
	known["with_corpus"], known["with_context"] = truth(&options.WithCorpus), truth(&options.WithContext)
	if err := x.parameters(known); err != nil {
		return options, err
	}
	if options.WithCorpus && !s.options.ExportCorpus {
		return options, refuse(http.StatusForbidden, "corpus_withheld", "this server does not hand out its corpora").advise("its operator may allow exports that hold the corpus")
	}
	return options, nil
}

func (s *Server) export(x *exchange) error {
	options, err := s.exportOptions(x, parameters{})
	if err != nil {
		return err
	}
	dir, err := s.locate(x)
	if err != nil {
		return err
	}
	// Whoever has the id of another's run can find out what they asked, by asking.
	options.Discreet = !x.who.ReadsAll()
	x.Header().Set("Content-Type", "application/zip")
	x.Header().Set("Content-Disposition", `attachment; filename="`+x.runID+`.zip"`)
	_, err = audit.Export(x.request.Context(), s.host, x, []string{dir}, options)
	return err
}

func (s *Server) verify(x *exchange) error {
	if err := x.decode(&struct{}{}); err != nil {
		return err
	}
	return s.audit(x, audit.Verify)
}

func (s *Server) replay(x *exchange) error {
	var request struct {
		Frozen bool `json:"frozen"`
	}
	if err := x.decode(&request); err != nil {
		return err
	}
	if request.Frozen {
		return s.audit(x, audit.ReplayFrozen)
	}
	return s.audit(x, audit.Replay)
}

func (s *Server) audit(x *exchange, depth audit.Depth) error {
	dir, err := s.locate(x)
	if err != nil {
		return err
	}
	audits, err := audit.Runs(x.request.Context(), s.host, []string{dir}, audit.Options{Depth: depth})
	if err != nil {
		return err
	}
	checked := audits[0]
	checked.RunID = x.runID
	if checked.Verdict != audit.CouldNotCheck {
		s.runs.Mark(x.runID, checked.Verdict == audit.Damaged)
	}
	if checked.Verdict != audit.Passed {
		s.options.Log.Warn("run did not pass", "request_id", x.id, "run_id", x.runID, "verdict", checked.Verdict, "reasons", strings.Join(checked.Reasons, "; "))
		hidePaths(&checked, dir)
	}
	return x.reply(struct {
		audit.Result
		Location string `json:"location,omitzero"`
	}{Result: checked})
}

// hidePaths rewords an audit of the run in dir. Damage is to the run's own
// files, but what stopped a check may be any file of the machine.
func hidePaths(checked *audit.Result, dir string) {
	relative := strings.NewReplacer(dir+string(filepath.Separator), "", dir, "the run")
	checked.Findings = slices.Clone(checked.Findings)
	for i, finding := range checked.Findings {
		checked.Findings[i].Message = relative.Replace(finding.Message)
	}
	for i, reason := range checked.Reasons {
		checked.Reasons[i] = relative.Replace(reason)
		if checked.Verdict == audit.CouldNotCheck && strings.ContainsRune(reason, filepath.Separator) {
			checked.Reasons[i] = seeTheLog
		}
	}
}
