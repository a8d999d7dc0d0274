package report_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/corrections"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/report"
	"github.com/spanseal/spanseal/host/runs"
)

func wantText(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(page, part) {
			t.Errorf("the page lacks %q", part)
		}
	}
}

func TestEveryKindOfRun(t *testing.T) {
	o, ctx := newOffice(t, "the reply"), t.Context()
	docs := host.RunOptions{Corpus: handbook}
	call := func(plugin, input string) string {
		return o.folder(o.runner(host.RunOptions{}).Call(ctx, host.Call{Plugin: plugin, Function: "run", Input: []byte(input)}))
	}
	for name, test := range map[string]struct {
		run  string
		want []string
	}{
		"answered":     {o.handbookRun(), []string{">Answered<", "<mark>Invoices are kept for seven years", "claim rejected", "requested by the reasoner (3)", "2 calls outside the sandbox", "Reading and indexing the documents spent", "claim disposition: see above"}},
		"insufficient": {o.folder(o.host.Ask(ctx, "Who won the cup?", docs)), []string{">Insufficient evidence<"}},
		"near miss":    {o.folder(o.host.Ask(ctx, "Who may sign a lease?", docs)), []string{">Insufficient evidence<", "Closest passages"}},
		"no hits":      {o.folder(o.runner(docs).Search(ctx, "zebra", 1)), []string{`verdict careful`, ">Nothing found<"}},
		"check": {
			o.folder(o.host.Check(ctx, host.Answer{Text: "Invoices are kept for ten years. Payroll records are kept for six years."}, docs)),
			[]string{">Rejected<", `rejected" id="claim-1"`, `validated" id="claim-2"`, "The closest in the sources"},
		},
		"search":      {o.folder(o.runner(docs).Search(ctx, "parental leave", 1)), []string{"found 1 passage in 4 documents", "20 weeks of parental leave"}},
		"call":        {call("echo", "19.90"), []string{">Called<", "19.90</pre>"}},
		"binary call": {call("echo", "\xff\xfe"), []string{"2 bytes, not text"}},
		"large call":  {call("echo", strings.Repeat("é", 20_000)), []string{"é… [38,000 bytes more]"}},
		"effect":      {call("http", `{"url":"`+o.url+`/a"}`), []string{"GET " + o.url + "/a", "status 200", "the reply", "http 127.0.0.1", "replies to 1 recorded effect"}},
		"failed":      {call("fail", "no luck"), []string{">Failed<", "plugin error", "no luck"}},
		"failed request": {
			o.reason("Any luck?", host.RunOptions{Tools: []record.Ref{"fail.run"}},
				func(abi.ReasonInput) abi.ReasonOutput {
					return abi.ReasonOutput{Requests: []abi.ToolRequest{request("fail.run", "no luck")}}
				},
				func(abi.ReasonInput) abi.ReasonOutput { return abi.ReasonOutput{} }),
			[]string{">Failed<", "The record says: fail.run reported: no luck"},
		},
		"interrupted": {
			o.folder(o.host.Ask(ctx, "How long are invoices kept?", host.RunOptions{Corpus: handbook, Budget: host.Budget{Disk: 1}})),
			[]string{">Interrupted<", "budget of disk", "not run"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			page := o.report(test.run)
			wantText(t, page, test.want...)
			if page != o.report(test.run) || strings.Contains(page, o.dir) {
				t.Error("the page depends on more than the run")
			}
		})
	}
}

func TestExports(t *testing.T) {
	o := newOffice(t, "")
	run := o.handbookRun()
	export := func(options audit.ExportOptions) string {
		var archive bytes.Buffer
		_, err := audit.Export(t.Context(), o.host, &archive, []string{run}, options)
		path := filepath.Join(t.TempDir(), "runs.zip")
		o.ok(errors.Join(err, os.WriteFile(path, archive.Bytes(), 0o600)))
		return path
	}
	var undated strings.Builder
	o.ok(report.Write(&undated, o.review(run)))
	if whole := o.report(export(audit.ExportOptions{WithCorpus: true})); whole != undated.String() || strings.Contains(whole, "Corpus withheld") {
		t.Error("a whole export has another report than its run")
	}
	wantText(t, undated.String(), "nothing says when or by whom")
	partial := export(audit.ExportOptions{})
	wantText(t, o.report(partial), "Corpus withheld", "--with-corpus", "<mark>Invoices are kept for seven years")
	if err := report.WriteFile(partial, o.review(partial)); err == nil {
		t.Error("the report replaced the export")
	}
}

func TestWhoAskedAndWhen(t *testing.T) {
	o, run := newOffice(t, ""), ""
	for _, name := range []string{"payroll", "legal"} {
		ctx := host.WithCaller(t.Context(), host.Caller{Name: name})
		run = o.folder(o.host.Ask(ctx, "How long are invoices kept?", host.RunOptions{Corpus: handbook}))
	}
	top, rest, _ := strings.Cut(o.report(run), "</header>")
	wantText(t, top, " UTC</time> by <bdi>payroll</bdi>", "corpus <bdi>handbook</bdi>", "asked 2 times")
	wantText(t, rest, "by <bdi>legal</bdi>")
}

