package audit_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/archive"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

// office is an operator's folder and key. Its plugin "dice" gives another result
// each time, as a model may, once during has returned.
type office struct {
	*desk.Desk
	notary audit.Notary
	signed audit.Options
	during func()
}

func newOffice(t *testing.T) *office {
	o := &office{during: func() {}}
	var throws atomic.Int64
	dice := desk.GoPlugin("dice", abi.KindTool, func(struct{}) int64 {
		o.during()
		return throws.Add(1)
	})
	o.Desk = desk.New(t, map[string]string{"echo.wasm": "echo", "spanseal.yaml": "plugins: {echo: {path: echo.wasm}}"}, dice)
	must.Get(audit.GenerateKey(o.Path("key"), o.Path("key.pub")))
	o.notary.Key, o.signed.Keys = must.Get(audit.LoadKey(o.Path("key"), nil)), []string{o.Path("key.pub")}
	return o
}

func (o *office) call(input string) *host.Result {
	return must.Get(o.NewRunner(host.RunOptions{}).Call(o.T.Context(), host.Call{Plugin: "echo", Function: "run", Input: []byte(input)}))
}

func (o *office) throw() *host.Result {
	return must.Get(o.NewRunner(host.RunOptions{}).Call(o.T.Context(), host.Call{Plugin: "dice", Function: "run", Input: []byte("{}")}))
}

func (o *office) checkpoint() string {
	path := o.Path(rand.Text())
	must.Do(must.Get(o.notary.Checkpoint(o.T.Context(), o.Host)).WriteFile(path))
	return path
}

func (o *office) export(period audit.Period) string {
	path := o.Path(rand.Text())
	period.Notary = o.notary
	must.Get(audit.ExportPeriodFile(o.T.Context(), o.Host, path, period, audit.ExportOptions{WithCorpus: true}))
	return path
}

// expect requires the verdicts of an audit: those of the runs in order of name, and
// then the log's.
func (o *office) expect(name string, options audit.Options, want string) *audit.Report {
	o.T.Helper()
	report := must.Get(audit.Inspect(o.T.Context(), o.Host, []string{name}, options))
	var verdicts []string
	for _, run := range report.Runs {
		verdicts = append(verdicts, string(run.Verdict))
	}
	slices.Sort(verdicts)
	got := strings.Join(verdicts, " ")
	for _, log := range report.Logs {
		got += ", log " + string(log.Verdict)
	}
	if got != want {
		o.T.Fatalf("got %q, want %q: %+v", got, want, report)
	}
	return report
}

func TestARunThatIsLeftOutIsNamed(t *testing.T) {
	o := newOffice(t)
	var tries []*host.Result
	for range 3 {
		tries = append(tries, o.throw())
	}
	log := o.expect(o.export(audit.Period{}), o.signed, "passed passed passed, log passed").Logs[0]
	if len(log.Varied) != 1 || len(log.Varied[0]) != 3 || log.Askings != 3 || log.Signed != log.Size {
		t.Errorf("the tries are not shown as such: %+v", log)
	}

	end, kept := time.Now(), audit.Options{Checkpoints: []string{o.checkpoint()}}
	o.call("after the period")
	must.Do(os.RemoveAll(tries[0].RunDir))
	ctx := host.WithCaller(t.Context(), host.Caller{Name: "mallory"})
	must.Get(store.Open(o.Path("artifacts")).Remove(ctx, []string{tries[1].RunID}, false))
	gaps := o.expect(o.export(audit.Period{Until: end}), o.signed, "missing passed removed, log passed").Runs[1:]
	if gaps[0].RunID != tries[0].RunID || gaps[1].RunID != tries[1].RunID || !strings.Contains(gaps[1].Reasons[0], "removed by mallory") {
		t.Errorf("%+v", gaps)
	}

	// The operator may thin their own folder, until someone holds them to a checkpoint.
	if absent := o.expect(o.Path("artifacts"), audit.Options{}, "passed passed, log passed").Logs[0].Absent; len(absent) != 2 {
		t.Errorf("absent are %q", absent)
	}
	o.expect(o.Path("artifacts"), o.signed, "missing passed passed, log passed")
	o.expect(o.Path("artifacts"), kept, "missing passed passed removed, log passed")
	o.expect(tries[2].RunDir, kept, "passed, log passed")
}

func TestARunThatReachedOutsideIsOwed(t *testing.T) {
	o := newOffice(t)
	var during string
	var end time.Time
	o.during = func() { during, end = o.export(audit.Period{}), time.Now() }
	o.throw()
	o.expect(during, o.signed, "unfinished, log passed")
	o.call("later")
	// The run itself belongs to the next period.
	o.expect(o.export(audit.Period{Until: end}), o.signed, ", log passed")
	o.expect(o.export(audit.Period{Since: end}), o.signed, "passed passed, log passed")
}

