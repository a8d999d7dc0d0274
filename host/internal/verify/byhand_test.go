package verify_test

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func TestTheGuidesCommandsCheckARunByHand(t *testing.T) {
	testkit.Tool(t, "jq")
	testkit.Tool(t, "sha256sum")
	_, guide, _ := strings.Cut(string(must.Get(os.ReadFile("../../../docs/auditing.md"))), "## By hand")
	scripts := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(guide, -1)
	const cited = "Invoices are kept for seven years."
	// Each script has an edit that it must notice.
	edits := []func(files){
		func(run files) { run.replace(record.PlanFile, "gather", "gibber") },
		func(run files) { run["notes.txt"] = nil },
		func(run files) { run.replace(record.TraceFile, "19.90", "99.90") },
		func(run files) { run.replace(record.EvidencePath(record.Sum([]byte(cited))), "seven", "three") },
	}
	if len(scripts) != len(edits) {
		t.Fatalf("the guide has %d scripts", len(scripts))
	}
	run := func(script string, folder files) ([]byte, error) {
		command := exec.Command("sh", "-c", script)
		command.Dir = folder.writeTo(t.TempDir())
		return command.CombinedOutput()
	}
	var printed []byte
	for i, script := range scripts {
		folder := storedRun()
		out, err := run(script[1], folder)
		if printed = append(printed, out...); err != nil {
			t.Errorf("%s fails on a sound run: %v\n%s", script[1], err, out)
		}
		edits[i](folder)
		if _, err := run(script[1], folder); err == nil {
			t.Errorf("%s misses its edit", script[1])
		}
	}
	if !bytes.Contains(printed, []byte(cited+"\n")) {
		t.Errorf("the quotations were not printed:\n%s", printed)
	}
}
