package report

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/sheet"
	"github.com/spanseal/spanseal/host/runs"
)

// Period is many askings, oldest first, each with the verdict on its run.
type Period struct {
	// Query chose them, from the places in Names or else from the artifacts folder.
	Query runs.Query
	Names []string
	Rows  []Row
	// Logs are the verdicts on the logs that came with them, and Others those on
	// whatever else did not pass, such as an asking that was never finished.
	Logs   []audit.LogResult
	Others []audit.Result
}

// Row is one asking.
type Row struct {
	runs.Entry
	Verdict audit.Verdict
	Reasons []string
	// Withheld means that the run is without its corpus.
	Withheld bool
}

// NewPeriod lists the askings that a query selects, those of removed and missing
// runs too, and verifies their runs. Names are as for [runs.OpenLister].
func NewPeriod(ctx context.Context, h *host.Host, names []string, query runs.Query) (*Period, error) {
	lister, err := runs.OpenLister(h, names...)
	if err != nil {
		return nil, err
	}
	defer lister.Close()
	query.Absent = true
	entries, _, err := lister.List(ctx, query)
	if err != nil {
		return nil, err
	}
	audits, err := auditsOf(ctx, h, names, entries)
	if err != nil {
		return nil, err
	}
	p := &Period{Query: query, Names: names, Logs: audits.Logs}
	byID := map[string]audit.Result{}
	for _, result := range audits.Runs {
		if earlier, known := byID[result.RunID]; result.RunID == "" && result.Verdict != audit.Passed {
			p.Others = append(p.Others, result)
		} else if !known || earlier.Verdict == audit.Passed {
			byID[result.RunID] = result
		}
	}
	for _, entry := range slices.Backward(entries) {
		p.Rows = append(p.Rows, newRow(entry, byID[entry.RunID]))
	}
	return p, nil
}

// auditsOf checks the log too, since the rows' times and callers are its word.
func auditsOf(ctx context.Context, h *host.Host, names []string, entries []runs.Entry) (audits *audit.Report, err error) {
	if len(names) > 0 {
		return audit.Inspect(ctx, h, names, audit.Options{})
	}
	dirs := map[string]bool{}
	for _, entry := range entries {
		if !entry.Absent {
			dirs[entry.RunDir] = true
		}
	}
	audits = new(audit.Report)
	if len(dirs) > 0 {
		if audits, err = audit.Inspect(ctx, h, slices.Sorted(maps.Keys(dirs)), audit.Options{}); err != nil {
			return nil, err
		}
	}
	audits.Logs = audit.OwnLog(h)
	return audits, nil
}

// newRow is given no result for a run that the audit did not meet.
func newRow(entry runs.Entry, result audit.Result) Row {
	row := Row{entry, result.Verdict, result.Reasons, result.CorpusWithheld}
	switch {
	case row.Verdict == "" && entry.Removed:
		row.Verdict = audit.Removed
	case row.Verdict == "":
		row.Verdict = audit.Missing
	case row.Verdict == audit.Passed && entry.Damaged:
		row.Verdict, row.Reasons = audit.Damaged, []string{"it is not the run that the log names"}
	}
	return row
}

// Verdicts returns every one that the period has, with repeats.
func (p *Period) Verdicts() (verdicts []audit.Verdict) {
	for _, row := range p.Rows {
		verdicts = append(verdicts, row.Verdict)
	}
	return append(verdicts, (&audit.Report{Runs: p.Others, Logs: p.Logs}).Verdicts()...)
}

// WriteCSV writes a row for each asking, which a spreadsheet opens as text.
func (p *Period) WriteCSV(w io.Writer) error {
	// Excel takes 32,767 UTF-16 units in a cell, and spills the rest into other rows.
	const mostInCell = 32_000
	rows, err := sheet.New(w, "time", "caller", "question", "answer", "sources", "verdict", "mode", "outcome", "given_answer", "corpus", "entry", "run_id")
	if err != nil {
		return err
	}
	for _, row := range p.Rows {
		var when, index string
		if !row.SealedAt.IsZero() {
			when = row.SealedAt.Format(time.RFC3339)
		}
		if row.Index != nil {
			index = strconv.FormatInt(*row.Index, 10)
		}
		err := rows.Row(when, row.Caller, clip(row.Question, mostInCell), clip(row.Answer, mostInCell), clip(strings.Join(row.Sources, "\n"), mostInCell),
			string(row.Verdict), string(row.Mode), string(row.Outcome), clip(row.GivenAnswer, mostInCell), row.CorpusName, index, row.RunID)
		if err != nil {
			return err
		}
	}
	return rows.Close()
}

var (
	//go:embed period.html
	periodSource string
	//go:embed period.css
	periodStyle string
)

var periodTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("period").Funcs(wording).Funcs(styling(periodStyle)).Funcs(template.FuncMap{
		"when": func(t time.Time) string { return t.UTC().Format(time.DateTime) },
		"tone": toneOf,
	}).Parse(periodSource))
})

func toneOf(verdict audit.Verdict) string {
	switch verdict {
	case audit.Passed:
		return "good"
	case audit.Removed, audit.CouldNotCheck:
		return "careful"
	}
	return "bad"
}

// periodPage is what the template shows.
type periodPage struct {
	*Period
	Tally    map[audit.Verdict]int
	Callers  map[string]bool
	Withheld int
}

// WriteHTML writes the period as one page, which has no script and loads nothing.
func (p *Period) WriteHTML(w io.Writer) error {
	page := periodPage{Period: p, Tally: map[audit.Verdict]int{}, Callers: map[string]bool{}}
	for _, row := range p.Rows {
		page.Tally[row.Verdict]++
		if row.Caller != "" {
			page.Callers[row.Caller] = true
		}
		if row.Withheld {
			page.Withheld++
		}
	}
	var html bytes.Buffer
	if err := periodTemplate().Execute(&html, page); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	_, err := w.Write(spellOutControls(html.Bytes()))
	return err
}

// WriteFile writes the page as the function [WriteFile] does that of one run.
func (p *Period) WriteFile(path string) error {
	if err := pageFormat.CheckOutput(path); err != nil {
		return err
	}
	var html bytes.Buffer
	if err := p.WriteHTML(&html); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), disk.PrivateFile)
}
