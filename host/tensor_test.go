package host_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/sdk/go/tensor/native"
)

// encoderDesk has a plugin that uses every tensor import, and one that uses none.
func encoderDesk(t *testing.T) *desk.Desk {
	return desk.New(t, map[string]string{
		"spanseal.yaml": "plugins:\n  encoder: {path: encoder.bin}\n  echo: {path: echo.wasm}\n",
		"encoder.bin":   string(testkit.BuildGuest(t, "testdata/encoder")),
		"echo.wasm":     "echo",
	})
}

func callPlugin(d *desk.Desk, name string) *host.Result {
	input := `"How long are invoices kept? ` + strings.Repeat("abc", 13) + `"`
	result := d.Replayed(d.NewRunner(host.RunOptions{}).Call(d.T.Context(), host.Call{Plugin: name, Function: "run", Input: []byte(input)}))
	desk.WantRun(d.T, result, record.Answered)
	return result
}

func TestTensorRuns(t *testing.T) {
	d := encoderDesk(t)
	encoded, echoed := callPlugin(d, "encoder"), callPlugin(d, "echo")

	// Stored runs of profile 2 replay only while this holds.
	t.Run("the result is pinned", func(t *testing.T) {
		if want := "cb4283da8c9c9cd6da0b978112e54bf86f827a08f57a77eaab9b059bae4e304b"; encoded.Call.Output != want {
			t.Errorf("got %s, want %s", encoded.Call.Output, want)
		}
	})

	t.Run("every path gives one run", func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
		for _, path := range native.Paths() {
			for cores := 1; cores <= 2; cores++ {
				runtime.GOMAXPROCS(cores)
				undo := path.Force()
				again := callPlugin(d, "encoder")
				undo()
				if again.RunID != encoded.RunID || again.Call.Output != encoded.Call.Output {
					t.Errorf("%s on %d cores gave %s, want %s", path.Name, cores, again.RunID, encoded.RunID)
				}
			}
		}
	})

	t.Run("a run has the lowest profile that it needs, and the lock allows both", func(t *testing.T) {
		locked, err := d.Lock(t.Context())
		d.OK(err)
		for profile, result := range map[int]*host.Result{1: echoed, 2: encoded} {
			review, err := d.Review(t.Context(), result.RunDir)
			d.OK(err)
			defer review.Close()
			verdict := d.Verdicts(audit.Options{Depth: audit.Replay, Pins: []string{locked.Path}}, result.RunDir)[0]
			if got := review.Run.Meta.Descriptor.Profile; got != profile || verdict != audit.Passed || locked.Lock.Profile != 2 {
				t.Errorf("profile %d, want %d: %s under a lock of profile %d", got, profile, verdict, locked.Lock.Profile)
			}
		}
	})
}
