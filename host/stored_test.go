package host_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/host/record"
)

var updateStored = flag.Bool("update", false, "build the clerk and record the stored run again; never once its format is released")

// The stored run of format 1, with the lock and the key that vouch for it.
const (
	storedExport = "testdata/format1/run.zip"
	storedLock   = "testdata/format1/spanseal.lock"
	storedKey    = "testdata/format1/operator.pub"
)

func recordStoredRun(t *testing.T) {
	built := filepath.Join(t.TempDir(), "clerk.wasm")
	compile := exec.Command(testkit.Tool(t, "clang"), "--target=wasm32", "-Os", "-msimd128", "-ffreestanding", "-nostdlib",
		"-Wl,--no-entry,--strip-all,-z,stack-size=8192", "-o", built, "testdata/clerk/clerk.c")
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	module, err := toolchain.Pack([]byte(contentOf(t, built)), []byte(contentOf(t, "testdata/clerk/plugin.json")))
	if err == nil {
		err = os.WriteFile("testdata/clerk/clerk.wasm", module, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	d := clerkDesk(t, steadyRate)
	locked, err := d.Lock(t.Context())
	d.ok(err)
	run := []string{d.run(clerkQuestion, nil, host.RunOptions{Seed: 7}).RunDir}
	d.ok(os.RemoveAll(storedKey))
	_, err = host.GenerateKey(d.path("operator.key"), storedKey)
	d.ok(err)
	_, err = d.Sign(t.Context(), d.path("operator.key"), run)
	d.ok(err)
	_, err = d.ExportFile(t.Context(), storedExport, run, host.ExportOptions{WithCorpus: true})
	d.ok(err)
	d.ok(os.WriteFile(storedLock, []byte(contentOf(t, locked.Path)), 0o644))
}

// replayOn replays a run on one engine, with nothing cached.
func replayOn(t *testing.T, interpreter bool, name string, options host.AuditOptions) {
	t.Helper()
	h, err := host.Open(host.Options{ArtifactsDir: t.TempDir(), CacheDir: t.TempDir(), Interpreter: interpreter})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	audits, err := h.Audit(t.Context(), []string{name}, options)
	if err != nil {
		t.Fatal(err)
	}
	if audit := audits[0]; len(audits) != 1 || audit.Verdict != host.Passed || audit.Depth != options.Depth {
		t.Errorf("%s, interpreter %t: %s %q %+v", options.Depth, interpreter, audit.Verdict, audit.Reasons, audit.Divergence)
	}
}

// If this fails, runs that users have sealed no longer check out: mend the
// code, or give the new behaviour a new format or profile.
func TestTheStoredRunOfFormat1StillVerifiesAndReplays(t *testing.T) {
	if *updateStored {
		recordStoredRun(t)
	}
	options := host.AuditOptions{Pins: []string{storedLock}, Keys: []string{storedKey}}
	for _, options.Depth = range []host.Depth{host.Verify, host.ReplayFrozen, host.Replay} {
		replayOn(t, false, storedExport, options)
	}
	replayOn(t, true, storedExport, options)

	d := newDesk(t, nil)
	review, err := d.Review(t.Context(), storedExport)
	d.ok(err)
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
	result := newDesk(t, nil).run("How long are invoices kept?", nil, host.RunOptions{Corpus: "../examples/handbook"})
	wantRun(t, result, record.Answered)
	return result.RunDir
}

func TestAFreshRunReplaysOnTheInterpreter(t *testing.T) {
	replayOn(t, true, freshLexicalRun(t), host.AuditOptions{Depth: host.Replay})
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
	replay := exec.Command(qemu, binary, "replay", storedExport, freshLexicalRun(t))
	replay.Env = append(os.Environ(), "SPANSEAL_CACHE="+cache)
	if out, err := replay.CombinedOutput(); err != nil || !strings.Contains(string(out), "2 runs: 2 passed") {
		t.Fatalf("%v\n%s", err, out)
	}
	if code, _ := filepath.Glob(filepath.Join(cache, "code", "*", "*arm64*", "*")); len(code) == 0 {
		t.Error("no arm64 code was compiled")
	}
}
