package runs_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/corrections"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

const (
	canary = "zqcanary"
	secret = "The grievance of Zqcanary was upheld in March."
	asked  = "Was the grievance of Zqcanary upheld?"
)

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{16,}`)

// hasCanary looks in bytes as they are, and in what they give when decoded from
// base64 or inflated as the entries of a zip file.
func hasCanary(data []byte, depth int) bool {
	if bytes.Contains(bytes.ToLower(data), []byte(canary)) {
		return true
	}
	if depth == 0 {
		return false
	}
	const zipEntry, headerSize = "PK\x03\x04", 30
	for _, entry := range bytes.Split(data, []byte(zipEntry))[1:] {
		if header := headerSize - len(zipEntry); len(entry) > header {
			start := header + int(entry[22]) + int(entry[24]) // the lengths of its name and its extra field
			inflated, _ := io.ReadAll(flate.NewReader(bytes.NewReader(entry[min(start, len(entry)):])))
			if hasCanary(inflated, depth-1) {
				return true
			}
		}
	}
	return slices.ContainsFunc(base64Run.FindAll(data, -1), func(text []byte) bool {
		decoded, _ := base64.RawStdEncoding.DecodeString(string(text))
		return hasCanary(decoded, depth-1)
	})
}

// canaries lists the files with the canary in the artifacts folder and the cache.
func canaries(d *desk.Desk) (paths []string) {
	d.T.Helper()
	var clean []fs.FileInfo // the many links to one module are read once
	for _, root := range []string{d.Options().ArtifactsDir, d.Options().CacheDir} {
		d.OK(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			info, err := entry.Info()
			if err != nil || slices.ContainsFunc(clean, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }) {
				return err
			}
			data, err := os.ReadFile(path)
			depth := 3
			if len(data) > 1<<20 {
				depth = 0 // a module, its compiled code or a model: no document here is so large
			}
			if hasCanary(data, depth) {
				paths = append(paths, strings.TrimPrefix(path, d.Dir))
			} else {
				clean = append(clean, info)
			}
			return err
		}))
	}
	return paths
}

// reopen stands for a new process. Its cache is the test's own, but for compiled code.
func reopen(d *desk.Desk) {
	d.T.Helper()
	options := d.Options()
	if cache := d.Path("cache"); options.CacheDir != cache {
		d.OK(errors.Join(os.MkdirAll(filepath.Join(options.CacheDir, "code"), 0o700), os.Mkdir(cache, 0o700)))
		_ = os.Symlink(filepath.Join(options.CacheDir, "code"), filepath.Join(cache, "code")) // without it, the test is only slower
		options.CacheDir = cache
	}
	d.OK(d.Close())
	var err error
	d.Host, err = host.Open(options)
	d.OK(err)
}

func withdraw(d *desk.Desk, docID string) *runs.Withdrawal {
	d.T.Helper()
	reopen(d)
	withdrawal, err := runs.Withdraw(d.T.Context(), d.Host, docID, false)
	d.OK(err)
	if left := canaries(d); len(left) > 0 {
		d.T.Errorf("the canary is still in %q", left)
	}
	return withdrawal
}

func wordFile(d *desk.Desk, text string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"_rels/.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r" Target="word/document.xml" ` +
			`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>`,
		"word/document.xml": `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">` +
			`<w:body><w:p><w:r><w:t>` + text + `</w:t></w:r></w:p></w:body></w:document>`,
	} {
		entry, err := archive.Create(name)
		d.OK(err)
		fmt.Fprint(entry, content)
	}
	d.OK(archive.Close())
	return file.String()
}

