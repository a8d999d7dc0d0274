package fleet_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

func TestAWorkerIsSentAPluginsFiles(t *testing.T) {
	m := newMachine(t, "plugins: {p: {path: file.wasm, files: {table: docs/invoices.txt}}}")
	must(0, os.WriteFile(filepath.Join(m.dir, "file.wasm"), testkit.Module(t, "file"), 0o600))(t)
	runner := must(m.Runner(t.Context(), host.RunOptions{Workers: plainWorker(t)}))(t)
	result := must(runner.Call(t.Context(), host.Call{Plugin: "p", Function: "run"}))(t)
	if result.Call.Output != "Invoices" {
		t.Errorf("the plugin read %q", result.Call.Output)
	}
}
