package author_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/pprof/profile"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// called is what call prints as JSON.
type called struct {
	RunID string `json:"run_id"`
	Fuel  int64  `json:"fuel"`
}

func callAsJSON(t *testing.T, dir string, args ...string) (result called) {
	t.Helper()
	printed := spanseal(t, dir, 0, append([]string{"call", "--json"}, args...)...)
	must.OK(t, json.Unmarshal([]byte(printed), &result))
	return result
}

func fuelIn(t *testing.T, path ...string) (total int64) {
	t.Helper()
	for _, sample := range must.Get(profile.ParseData([]byte(read(t, path...)))).Sample {
		total += sample.Value[0]
	}
	return total
}

func TestAFaultIsTracedToItsLine(t *testing.T) {
	for _, c := range []struct{ language, file, before, fault, function string }{
		{"go", "main.go", "\tif words == 0", "if words == 3 { var missing *int; words = *missing }", "main.measure"},
		{"rust", "src/lib.rs", "    if words == 0", "let words = words + [0; 3][if words == 3 { words as usize } else { 0 }];", "plugin::count"},
		{"c", "main.c", "    if (words == 0)", "if (words == 3) words = ((volatile int *)text.ptr)[1 << 28];", "count"},
	} {
		t.Run(c.language, func(t *testing.T) {
			testkit.Compiler(t, c.language)
			dir := t.TempDir()
			spanseal(t, dir, 0, "plugin", "new", "words", "--lang", c.language, "--kind", "tool")
			head, tail, _ := strings.Cut(read(t, dir, "words", c.file), c.before)
			write(t, dir, "words/"+c.file, head+c.fault+"\n"+c.before+tail)
			frame := regexp.MustCompile(fmt.Sprintf(`(?m)^ +at \S*%s\S* \(\S*%s:%d\)`, c.function, c.file, strings.Count(head, "\n")+1))
			wantFrame := func(printed string) {
				t.Helper()
				if !frame.MatchString(printed) {
					t.Errorf("no %s in:\n%s", frame, printed)
				}
			}

			if c.language != "go" {
				mentions(t, spanseal(t, dir, 1, "plugin", "test", "words", "--run", "pace"), "no lines", "plugin build --debug")
			}
			printed := spanseal(t, dir, 1, "plugin", "test", "words", "--debug", "--run", "pace")
			wantFrame(printed)
			wantNoPaths(t, read(t, dir, "words", "words.wasm"), dir)
			printed = spanseal(t, dir, 1, "call", "words/words.wasm", "count", "--input", `{"text": "a b c"}`)
			wantFrame(printed)
			run := regexp.MustCompile(`sealed in (\S+)`).FindStringSubmatch(printed)[1]
			write(t, dir, "words/cases.yaml", spanseal(t, dir, 0, "debug", run, "--case"))
			wantFrame(spanseal(t, dir, 1, "plugin", "test", "words"))

			args := []string{"words/words.wasm", "count", "--input", `{"text": "a b"}`}
			plain, profiled := callAsJSON(t, dir, args...), callAsJSON(t, dir, append(args, "--profile", "fuel.pprof")...)
			if total := fuelIn(t, dir, "fuel.pprof"); profiled != plain || total != plain.Fuel {
				t.Errorf("the call gave %v, and with a profile of %d fuel %v", plain, total, profiled)
			}
		})
	}
}

func TestARecordedCallRepeatsNoEffect(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "reply %d: \"#\u0085\u202e\n", requests.Add(1))
	}))
	defer server.Close()
	dir := t.TempDir()
	write(t, dir, "fetch.wasm", string(testkit.Module(t, "http")))
	result := callAsJSON(t, dir, "fetch.wasm", "run", "--input", `{"url": "`+server.URL+`"}`,
		"--allow-host", strings.TrimPrefix(server.URL, "http://"), "--profile", "call.pprof")

	mentions(t, spanseal(t, dir, 0, "debug", result.RunID, "--profile", "debug.pprof"), "Peak memory: ")
	write(t, dir, "cases.yaml", spanseal(t, dir, 0, "debug", result.RunID, "--case"))
	mentions(t, read(t, dir, "cases.yaml"), `output: "reply 1`)
	mentions(t, spanseal(t, dir, 0, "plugin", "test", ".", "--module", "fetch.wasm", "--profile", "test.pprof"), "1 passed", "peak memory")
	for _, file := range []string{"call.pprof", "debug.pprof", "test.pprof"} {
		if total := fuelIn(t, dir, file); total != result.Fuel {
			t.Errorf("%s has %d fuel, and the call %d", file, total, result.Fuel)
		}
	}
	if requests.Load() != 1 {
		t.Errorf("the server got %d requests", requests.Load())
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "\x1b[2J\nforged"
	names := wasm.AppendName([]byte{1, 0}, name) // one name, of function 0
	module := must.Get(wasm.WithCustomSection(testkit.Module(t, "trap"), "name", append([]byte{1, byte(len(names))}, names...)))
	dir := t.TempDir()
	write(t, dir, "trap.wasm", string(module))
	mentions(t, spanseal(t, dir, 1, "call", "trap.wasm", "run", "--profile", "fuel.pprof"), `at \u001b[2J forged`, "no lines")
	written := must.Get(profile.ParseData([]byte(read(t, dir, "fuel.pprof"))))
	mentions(t, written, `\u001b[2J\u000aforged`)
}
