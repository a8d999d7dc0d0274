package host_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

// The stored run of format 1, with the lock and the key that vouch for it. Like
// all in testdata/format1, they are as a release wrote them, and never change.
const (
	storedExport = "testdata/format1/run.zip"
	storedLock   = "testdata/format1/spanseal.lock"
	storedKey    = "testdata/format1/operator.pub"
)

// replayOn replays a run on one engine, with nothing cached.
func replayOn(t *testing.T, interpreter bool, name string, options audit.Options) {
	t.Helper()
	h, err := host.Open(host.Options{ArtifactsDir: t.TempDir(), CacheDir: t.TempDir(), Interpreter: interpreter})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	audits, err := audit.Runs(t.Context(), h, []string{name}, options)
	if err != nil {
		t.Fatal(err)
	}
	if checked := audits[0]; len(audits) != 1 || checked.Verdict != audit.Passed || checked.Depth != options.Depth {
		t.Errorf("%s, interpreter %t: %s %q %+v", options.Depth, interpreter, checked.Verdict, checked.Reasons, checked.Divergence)
	}
}

// If this fails, runs that users have sealed no longer check out: mend the
// code, or give the new behaviour a new format or profile.
func TestTheStoredRunOfFormat1StillVerifiesAndReplays(t *testing.T) {
	options := audit.Options{Pins: []string{storedLock}, Keys: []string{storedKey}}
	for _, options.Depth = range []audit.Depth{audit.Verify, audit.ReplayFrozen, audit.Replay} {
		replayOn(t, false, storedExport, options)
	}
	replayOn(t, true, storedExport, options)

	d := desk.New(t, nil)
	review, err := d.Review(t.Context(), storedExport)
	d.OK(err)
	defer review.Close()
	listing, _ := review.Corpus()
	indexed := slices.ContainsFunc(review.Run.Trace.Events, func(e record.Event) bool { return e.Index != nil })
	if s := review.Summary; s.Effects != 1 || s.Validated != 4 || s.Rejected != 2 || s.Proposed != 1 || listing.Extraction.Calls != 1 || !indexed {
		t.Fatalf("the stored run no longer has every part: %+v", s)
	}
	if nans := strings.Repeat("7ff8000000000000 ", 4); !strings.Contains(*review.Answer, nans) {
		t.Errorf("the answer lacks the canonical NaNs:\n%s", *review.Answer)
	}
}

func freshLexicalRun(t *testing.T) string {
	result := desk.New(t, nil).Run("How long are invoices kept?", nil, host.RunOptions{Corpus: "../examples/handbook"})
	desk.WantRun(t, result, record.Answered)
	return result.RunDir
}

func TestAFreshRunReplaysOnTheInterpreter(t *testing.T) {
	replayOn(t, true, freshLexicalRun(t), audit.Options{Depth: audit.Replay})
}

func TestRunsReplayOnArm64(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" || runtime.GOARCH == "arm64" {
		t.Skip("emulates arm64 on Linux, which is slow")
	}
	qemu, binary := testkit.Tool(t, "qemu-aarch64"), filepath.Join(t.TempDir(), "spanseal")
	build := exec.Command("go", "build", "-o", binary, "../cmd/spanseal")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cache := t.TempDir()
	replay := exec.Command(qemu, binary, "replay", storedExport, freshLexicalRun(t), callPlugin(encoderDesk(t), "encoder").RunDir)
	replay.Env = append(os.Environ(), "SPANSEAL_CACHE="+cache, "SPANSEAL_COMPILE=unbounded") // an emulated program cannot start itself
	if out, err := replay.CombinedOutput(); err != nil || !strings.Contains(string(out), "3 runs: 3 passed") {
		t.Fatalf("%v\n%s", err, out)
	}
	if code, _ := filepath.Glob(filepath.Join(cache, "code", "*", "*arm64*", "*")); len(code) == 0 {
		t.Error("no arm64 code was compiled")
	}
}