func TestACorrectedAnswerIsNotGreen(t *testing.T) {
	o := newOffice(t, "")
	run := o.folder(o.host.Ask(t.Context(), "How long are invoices kept?", host.RunOptions{Corpus: handbook}))
	wantText(t, o.report(run), "verdict good")
	ctx := host.WithCaller(t.Context(), host.Caller{Name: "legal"})
	_, err := corrections.Add(ctx, o.host, o.review(run), "handbook", corrections.Correction{Kind: corrections.Wrong})
	o.ok(err)
	top, _, _ := strings.Cut(o.report(run), "</header>")
	wantText(t, top, "verdict careful", "<bdi>legal</bdi>, who marked the answer as wrong")
	if strings.Contains(top, "asked 2 times") {
		t.Error("the correction counts as an asking")
	}
}

func TestAJudgedClaimIsNotGreen(t *testing.T) {
	o := newOffice(t, "")
	review := o.review(o.handbookRun())
	review.Claims[0].Basis, review.Claims[0].Line = abi.ByModel, "See [the list](https://example.org)."
	var page strings.Builder
	o.ok(report.Write(&page, review))
	wantText(t, page.String(), `claim careful" id="claim-1"`, "not proved", ">See the list.</h3>")
}

func TestAnErasedCorpusCannotBeAskedFor(t *testing.T) {
	o, docs := newOffice(t, ""), t.TempDir()
	o.ok(os.WriteFile(filepath.Join(docs, "invoices.md"), []byte("Invoices are kept for seven years."), 0o600))
	o.ok(os.WriteFile(filepath.Join(docs, "private.md"), []byte("Salaries rose."), 0o600))
	run := o.folder(o.host.Ask(t.Context(), "How long are invoices kept?", host.RunOptions{Corpus: docs}))
	o.ok(os.Remove(filepath.Join(docs, "private.md")))
	o.reopen()
	_, err := runs.Withdraw(t.Context(), o.host, "private.md", false)
	o.ok(err)
	page := o.report(run)
	wantText(t, page, "Corpus erased", "<mark>Invoices are kept for seven years")
	if strings.Contains(page, "--with-corpus") {
		t.Error("the reader is told to ask for what is gone")
	}
}

func TestTheEndOfWhatWasRetrievedIsMarked(t *testing.T) {
	const rule = "Staff may work abroad."
	o := newOffice(t, "")
	for after, ends := range map[string]bool{"": true, strings.Repeat(" That needs a form.", 20): false} {
		page := o.report(o.reason("May staff work abroad?", host.RunOptions{Documents: []host.Document{{ID: "abroad", Text: rule + after}}},
			func(in abi.ReasonInput) abi.ReasonOutput {
				return abi.ReasonOutput{Claims: []abi.Claim{claim(in, abi.Observed, rule, rule)}}
			}))
		if strings.Contains(page, "passage ends here") != ends || strings.Contains(page, "…</blockquote>") == ends {
			t.Errorf("with %d bytes after the quote, the cut is not marked as it should be", len(after))
		}
	}
}

func TestNothingIsWrittenIntoARun(t *testing.T) {
	o := newOffice(t, "")
	run, other := o.handbookRun(), t.TempDir()
	o.ok(os.CopyFS(other, os.DirFS(run)))
	path := filepath.Join(other, "evidence", "report.html")
	err := report.WriteFile(path, o.review(run))
	if _, missing := os.Stat(path); err == nil || !errors.Is(missing, fs.ErrNotExist) {
		t.Errorf("got %v, and the file is %v", err, missing)
	}
}

func TestClaimsOfEveryStanding(t *testing.T) {
	const sentence = "Card numbers are never stored."
	o := newOffice(t, "")
	page := o.report(o.reason("Are card numbers stored?", host.RunOptions{Documents: []host.Document{{ID: "cards", Text: sentence}}}, func(in abi.ReasonInput) abi.ReasonOutput {
		resting := claim(in, abi.Derived, "card numbers are never stored")
		resting.Supports = []abi.Support{{Ref: "#0", Quote: "numbers are never stored"}}
		return abi.ReasonOutput{Claims: []abi.Claim{
			claim(in, abi.Observed, sentence, sentence), resting,
			claim(in, abi.Assumed, "Nobody pays by card."), claim(in, abi.Observed, "Cards are burnt.", "Cards are burnt."),
		}}
	}))
	top, _, _ := strings.Cut(page, `<section id="assurance">`)
	wantText(t, top, sentence, "(derived", "Nobody pays by card.", "Cards are burnt.")
	wantText(t, page, "Card <mark>numbers are never stored</mark>.", "<b>Limit</b> <bdi>lexical.ground", "claim proposed", "not in the source")
	if strings.Contains(page, "<mark>Cards are burnt") {
		t.Error("an invented quote is marked as if it were found")
	}
}

func TestLongRunIsAbridged(t *testing.T) {
	o := newOffice(t, "")
	review := o.review(o.longRun())
	var page strings.Builder
	o.ok(report.Write(&page, review))
	if events := len(review.Run.Trace.Events); events < 100_000 || page.Len() > 4<<20 {
		t.Errorf("%d events gave a page of %d bytes", events, page.Len())
	}
	wantText(t, page.String(), "the last call", "The last claim.",
		"Not drawn: 2,443 later steps", "Not listed: 44,900 more claims", "more findings, none weightier")
	if listed := strings.Count(page.String(), `<code>echo.run</code> <bdi>again</bdi>`); listed != 2500 {
		t.Errorf("%d calls are listed with their input", listed)
	}
}

func BenchmarkLongRun(b *testing.B) {
	o := newOffice(b, "")
	review := o.review(o.longRun())
	for b.Loop() {
		o.ok(report.Write(io.Discard, review))
	}
}