func TestASecondHistoryIsCaughtByAKeptCheckpoint(t *testing.T) {
	o := newOffice(t)
	o.call("first")
	must.Do(os.CopyFS(o.Path("before"), os.DirFS(o.Path("artifacts/log"))))
	awkward := o.call("awkward")
	kept := audit.Options{Keys: o.signed.Keys, Checkpoints: []string{o.checkpoint()}}
	o.call("third")
	start := time.Now()
	o.call("fourth")
	o.expect(o.export(audit.Period{Since: start}), kept, "passed, log passed")

	must.Do(os.RemoveAll(awkward.RunDir))
	must.Do(os.RemoveAll(o.Path("artifacts/log")))
	must.Do(os.Rename(o.Path("before"), o.Path("artifacts/log")))
	o.expect(o.export(audit.Period{}), kept, "passed, log rewritten")
	o.call("harmless")
	rewritten := o.export(audit.Period{})
	o.expect(rewritten, o.signed, "passed passed, log passed")
	o.expect(rewritten, kept, "passed passed, log rewritten")

	o.expect(rewritten, newOffice(t).signed, "unknown_signer unknown_signer, log unknown_signer")
	must.Get(audit.ExportFile(t.Context(), o.Host, o.Path("plain.zip"), []string{rewritten}, audit.ExportOptions{WithCorpus: true}))
	o.expect(o.Path("plain.zip"), audit.Options{Checkpoints: kept.Checkpoints}, "passed passed, log could_not_check")
}

// contentsOf opens an export for editing.
func contentsOf(t *testing.T, path string) archive.Contents {
	export := must.Get(archive.Open(path))
	t.Cleanup(func() { export.Close() })
	contents := archive.Contents{Log: export.Log}
	for _, id := range export.IDs {
		contents.Runs = append(contents.Runs, must.Get(export.Run(id)))
	}
	return contents
}

// changed returns a run with one of its files changed, and a manifest to match.
func changed(run archive.Run, name string, change func([]byte) []byte) archive.Run {
	manifest, _, err := store.ReadManifest(run.FS)
	must.Do(err)
	files := fstest.MapFS{}
	for name := range manifest.Files {
		files[name] = &fstest.MapFile{Data: must.Get(fs.ReadFile(run.FS, name))}
	}
	files[name].Data = change(files[name].Data)
	manifest.Files[name] = record.Sum(files[name].Data)
	files[record.ManifestFile] = &fstest.MapFile{Data: append(must.Get(record.Marshal(manifest)), '\n')}
	return archive.Run{ID: run.ID, FS: files}
}

func TestEveryEditOfAnExportsRunsIsCaught(t *testing.T) {
	o := newOffice(t)
	o.call("of another period")
	outsider, start := contentsOf(t, o.export(audit.Period{})).Runs[0], time.Now()
	o.call("first")
	o.throw()
	sound := contentsOf(t, o.export(audit.Period{Since: start}))
	write := func(contents archive.Contents) string {
		var zip bytes.Buffer
		must.Do(archive.Write(t.Context(), &zip, contents))
		must.Do(os.WriteFile(o.Path("edited.zip"), zip.Bytes(), 0o600))
		return o.Path("edited.zip")
	}
	o.expect(write(sound), o.signed, "passed passed, log passed")

	editOnce := func(t *rapid.T) {
		edited, i := archive.Contents{Runs: slices.Clone(sound.Runs), Log: maps.Clone(sound.Log)}, rapid.IntRange(0, 1).Draw(t, "run")
		switch rapid.SampledFrom([]string{"drop", "add", "swap", "change", "producer", "period"}).Draw(t, "edit") {
		case "drop":
			edited.Runs = slices.Delete(edited.Runs, i, i+1)
		case "add":
			edited.Runs = append(edited.Runs, outsider)
		case "swap":
			edited.Runs[i].FS = edited.Runs[1-i].FS
		case "change":
			name := rapid.SampledFrom([]string{record.SpecFile, record.PlanFile, record.TraceFile, record.MetaFile, record.VerifyFile}).Draw(t, "file")
			edited.Runs[i] = changed(edited.Runs[i], name, func(data []byte) []byte {
				data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] ^= 1
				return data
			})
		case "producer": // which the run's id does not cover
			edited.Runs[i] = changed(edited.Runs[i], record.MetaFile, func(data []byte) []byte {
				return bytes.Replace(data, []byte(`"producer":"`), []byte(`"producer":"x`), 1)
			})
		case "period":
			edited.Log["period"] = bytes.Replace(edited.Log["period"], fmt.Append(nil, "Z\n", time.Now().UTC().Year()), []byte("Z\n2999"), 1)
		}
		report := must.Get(audit.Inspect(context.Background(), o.Host, []string{write(edited)}, o.signed))
		if !slices.ContainsFunc(report.Verdicts(), audit.Verdict.Failed) {
			t.Fatalf("%+v", report)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			editOnce(t)
		}
	})
}

