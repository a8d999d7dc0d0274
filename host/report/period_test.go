package report_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/report"
	"github.com/spanseal/spanseal/host/runs"
)

func TestAPeriodHasEveryAskingWithItsVerdict(t *testing.T) {
	const (
		invoices = "How long are invoices kept?"
		formula  = `=HYPERLINK("x"), <script>Größe</script>` + "\nمرحبا"
	)
	d := desk.New(t, map[string]string{"docs/records.md": "Invoices are kept for seven years.\n"})
	ask := func(caller, question string) *host.Result {
		result, err := d.Ask(host.WithCaller(t.Context(), host.Caller{Name: caller}), question, host.RunOptions{Corpus: d.Path("docs")})
		d.OK(err)
		return result
	}
	ask("ada", "Before the period?")
	since := time.Now()
	first := ask("ada", invoices)
	ask("bo", invoices)
	ask("@cy", formula)
	damaged, removed, lost := ask("ada", "Damaged?"), ask("ada", "Removed?"), ask("ada", "Lost?")
	_, err := runs.Remove(t.Context(), d.Host, []string{removed.RunID}, false)
	d.OK(err)
	d.OK(os.Remove(filepath.Join(damaged.RunDir, "plan.json")))
	d.OK(os.RemoveAll(lost.RunDir))

	write := func(query runs.Query, names ...string) (rows [][]string, page string) {
		period, err := report.NewPeriod(t.Context(), d.Host, names, query)
		d.OK(err)
		var sheet, html strings.Builder
		d.OK(period.WriteCSV(&sheet))
		d.OK(period.WriteHTML(&html))
		text, marked := strings.CutPrefix(sheet.String(), "\ufeff")
		rows, err = csv.NewReader(strings.NewReader(text)).ReadAll()
		d.OK(err)
		if !marked || !slices.Equal(rows[0][:6], []string{"time", "caller", "question", "answer", "sources", "verdict"}) {
			t.Fatalf("the sheet starts with %.100q", sheet.String())
		}
		return rows[1:], html.String()
	}
	want := [][]string{
		{"ada", invoices, *first.Answer, "records.md", "passed"},
		{"bo", invoices, *first.Answer, "records.md", "passed"},
		{"'@cy", "'" + formula, "", "", "passed"},
		{"ada", "Damaged?", "", "", "damaged"},
		{"ada", "", "", "", "removed"},
		{"ada", "", "", "", "missing"},
	}
	for _, names := range [][]string{nil, {d.Path("artifacts")}} {
		rows, page := write(runs.Query{Since: since}, names...)
		if !slices.EqualFunc(rows, want, func(row, want []string) bool { return slices.Equal(row[1:6], want) }) {
			t.Errorf("%q gave %q", names, rows)
		}
		if when, err := time.Parse(time.RFC3339, rows[0][0]); err != nil || when.Sub(since).Abs() > time.Minute {
			t.Errorf("the time is %q", rows[0][0])
		}
		for _, text := range []string{"6 askings by 3 callers", "3 passed", "1 damaged", "1 missing", "&lt;script&gt;Größe", "seven years"} {
			if !strings.Contains(page, text) {
				t.Errorf("the page lacks %q", text)
			}
		}
		if strings.Contains(page, "<script") || strings.Contains(page, "Before the period") {
			t.Error("the page has a script, or an asking of another period")
		}
	}

	// An export of chosen runs has no log, and so no times or callers.
	_, err = audit.ExportFile(t.Context(), d.Host, d.Path("one.zip"), []string{first.RunID}, audit.ExportOptions{})
	d.OK(err)
	rows, page := write(runs.Query{Text: "seven"}, d.Path("one.zip"))
	if len(rows) != 1 || !slices.Equal(rows[0][:6], []string{"", "", invoices, *first.Answer, "records.md", "passed"}) || !strings.Contains(page, "left out or erased for 1 asking") {
		t.Errorf("the export gave %q", rows)
	}
}

func TestAPeriodDoesNotPassOnALogThatWasEdited(t *testing.T) {
	d := desk.New(t, map[string]string{"docs/records.md": "Invoices are kept for seven years.\n"})
	_, err := d.Ask(host.WithCaller(t.Context(), host.Caller{Name: "ada"}), "How long are invoices kept?", host.RunOptions{Corpus: d.Path("docs")})
	d.OK(err)
	_, err = audit.GenerateKey(d.Path("key"), d.Path("key.pub"))
	d.OK(err)
	key, err := audit.LoadKey(d.Path("key"), nil)
	d.OK(err)
	_, err = audit.Notary{Key: key}.Checkpoint(t.Context(), d.Host)
	d.OK(err)
	const entries = "artifacts/log/entries.jsonl"
	d.Put(entries, strings.Replace(desk.ContentOf(t, d.Path(entries)), `"ada"`, `"bo"`, 1))
	period, err := report.NewPeriod(t.Context(), d.Host, nil, runs.Query{})
	d.OK(err)
	if verdicts := period.Verdicts(); !slices.Contains(verdicts, audit.Rewritten) {
		t.Errorf("the verdicts are %q", verdicts)
	}
}