func TestWithdrawingErasesADocumentAndSparesOtherRuns(t *testing.T) {
	d := office(t)
	reopen(d)
	before := askAs(d, "ada", "", leave)
	d.Put("docs/case.docx", wordFile(d, secret))
	retrieved, other := askAs(d, "ada", "", asked), askAs(d, "ada", "", invoices)
	d.Put("docs/case.docx", wordFile(d, secret+" An appeal followed."))
	later := askAs(d, "ada", "", leave)
	for name, run := range map[string]*host.Result{"runs/kept": retrieved, "runs/old/copies/other": other, "damaged/" + retrieved.RunID + ".1": retrieved} {
		d.OK(os.CopyFS(d.Path("artifacts/"+name), os.DirFS(run.RunDir)))
	}
	if questions(d, runs.Query{Text: canary}) != asked {
		t.Fatal("the canary was not found by a search")
	}
	d.OK(os.Remove(d.Path("docs/case.docx")))
	reopen(d)

	held := canaries(d)
	preview, err := runs.Withdraw(t.Context(), d.Host, "case.docx", true)
	d.OK(err)
	for _, place := range []string{"/artifacts/blobs", "/artifacts/index", "/artifacts/runs/old", "/cache/derived"} {
		if !slices.ContainsFunc(held, func(path string) bool { return strings.HasPrefix(filepath.ToSlash(path), place) }) {
			t.Errorf("the canary was never in %s", place)
		}
	}
	if !slices.Equal(held, canaries(d)) {
		t.Error("a preview erased something")
	}
	done := withdraw(d, "case.docx")
	if len(done.Removed) != 3 || !slices.Contains(done.Removed, retrieved.RunID) || len(done.Kept) != 3 ||
		!slices.Equal(done.Removed, preview.Removed) || !slices.Equal(done.Kept, preview.Kept) {
		t.Errorf("previewed %+v, and did %+v", preview, done)
	}
	var events []host.Event
	for entry, err := range d.Log().Entries(host.LogQuery{From: *done.Entry}) {
		d.OK(err)
		events = append(events, entry.Event)
	}
	if !slices.Equal(events, []host.Event{host.EventWithdrawn, host.EventRemoved}) || len(holding(d, "artifacts/log", "case.docx")) > 0 {
		t.Errorf("the log has %q, or the document's name", events)
	}

	d.Replayed(before, nil)
	_, err = audit.ExportFile(t.Context(), d.Host, d.Path("kept.zip"), []string{other.RunID}, audit.ExportOptions{})
	d.OK(err)
	for _, name := range []string{other.RunID, later.RunID, d.Path("artifacts/runs/old/copies/other"), d.Path("kept.zip")} {
		verified, replayed := d.Verdicts(audit.Options{}, name), d.Verdicts(audit.Options{Depth: audit.Replay}, name)
		if verified[0] != audit.Passed || replayed[0] != audit.CouldNotCheck {
			t.Errorf("%s verifies as %s, and replays as %s", name, verified, replayed)
		}
	}
	review, err := d.Review(t.Context(), other.RunID)
	d.OK(err)
	if *review.Answer != *other.Answer || !desk.HasFinding(review.Result, "corpus_erased") {
		t.Errorf("%+v", review.Result)
	}

	if again := withdraw(d, "case.docx"); again.Entry != nil || len(again.Kept) > 0 {
		t.Errorf("a second time: %+v", again)
	}
	// A run whose corpus has gone still has the passages that it retrieved.
	if second := withdraw(d, "records.md"); !slices.Contains(second.Removed, other.RunID) || len(second.Files) != 1 {
		t.Errorf("another document: %+v", second)
	}
	if _, err := runs.Withdraw(t.Context(), d.Host, "case", true); !errors.Is(err, runs.ErrNotHeld) {
		t.Errorf("a wrong id gave %v", err)
	}
}

func TestWithdrawingCoversAttachments(t *testing.T) {
	const mail = "Subject: Notes\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee within.\r\n--b\r\n" +
		"Content-Type: text/plain\r\nContent-Disposition: attachment; filename=case.txt\r\nContent-Transfer-Encoding: base64\r\n\r\n%s\r\n--b--\r\n"
	for _, docID := range []string{"mail.eml", "mail.eml/case.txt"} {
		d := office(t)
		reopen(d)
		d.Put("docs/mail.eml", fmt.Sprintf(mail, base64.StdEncoding.EncodeToString([]byte(secret))))
		retrieved := askAs(d, "ada", "", asked)
		// This corpus has the attachment only within the message's own file.
		_, err := d.Ask(t.Context(), invoices, host.RunOptions{Exclude: []string{"case.txt"}})
		d.OK(err)
		if done := withdraw(d, docID); !slices.Equal(done.Removed, []string{retrieved.RunID}) || len(done.Kept) != 1 {
			t.Errorf("%s: %+v", docID, done)
		}
	}
}