func TestEntriesOfAnExportAsCSV(t *testing.T) {
	o := newOffice(t)
	o.call("before")
	start := time.Now()
	ctx := host.WithCaller(t.Context(), host.Caller{Name: "=cmd()", Labels: map[string]string{"ticket": "Ü,1"}})
	must.Get(o.Log().Append(ctx, host.LogEntry{Event: host.EventUsers, Subject: "add ada"}))
	var text strings.Builder
	must.Do(audit.WriteCSV(&text, audit.Entries(o.export(audit.Period{Since: start}), host.LogQuery{})))
	rows := strings.Split(text.String(), "\r\n")
	if len(rows) != 3 || !strings.HasPrefix(rows[0], "\ufeffindex,time,caller") || !strings.Contains(rows[1], `Z,'=cmd(),users,,,,,add ada,"ticket=Ü,1"`) {
		t.Errorf("%q", rows)
	}
	if err := audit.WriteCSV(io.Discard, audit.Entries(t.TempDir(), host.LogQuery{})); err == nil {
		t.Error("a folder with no log has entries")
	}
}

func TestAPeriodWithAWithdrawalIsExported(t *testing.T) {
	o := newOffice(t)
	ask := func(question string, texts ...string) {
		must.Get(o.Ask(t.Context(), question, host.RunOptions{Preset: "lexical", Documents: desk.Texts(texts...)}))
	}
	const invoices, salary = "Invoices are kept for seven years.", "Ada earns a salary of ninety crowns."
	ask("How long are invoices kept?", invoices, salary)
	end := time.Now()
	ask("What salary does Ada earn?", invoices, salary)
	o.Put("spanseal.yaml", "")
	o.Reopen()
	must.Get(runs.Withdraw(t.Context(), o.Host, "b", false))
	ask("How long are invoices kept?", invoices)
	export := o.export(audit.Period{})
	for _, run := range o.expect(export, audit.Options{Depth: audit.Replay}, "could_not_check passed removed, log passed").Runs {
		if run.Verdict.Failed() || (run.Verdict == audit.CouldNotCheck) != (run.Withdrawal != nil) {
			t.Errorf("%+v", run)
		}
	}
	// A period that ended before the withdrawal still has its entry.
	if kept := o.expect(o.export(audit.Period{Until: end}), o.signed, "passed, log passed").Runs[0]; kept.Withdrawal == nil {
		t.Errorf("%+v", kept)
	}
	if !o.expect(export, audit.Options{Keys: o.signed.Keys, AllowRemoved: true}, "passed passed, log passed").Passed() {
		t.Error("the period does not pass")
	}
	if removed := o.expect(export, o.signed, "passed passed removed, log passed").Runs[2]; !strings.Contains(removed.Reasons[0], "to withdraw a document") {
		t.Errorf("%+v", removed)
	}
	if strings.Contains(desk.ContentOf(t, export), "ninety crowns") {
		t.Error("the export has the withdrawn text")
	}
}

func TestAnErasureNeedsItsWithdrawal(t *testing.T) {
	o := newOffice(t)
	ask := func(texts ...string) *host.Result {
		return must.Get(o.Ask(t.Context(), "How long are invoices kept?", host.RunOptions{Preset: "lexical", Documents: desk.Texts(texts...)}))
	}
	kept, other := ask("Invoices are kept for seven years.", "Ada earns ninety crowns."), ask("Invoices are kept for ten years.")
	o.checkpoint()
	o.Put("spanseal.yaml", "")
	o.Reopen()
	withdrawal := *must.Get(runs.Withdraw(t.Context(), o.Host, "b", false)).Entry
	o.expect(kept.RunDir, audit.Options{}, "passed")
	o.expect(kept.RunDir, o.signed, "not_logged, log passed")
	o.checkpoint()
	o.expect(kept.RunDir, o.signed, "passed, log passed")

	review := must.Get(o.Review(t.Context(), other.RunDir))
	listing, _ := review.Corpus()
	review.Close()
	for _, entry := range []int64{withdrawal, 0, 1000, -1} {
		_ = os.Remove(filepath.Join(other.RunDir, record.ErasureFile))
		must.Do(store.Open(o.Path("artifacts")).Erase(map[string]record.Erasure{other.RunDir: {Entry: entry, Blobs: []record.Digest{listing.Text.Shards[0].Blob}}}))
		o.expect(other.RunDir, audit.Options{}, "not_logged")
	}
	must.Do(os.RemoveAll(o.Path("artifacts/log")))
	o.expect(kept.RunDir, audit.Options{}, "could_not_check")
}

