package host_test

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
	"github.com/spanseal/spanseal/host/workspace"
)

// The released project has three questions, a search, an agent's conversation and
// two calls, of which the release found one not to be as pinned.
const (
	releasedRuns = 7
	agentRun     = "bbb5721b5434"
	unpinnedRun  = record.RunIDPrefix + "e951b7864448"
)

// releasedProject opens a copy of a project as the release of format 1 left it:
// documents, spanseal.yaml, a lock, an artifacts folder, its signature, and both
// kinds of export. The cache is empty.
func releasedProject(t *testing.T) *desk.Desk {
	d := desk.New(t, nil)
	packed, err := zstd.NewReader(strings.NewReader(desk.ContentOf(t, "testdata/format1/project.tar.zst")))
	d.OK(err)
	defer packed.Close()
	for files := tar.NewReader(packed); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		d.OK(err)
		switch path := d.Path(header.Name); header.Typeflag {
		case tar.TypeDir:
			d.OK(os.MkdirAll(path, 0o700))
		case tar.TypeLink:
			d.OK(os.Link(d.Path(header.Linkname), path))
		default:
			content, err := io.ReadAll(files)
			d.OK(err)
			d.OK(os.WriteFile(path, content, header.FileInfo().Mode()))
		}
	}
	d.Reopen()
	return d
}

func vouched(d *desk.Desk, depth audit.Depth) audit.Options {
	return audit.Options{Depth: depth, Pins: []string{d.Path("spanseal.lock")}, Keys: []string{d.Path("operator.pub")}}
}

func TestWhatFormat1StoredStillOpens(t *testing.T) {
	d := releasedProject(t)
	for _, stored := range []struct {
		name  string
		depth audit.Depth
	}{
		{"artifacts", audit.Replay}, {"artifacts", audit.ReplayFrozen},
		{"with-corpus.zip", audit.Replay}, {"without-corpus.zip", audit.Verify},
	} {
		audits, err := audit.Runs(t.Context(), d.Host, []string{d.Path(stored.name)}, vouched(d, stored.depth))
		d.OK(err)
		for _, checked := range audits {
			verdict, depth := audit.Passed, stored.depth
			if strings.HasPrefix(checked.RunID, unpinnedRun) {
				verdict, depth = audit.NotAsPinned, audit.Verify
			}
			if checked.Verdict != verdict || checked.Depth != depth || len(audits) != releasedRuns {
				t.Errorf("%s, %s, of %d runs: %s %q", stored.name, stored.depth, len(audits), checked.Verdict, checked.Reasons)
			}
		}
	}

	listed, _, err := runs.List(t.Context(), d.Host, runs.Query{})
	d.OK(err)
	if len(listed) != releasedRuns || listed[0].SealedAt.UTC().Format(time.DateTime) != "2027-01-02 14:09:51" {
		t.Fatalf("the folder lists %+v", listed)
	}
	review, err := d.Review(t.Context(), agentRun)
	d.OK(err)
	defer review.Close()
	const answer = "Invoices are kept for seven years after the end of the financial year.\nInvoices are kept seven years. (derived)"
	if *review.Answer != answer || len(review.Claims) != 5 {
		t.Errorf("the agent's run has %d claims and the answer %q", len(review.Claims), *review.Answer)
	}

	_, err = audit.ExportFile(t.Context(), d.Host, d.Path("again.zip"), []string{d.Path("artifacts")}, audit.ExportOptions{WithCorpus: true})
	d.OK(err)
	if desk.ContentOf(t, d.Path("again.zip")) != desk.ContentOf(t, d.Path("with-corpus.zip")) {
		t.Error("the same runs give another export")
	}

	// The release's modules are in the artifacts folder, and nowhere else.
	pins := audit.Options{Depth: audit.Replay, Pins: []string{d.Path("spanseal.lock")}}
	for corpus, question := range map[string]string{"default": "How long are invoices kept?", "office": "How much is the deposit for a ladder?"} {
		result, err := d.Ask(t.Context(), question, host.RunOptions{Corpus: corpus})
		d.OK(err)
		desk.WantRun(t, result, record.Answered)
		if verdicts := d.Verdicts(pins, result.RunDir); verdicts[0] != audit.Passed {
			t.Errorf("a new run on %s under the old lock is %s", corpus, verdicts[0])
		}
	}
}

func TestOnlyLockingMovesAPinnedFirstPartyModule(t *testing.T) {
	d := releasedProject(t)
	const question = "How long are invoices kept?"
	lexicalOf := func(result *host.Result, err error) record.Digest {
		t.Helper()
		d.OK(err)
		review, err := d.Review(t.Context(), result.RunID)
		d.OK(err)
		defer review.Close()
		lexical, _ := review.Run.Meta.Descriptor.Plugin("lexical")
		return lexical.Module
	}
	// A project that never read a PDF has no copy of the extractor that it pins.
	extract, _ := filepath.Glob(d.Path("artifacts/blobs/*/7eedc6655374*"))
	d.OK(os.Remove(extract[0]))
	pinned := lexicalOf(d.Ask(t.Context(), question, host.RunOptions{}))
	if !strings.Contains(desk.ContentOf(t, d.Path("spanseal.lock")), string(pinned)) {
		t.Fatalf("the run used %s, which the lock does not pin", pinned)
	}

	d.OK(os.RemoveAll(d.Path("artifacts")))
	d.OK(os.RemoveAll(d.Path("cache")))
	d.Reopen()
	_, err := d.Ask(t.Context(), question, host.RunOptions{})
	if !errors.Is(err, host.ErrPin) || !strings.Contains(host.Hint(err), "spanseal lock") {
		t.Fatalf("without the pinned module: %v; %s", err, host.Hint(err))
	}
	_, err = d.Lock(t.Context())
	d.OK(err)
	d.Reopen()
	if lexicalOf(d.Ask(t.Context(), question, host.RunOptions{})) == pinned {
		t.Error("locking again kept the old module")
	}
}

func TestAddingOrRemovingSettingsLeavesAFirstPartyPin(t *testing.T) {
	d := releasedProject(t)
	w, err := workspace.Open(d.Options())
	d.OK(err)
	defer w.Close()
	pinned := func() record.Digest {
		var lock record.Lock
		d.OK(record.Unmarshal([]byte(desk.ContentOf(t, d.Path("spanseal.lock"))), &lock))
		return lock.Plugins["extract"].Module
	}
	released := pinned()
	_, err = w.Remove(t.Context(), "extract")
	d.OK(err)
	if pinned() != released {
		t.Fatal("removing moved the pin")
	}
	_, err = w.Add(t.Context(), workspace.Addition{Source: "extract"})
	d.OK(err)
	if pinned() != released {
		t.Error("adding moved the pin")
	}
}