func TestWithdrawingNamesTheSameTextUnderAnotherID(t *testing.T) {
	d := office(t)
	d.Put("docs/draft.md", secret)
	d.Put("docs/alike.md", strings.Replace(secret, "March", "April", 1))
	askAs(d, "ada", "", invoices)
	d.OK(os.Rename(d.Path("docs/draft.md"), d.Path("docs/case.md")))
	askAs(d, "ada", "", invoices)
	preview, err := runs.Withdraw(t.Context(), d.Host, "case.md", true)
	d.OK(err)
	if !slices.Equal(preview.Copies, []string{"draft.md"}) {
		t.Errorf("the copies are %q", preview.Copies)
	}
	reopen(d)
	if _, err := runs.Withdraw(t.Context(), d.Host, "case.md", false); !errors.Is(err, runs.ErrStillHeld) {
		t.Errorf("withdrawing one id gave %v", err)
	}
	_, err = runs.Withdraw(t.Context(), d.Host, "draft.md", false)
	d.OK(err)
}

func TestWithdrawingErasesEmbeddings(t *testing.T) {
	d := office(t)
	options := d.Options()
	options.ModelsDir = testkit.Models(t)
	d.OK(d.Close())
	var err error
	d.Host, err = host.Open(options)
	d.OK(err)
	reopen(d)
	d.Put("docs/case.md", secret)
	_, err = d.Ask(t.Context(), asked, host.RunOptions{Preset: "semantic"})
	d.OK(err)
	withdraw(d, "case.md")
	// A vector has no canary to look for, so nothing derived may be left at all.
	for _, dir := range []string{"calls", "blobs/sha256"} {
		if left, _ := os.ReadDir(d.Path("cache/derived/" + dir)); len(left) > 0 {
			t.Errorf("%s still has %d files", dir, len(left))
		}
	}
}

func TestWithdrawingSaysWhatStandsInItsWay(t *testing.T) {
	d := office(t)
	reopen(d)
	d.Put("docs/case.md", secret)
	askAs(d, "ada", "", asked)
	other := askAs(d, "ada", "", invoices)
	command, err := host.Open(d.Options())
	d.OK(err)
	defer command.Close()

	stray := filepath.Join(other.RunDir, "notes.txt")
	d.OK(os.WriteFile(stray, []byte(secret), 0o600))
	if _, err := runs.Withdraw(t.Context(), command, "case.md", false); !errors.Is(err, host.ErrDamaged) || questions(d, runs.Query{}) != invoices+" "+asked {
		t.Errorf("beside a damaged run: %v", err)
	}
	d.OK(os.Remove(stray))
	// The desk's own host stands for a server that has read the document.
	for range 2 {
		if _, err := runs.Withdraw(t.Context(), command, "case.md", false); !errors.Is(err, runs.ErrStillHeld) {
			t.Errorf("beside a live host: %v", err)
		}
	}
	withdraw(d, "case.md")

	// The document is still in the corpus, so the same run comes back whole.
	if again := d.Replayed(askAs(d, "ada", "", invoices), nil); again.RunID != other.RunID {
		t.Errorf("got %s, want %s", again.RunID, other.RunID)
	}
	if setAside, _ := os.ReadDir(d.Path("artifacts/damaged")); len(setAside) > 0 {
		t.Error("a run without its corpus was taken to be damaged")
	}
}

