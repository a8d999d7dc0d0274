package host_test

import (
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
)

func TestTheLockPinsEachCorpusFilter(t *testing.T) {
	const projectFile = "corpora:\n  docs: {path: docs, exclude: [drafts.txt]}\n  open: {path: open}\n"
	d := desk.New(t, map[string]string{
		"spanseal.yaml":     projectFile,
		"docs/policy.txt":   "No incident has been reported.",
		"docs/incident.txt": "An incident was reported in May.",
		"docs/drafts.txt":   "A draft.",
		"open/policy.txt":   "All is well.",
	})
	locked, err := d.Lock(t.Context())
	d.OK(err)
	earlier := locked.Lock
	earlier.Corpora = nil
	d.OK(project.WriteLock(d.Path("earlier.lock"), earlier))
	reopen := func() {
		d.OK(d.Close())
		d.Host, err = host.Open(d.Options())
		d.OK(err)
	}
	expect := func(want audit.Verdict, options host.RunOptions) {
		t.Helper()
		result, err := d.Ask(t.Context(), "Was an incident reported?", options)
		d.OK(err)
		if got := d.Verdicts(audit.Options{Pins: []string{locked.Path}}, result.RunDir)[0]; got != want {
			t.Errorf("%+v is %s, want %s", options, got, want)
		}
		if got := d.Verdicts(audit.Options{Pins: []string{d.Path("earlier.lock")}}, result.RunDir)[0]; got != audit.Passed {
			t.Errorf("%+v is %s under a lock without corpora", options, got)
		}
	}
	reopen()
	expect(audit.Passed, host.RunOptions{Corpus: "docs"})
	expect(audit.Passed, host.RunOptions{Corpus: "docs", Exclude: []string{"drafts.txt"}})
	expect(audit.Passed, host.RunOptions{Corpus: d.Path("docs")})
	expect(audit.Passed, host.RunOptions{Corpus: "open"})
	expect(audit.NotAsPinned, host.RunOptions{Corpus: "docs", Exclude: []string{"incident.txt"}})
	expect(audit.NotAsPinned, host.RunOptions{Corpus: "docs", Include: []string{"policy.txt"}})
	expect(audit.NotAsPinned, host.RunOptions{Corpus: d.Path("docs"), Exclude: []string{"incident.txt"}})
	expect(audit.NotAsPinned, host.RunOptions{Corpus: "open", Exclude: []string{"drafts.txt"}})

	d.Put("spanseal.yaml", "corpora:\n  docs: {path: docs}\n  open: {path: open}\n")
	reopen()
	expect(audit.NotAsPinned, host.RunOptions{Corpus: "docs"})
	preview, err := d.PreviewLock(t.Context())
	d.OK(err)
	if len(preview.Changes) != 1 || preview.Changes[0].Pointer != "/corpora/docs" {
		t.Errorf("the changes are %+v", preview.Changes)
	}
}
