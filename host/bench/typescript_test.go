package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/sandbox"
)

// scripts are tools in testdata/typescript, each named after its library.
var scripts = []struct{ library, version, input, want string }{
	{"date-fns", "4.4.0", `{"from": "2030-01-31", "working_days": 10}`, "Thursday 14 February 2030"},
	{"zod", "4.6.7", `{"customer": "ada@example.com", "lines": [{"sku": "BOX-20", "quantity": 3, "cents": 399}, {"sku": "LID-20", "quantity": 1, "cents": 120}]}`, "1317"},
	{"marked", "18.4.5", `"# Records\n\nInvoices are kept for *seven* years."`, "<em>seven</em>"},
	{"yaml", "2.9.1", `"records:\n  invoices: 7\n  payroll: 6\n"`, `"payroll":6`},
}

// BenchmarkTypeScript times tools that use a library from npm. A load includes a
// first call, and a warm call includes its reset.
func BenchmarkTypeScript(b *testing.B) {
	t := newTable(b, "library\tmodule\tfirst load\twith its code cached\tfuel of a call\twarm call\ttarget")
	testkit.Compiler(b, "ts")
	dir := filepath.Join(b.TempDir(), "tool")
	must.Get(author.New(dir, "ts", abi.KindTool))
	description := `{"abi": 1, "name": "tool", "version": "1.0.0", "functions": [{"name": "run", "kind": "tool"}]}`
	must.OK(b, os.WriteFile(filepath.Join(dir, "plugin.json"), []byte(description), 0o600))
	install := exec.Command("npm", "install", "--prefer-offline", "--ignore-scripts", "--no-audit")
	install.Dir = dir
	for _, script := range scripts {
		install.Args = append(install.Args, script.library+"@"+script.version)
	}
	must.Get(install.Output())

	for _, script := range scripts {
		must.OK(b, os.WriteFile(filepath.Join(dir, "src", "main.ts"), readFile(b, "testdata/typescript/"+script.library+".ts"), 0o600))
		module := readFile(b, must.Get(author.Build(b.Context(), dir, author.BuildOptions{})).Path)
		options, call := sandbox.Options{CacheDir: b.TempDir()}, sandbox.Call{Function: "run", Input: []byte(script.input)}
		load := func() time.Duration {
			engine := newEngine(b, options)
			defer engine.Close()
			return timed(func() { callPlugin(b, loadPlugin(b, engine, module), call.Function, call.Input) })
		}
		first, cached := load(), median(times(11, load))

		plugin := loadPlugin(b, newEngine(b, options), module)
		var result abi.Result
		warm := median(times(1001, func() time.Duration {
			return timed(func() { result = must.Get(plugin.Do(b.Context(), call)) })
		}))
		if !strings.Contains(string(result.Output), script.want) {
			b.Fatalf("%s gave %s", script.library, result.Output)
		}
		t.row("%s\t%.1f MB\t%v\t%v\t%d\t%v\t1ms", script.library, float64(len(module))/1e6, first, cached, result.Fuel, warm)
	}
}