func TestWithdrawingReachesTheJournalOfADeadProcess(t *testing.T) {
	var d *desk.Desk
	d = desk.ForClerk(t, func() string {
		// A copy of the folder at this moment is what a kill would leave.
		_ = os.CopyFS(d.Path("killed"), os.DirFS(d.Path("artifacts")))
		return desk.SteadyRate()
	})
	d.Put("docs/secret.note", "A_first_line.\nzqcanary_is_the_rest.\n")
	reopen(d)
	d.Run("One?", nil, host.RunOptions{})
	reopen(d)
	d.OK(errors.Join(os.RemoveAll(d.Path("artifacts")), os.Rename(d.Path("killed"), d.Path("artifacts"))))
	preview, err := runs.Withdraw(t.Context(), d.Host, "secret.note", true)
	d.OK(err)
	if done := withdraw(d, "secret.note"); len(preview.Journals) != 1 || len(done.Journals) > 0 || len(done.Removed)+len(done.Kept) != 1 {
		t.Errorf("previewed %+v, and did %+v", preview, done)
	}
}

// TestWithdrawChild is the process that the next test kills.
func TestWithdrawChild(t *testing.T) {
	dir := os.Getenv("WITHDRAW_IN")
	if dir == "" {
		t.Skip("only as a child")
	}
	h, err := host.Open(host.Options{ArtifactsDir: filepath.Join(dir, "artifacts"), CacheDir: filepath.Join(dir, "cache"), ProjectDir: dir})
	if err == nil {
		_, err = runs.Withdraw(t.Context(), h, "case.md", false)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAWithdrawalThatIsKilledDamagesNothingAndCanBeFinished(t *testing.T) {
	const others = 8
	d := office(t)
	reopen(d)
	interrupted := 0
	for round, step := range []string{"log", "removal", "mark", "erasure"} {
		d.Put("docs/case.md", secret+strings.Repeat("\n", round))
		retrieved := askAs(d, "ada", "", asked)
		var kept []string
		for i := range others {
			kept = append(kept, askAs(d, "ada", "", fmt.Sprint(invoices, i)).RunDir)
		}
		review, err := d.Review(t.Context(), kept[0])
		d.OK(err)
		listing, _ := review.Corpus()
		logged, err := d.Log().Size()
		d.OK(err)
		reopen(d)

		there := func(parts ...string) bool { _, err := os.Stat(filepath.Join(parts...)); return err == nil }
		reached := map[string]func() bool{
			"log":     func() bool { size, _ := d.Log().Size(); return size > logged },
			"removal": func() bool { return !there(retrieved.RunDir) },
			"mark":    func() bool { return there(kept[0], record.ErasureFile) },
			"erasure": func() bool { return !there(kept[0], record.BlobPath(listing.Text.Shards[0].Blob)) },
		}[step]
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWithdrawChild$")
		child.Env = append(os.Environ(), "WITHDRAW_IN="+d.Dir)
		d.OK(child.Start())
		for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(50 * time.Microsecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the child never came to the %s", step)
			}
		}
		_, _ = child.Process.Kill(), child.Wait()

		if len(holding(d, "artifacts/blobs", canary))+len(holding(d, "cache/derived", canary)) > 0 {
			interrupted++
		}
		allPass := func() bool {
			return !slices.ContainsFunc(d.Verdicts(audit.Options{}, kept...), func(v audit.Verdict) bool { return v != audit.Passed })
		}
		if !allPass() {
			t.Errorf("a kill after the %s damaged a run", step)
		}
		withdraw(d, "case.md")
		if !allPass() {
			t.Errorf("finishing after the %s damaged a run", step)
		}
	}
	if interrupted == 0 {
		t.Error("every child had finished before it was killed")
	}
}

func TestWithdrawingErasesTheCorrectionsThatNameTheDocument(t *testing.T) {
	d := office(t)
	review, err := d.Review(t.Context(), askAs(d, "ada", "", invoices).RunID)
	d.OK(err)
	defer review.Close()
	for _, id := range []string{"leave.md", "records.md"} {
		_, err = corrections.Add(t.Context(), d.Host, review, "default", corrections.Correction{Kind: corrections.Passage, DocID: id, Span: &abi.Span{0, 8}})
		d.OK(err)
	}
	d.Reopen()
	_, err = runs.Withdraw(t.Context(), d.Host, "leave.md", false)
	d.OK(err)
	left, err := corrections.List(d.Host, corrections.Query{})
	if err != nil || len(left) != 1 || left[0].DocID != "records.md" {
		t.Errorf("%+v, %v", left, err)
	}
}
