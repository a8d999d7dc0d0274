package server

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
)

// DefaultCheckpointEvery is how often a server with a notary signs a log that has grown.
const DefaultCheckpointEvery = time.Hour

// The sizes of a page of the log.
const (
	usualEntries = 100
	mostEntries  = 1000
)

func (s *Server) listEntries(x *exchange) error {
	var query host.LogQuery
	limit := usualEntries
	err := x.parameters(parameters{
		"from": index(&query.From), "since": instant(&query.Since), "until": instant(&query.Until),
		"caller": text(&query.Caller), "event": text(&query.Event), "run_id": text(&query.RunID), "limit": count(&limit, mostEntries),
	})
	if err != nil {
		return err
	}
	if err := query.Validate(); err != nil {
		return invalid("invalid_request", err)
	}
	var page struct {
		Entries []host.LogEntry `json:"entries"`
		Next    *int64          `json:"next"`
	}
	for entry, err := range s.host.Log().Entries(query) {
		if err != nil {
			return err
		}
		if len(page.Entries) == limit {
			page.Next = &entry.Index
			break
		}
		page.Entries = append(page.Entries, entry)
	}
	return x.reply(page)
}

func index(into *int64) parameter {
	return func(value string) string {
		var err error
		if *into, err = strconv.ParseInt(value, 10, 64); err != nil || *into < 0 {
			return "a whole number from 0"
		}
		return ""
	}
}

func (s *Server) showLogState(x *exchange) error {
	state, err := audit.StateOf(s.host)
	if err != nil {
		return err
	}
	return x.reply(struct {
		audit.LogState `json:",embed"` //nolint:staticcheck // it does not know this option of the JSON package
		Exports        bool            `json:"exports"`
	}{state, s.options.Notary != nil})
}

func (s *Server) exportPeriod(x *exchange) error {
	var period audit.Period
	options, err := s.exportOptions(x, parameters{"since": instant(&period.Since), "until": instant(&period.Until)})
	if err != nil {
		return err
	}
	if s.options.Notary == nil {
		return refuse(http.StatusConflict, "no_key", "this server has no key to sign its log").advise("its operator may give it one, or export the period from the command line")
	}
	period.Notary = *s.options.Notary
	x.Header().Set("Content-Type", "application/zip")
	x.Header().Set("Content-Disposition", `attachment; filename="period.zip"`)
	_, err = audit.ExportPeriod(x.request.Context(), s.host, x, period, options)
	if errors.Is(err, audit.ErrPeriod) {
		return invalid("invalid_request", err)
	}
	if errors.Is(err, audit.ErrEmptyLog) {
		return refuse(http.StatusConflict, "empty_log", "%v", audit.ErrEmptyLog)
	}
	return err
}

// keepCheckpoints signs the log on a schedule. The function that it returns signs
// it a last time, and stops.
func (s *Server) keepCheckpoints() (stop func()) {
	if s.options.Notary == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var schedule sync.WaitGroup
	schedule.Go(func() {
		s.options.Notary.Schedule(ctx, s.host, s.options.CheckpointEvery, func(checkpoint *audit.Checkpoint, err error) {
			if err != nil {
				s.options.Log.Error("no checkpoint was made", "error", err.Error(), "hint", host.Hint(err))
				return
			}
			// Wherever this record is sent, it puts the checkpoint beyond this machine's reach.
			s.options.Log.Info("checkpoint", "size", checkpoint.Size, "note", checkpoint.Note)
		})
	})
	return func() {
		cancel()
		schedule.Wait()
	}
}
