package author_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// packed returns a folder with a small module from the test kit, and cases for it.
func packed(t *testing.T, name, description, cases string) (string, *author.Module) {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "cases.yaml", cases)
	module, err := author.Pack(t.Context(), write(t, dir, "in.wasm", string(testkit.Module(t, name))), write(t, dir, "plugin.json", description), "")
	must.OK(t, err)
	return dir, module
}

func TestACaseSaysWhatIsWrong(t *testing.T) {
	var (
		asJSON  = describing(`"name": "run", "input": {"type": "object"}, "output": {"required": ["a"]}`)
		asText  = describing(`"name": "run", "input_format": "text", "output_format": "text"`)
		asFetch = describing(`"name": "run", "output_format": "text"`)
		get     = `input: {url: "https://a.example/x", headers: {Accept: text/plain}}, `
	)
	// An empty problem means that the case passes.
	for _, c := range []struct{ module, description, fields, problem string }{
		{"echo", asJSON, `input: {a: 1.50, b: [2]}, output: {b: [2], a: 1.5}, contains: "1.50"`, ""},
		{"echo", asJSON, `input: {a: [1, 2]}, output: {a: [1, 3]}`, "output: at /a/1 expected 3, found 2"},
		{"echo", asJSON, `input: {a: 9007199254740993}, output: {a: 9007199254740992}`, "found 9007199254740993"},
		{"echo", asJSON, `input: {a: 1}, output: null`, "expected null"},
		{"echo", asJSON, `input: {a: 1}, contains: zebra`, "expected \"zebra\" in the output, found `{\"a\":1}`"},
		{"echo", asJSON, `input: {b: 1}`, `the call failed with invalid_output: `},
		{"echo", asJSON, `input: 7, fault: invalid_input, contains: object`, ""},
		{"echo", asJSON, `input: {a: 1}, fault: trap`, "expected the fault trap, and the call gave"},
		{"echo", asJSON, `input: {a: 1}, max_fuel: 2`, "fuel, and max_fuel is 2"},
		{"echo", asJSON, `function: walk`, `no function "walk"; set "function" to one of run`},
		{"echo", asJSON, `documents: {a: b}`, "for a retriever"},
		{"echo", asText, `input: "a b", output: "a b"`, ""},
		{"echo", asText, `input: "a b", output: "a  b"`, `expected "a  b", found "a b"`},
		{"cat", strings.Replace(asText, "run", "_start", 1), `input: hello, output: hello`, ""},
		{"loop", asText, `fault: out_of_fuel, max_fuel: 1e4`, ""},
		{"trap", asText, `fault: plugin_error`, "and the call failed with trap: unreachable"},
		{"fail", asText, `fault: plugin_error`, ""},
		{"fail", asText, `fault: plugin_error, contains: zebra`, `expected "zebra" in the fault`},

		{"http", asFetch, get + `effects: [{request: {url: "https://a.example/x"}, reply: {body: hi}}], contains: hi`, ""},
		{"http", asFetch, get + `fault: denied`, ""},
		{"http", asFetch, get + `contains: hi`, "asked for GET https://a.example/x, which has no mock"},
		{"http", asFetch, get + `effects: [{request: {url: "https://a.example/y"}}]`, "effect 1: expected GET https://a.example/y, and"},
		{"http", asFetch, get + `effects: [{request: {url: "https://a.example/x", headers: {accept: b}}}]`, `header accept to be "b", found "text/plain"`},
		{"http", asFetch, get + `effects: [{request: {url: "https://a.example/x", body: b}}]`, `in the body, expected "b", found ""`},
		{"http", asFetch, get + `effects: [{request: {url: "https://a.example/x"}}, {wait: 1s}]`, "effect 2: the plugin never asked for a wait of 1s"},
		{"http", asFetch, get + `effects: [{clock: noon}]`, `effect 1: the clock "noon" is not a time`},
		{"http", asFetch, get + `effects: [{reply: {}}]`, `an effect has one of`},
	} {
		dir, module := packed(t, c.module, c.description, "- {name: one, "+c.fields+"}")
		report, err := author.Test(t.Context(), dir, module, author.TestOptions{})
		must.OK(t, err)
		if problems := report.Cases[0].Problems; (report.Failed == 0) != (c.problem == "") {
			t.Errorf("%s: the problems are %q", c.fields, problems)
		} else {
			mentions(t, problems, c.problem)
		}
	}
}

func TestAMistakeInTheCasesHasItsLine(t *testing.T) {
	for cases, want := range map[string][]string{
		"- name: a\n  ouptut: 1":                {"cases.yaml:2", `hint: the nearest known key is "output"`},
		"- name: a\n- name: a":                  {"cases.yaml:2", "a second case"},
		"- name: a\n  fault: tarp":              {"cases.yaml:2", "trap"},
		"- {name: a, fault: trap, output: 1}\n": {"cases.yaml:1", "has no output"},
		"[]":                                    {"cases.yaml", "1"},
	} {
		dir, module := packed(t, "echo", describing(`"name": "run"`), cases)
		_, err := author.Test(t.Context(), dir, module, author.TestOptions{})
		mentions(t, err, want...)
	}
}