func TestARemovalCountsOnceItIsSigned(t *testing.T) {
	o := newOffice(t)
	gone := o.call("first")
	o.call("second")
	options := audit.Options{Keys: o.signed.Keys, Checkpoints: []string{o.checkpoint()}, AllowRemoved: true}
	must.Get(store.Open(o.Path("artifacts")).Remove(t.Context(), []string{gone.RunID}, false))
	o.expect(o.Path("artifacts"), options, "missing passed, log passed")
	o.expect(o.Path("artifacts"), o.signed, "missing passed, log passed")
	o.checkpoint()
	o.expect(o.Path("artifacts"), options, "passed, log passed")
	options.AllowRemoved = false
	if report := o.expect(o.Path("artifacts"), options, "passed removed, log passed"); report.Passed() || slices.ContainsFunc(report.Verdicts(), audit.Verdict.Failed) {
		t.Error("a removal is neither a pass nor a failure")
	}
}

func TestADamagedRunIsLeftOutOfItsPeriod(t *testing.T) {
	o := newOffice(t)
	damaged := o.call("first")
	o.call("second")
	must.Do(os.Remove(filepath.Join(damaged.RunDir, record.PlanFile)))
	exported := must.Get(audit.ExportPeriodFile(t.Context(), o.Host, o.Path("period.zip"), audit.Period{Notary: o.notary}, audit.ExportOptions{}))
	if len(exported.Runs) != 1 || len(exported.Warnings) != 1 || !strings.Contains(exported.Warnings[0], damaged.RunID) {
		t.Errorf("%+v", exported)
	}
	o.expect(o.Path("period.zip"), o.signed, "missing passed, log passed")
}

func TestAnEntryThatIsDatedIntoAnExportedPeriodIsCaught(t *testing.T) {
	o := newOffice(t)
	o.call("first")
	end := time.Now()
	january := o.export(audit.Period{Until: end})
	o.call("awkward")
	o.call("second")
	kept := audit.Options{Keys: o.signed.Keys, Checkpoints: []string{january}}
	o.expect(o.export(audit.Period{Since: end}), kept, "passed passed, log passed")

	// The operator's clock said that it was still January.
	const entries = "artifacts/log/entries.jsonl"
	lines := strings.SplitAfter(desk.ContentOf(t, o.Path(entries)), "\n")
	when := regexp.MustCompile(`"time":"[^"]+"`)
	lines[1] = when.ReplaceAllString(lines[1], when.FindString(lines[0]))
	o.Put(entries, strings.Join(lines, ""))
	must.Do(os.RemoveAll(o.Path("artifacts/log/checkpoints")))
	february := o.export(audit.Period{Since: end, Checkpoints: []string{january}})
	if first := o.expect(february, o.signed, "passed, log passed").Logs[0].First; first != 2 {
		t.Errorf("the period begins at entry %d", first)
	}
	o.expect(february, kept, "passed, log bad_time")
	if together := must.Get(audit.Inspect(t.Context(), o.Host, []string{january, february}, o.signed)); !slices.Contains(together.Verdicts(), audit.BadTime) {
		t.Errorf("%+v", together)
	}
}

func TestARunThatLostItsEntryIsNamed(t *testing.T) {
	o := newOffice(t)
	o.call("first")
	kept := audit.Options{Checkpoints: []string{o.checkpoint()}}
	const entries = "artifacts/log/entries.jsonl"
	before := desk.ContentOf(t, o.Path(entries))
	second := o.call("second")
	o.Put(entries, before+`{"index":1,"ti`)
	if unlogged := o.expect(o.Path("artifacts"), kept, "passed passed, log passed").Logs[0].Unlogged; !slices.Equal(unlogged, []string{second.RunID}) {
		t.Errorf("unlogged are %q", unlogged)
	}
}

func TestAClockThatWentBackIsShown(t *testing.T) {
	o := newOffice(t)
	must.Do(store.Open(o.Path("artifacts")).Create())
	o.Put("artifacts/log/entries.jsonl", `{"index":0,"time":"2999-01-01T00:00:00Z","event":"failed","caller":"ada","salt":"x"}`+"\n")
	o.call("after the clock was put right")
	today := must.Get(audit.ExportPeriod(t.Context(), o.Host, io.Discard, audit.Period{Until: time.Now(), Notary: o.notary}, audit.ExportOptions{}))
	if len(today.Runs) != 0 || len(today.Warnings) != 1 || !strings.Contains(today.Warnings[0], "dated 2999") {
		t.Errorf("%+v", today)
	}
	if log := o.expect(o.export(audit.Period{}), o.signed, "passed, log passed").Logs[0]; log.Postdated != 1 {
		t.Errorf("%+v", log)
	}
}