func TestEffectsAreRecordedOnlyAsGrantedAndThenNeedNoServer(t *testing.T) {
	const key = "canary-5d41402abc4b"
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.Header.Get("X-Key") == key {
			_, _ = io.WriteString(w, "welcome, "+key+"\xff")
		}
	}))
	defer server.Close()
	t.Setenv("SPANSEAL_SECRET_DOOR", key)
	dir, _ := packed(t, "http", describing(`"name": "run", "output_format": "text"`),
		`- {name: knocks, input: {url: "`+server.URL+`/", headers: {X-Key: "{{secret:door}}"}}, contains: welcome}`)
	test := func(status int, flags ...string) string {
		return spanseal(t, dir, status, append([]string{"plugin", "test", ".", "--module", "mine.wasm"}, flags...)...)
	}
	host := server.Listener.Addr().String()
	mentions(t, test(1), "FAIL  knocks  (cases.yaml:1)", "--record")
	mentions(t, test(1, "--record"), "was denied", "--allow-host")
	mentions(t, test(1, "--allow-host", host), "without --record")
	mentions(t, test(1, "--record", "--allow-host", host), "was denied", "door")
	mentions(t, test(1, "--run", "zebra"), `no case has "zebra"`)
	if requests.Load() != 0 {
		t.Fatal("a request was made without its grants")
	}
	mentions(t, test(0, "--record", "--allow-host", host, "--allow-secret", "door@127.0.0.1"), "1 effect recorded")
	recorded := read(t, dir, "recordings.json")
	if strings.Contains(recorded, key) || !strings.Contains(recorded, "{{secret:door}}") {
		t.Errorf("recorded %s", recorded)
	}
	test(1, "--record")
	mentions(t, test(0, "--json"), `"failed":0`)
	if requests.Load() != 1 || read(t, dir, "recordings.json") != recorded {
		t.Errorf("%d requests were made, or a failed recording replaced a good one", requests.Load())
	}
}

// inC builds a function of some kind from its body.
func inC(t *testing.T, kind abi.Kind, imports, body, cases string) *author.Report {
	t.Helper()
	testkit.Compiler(t, "c")
	dir := t.TempDir()
	write(t, dir, "main.c", "#include \"spanseal.h\"\n"+imports+"\nSP_EXPORT(run) {"+body+"}\n")
	write(t, dir, "plugin.json", strings.Replace(describing(`"name": "run"`), "tool", string(kind), 1))
	write(t, dir, "cases.json", cases)
	module, err := author.Build(t.Context(), dir, author.BuildOptions{Portable: true, Output: filepath.Join(dir, "out.wasm")})
	must.OK(t, err)
	report, err := author.Test(t.Context(), dir, module, author.TestOptions{})
	must.OK(t, err)
	return report
}

func TestTimeCanBeMockedAndMayDifferOnExtism(t *testing.T) {
	report := inC(t, abi.KindTool,
		`__attribute__((import_module("wasi_snapshot_preview1"), import_name("clock_time_get"))) int clock_time_get(int id, int64_t precision, int64_t *now);`,
		`int64_t now; clock_time_get(0, 1, &now); return sp_output_json(sp_int(now));`,
		`[{"name": "compared"}, {"name": "excused", "extism": false},
		  {"name": "mocked", "effects": [{"clock": "1970-01-01T00:00:07Z"}], "output": 7000000000}]`)
	mentions(t, report.Cases[0].Problems, "on stock Extism, expected")
	if report.Failed != 1 {
		t.Errorf("got %+v", report.Cases)
	}
}

func TestHitsAreHeldToTheDocuments(t *testing.T) {
	hit := func(name, hit string) string {
		return `{"name": "` + name + `", "documents": {"d": "né"}, "passages": ["n"], "input": {"constraints": {"hits": [{"score": 1, ` + hit + `}]}}}`
	}
	want := []string{`no document "e"`, "outside the 3 bytes", "cuts a character", `passages: at /0 expected "n", found "é"`, "[]"}
	report := inC(t, abi.KindRetriever, "", `return sp_output_json(sp_get(sp_input_json(), "constraints"));`, "["+strings.Join([]string{
		hit("unknown", `"doc_id": "e", "span": [0, 1]`), hit("outside", `"doc_id": "d", "span": [0, 4]`),
		hit("cut", `"doc_id": "d", "span": [0, 2]`), hit("other", `"doc_id": "d", "span": [1, 3]`), hit("right", `"doc_id": "d", "span": [0, 1]`),
	}, ",")+"]")
	for i, outcome := range report.Cases {
		mentions(t, outcome.Problems, want[i])
	}
}
