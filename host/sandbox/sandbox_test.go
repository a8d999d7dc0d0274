package sandbox_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/sandbox"
)

var check = must.Do

func readFile(path string) []byte { return must.Get(os.ReadFile(path)) }

func testModule(name string) []byte {
	return readFile("../internal/testkit/modules/" + name + ".wasm")
}

var extismDir = sync.OnceValue(func() string {
	dir := must.Get(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/extism/go-sdk").Output())
	return strings.TrimSpace(string(dir))
})

// extismModule returns one of the plugins that come with Extism's Go SDK.
func extismModule(name string) []byte {
	return readFile(filepath.Join(extismDir(), "wasm", name+".wasm"))
}

func setUp(wasm []byte) (context.Context, *sandbox.Engine, []byte) {
	ctx := context.Background()
	return ctx, must.Get(sandbox.New(ctx, sandbox.Options{})), wasm
}

func portOf(server *httptest.Server) int { return server.Listener.Addr().(*net.TCPAddr).Port }

func load(t *testing.T, wasm []byte, config sandbox.Config) *sandbox.Plugin {
	t.Helper()
	ctx, engine, _ := setUp(nil)
	t.Cleanup(func() { engine.Close() })
	plugin, err := engine.Load(ctx, wasm, config)
	must.OK(t, err)
	return plugin
}

func wantFault(t *testing.T, err error, code abi.Code) {
	t.Helper()
	if fault, ok := errors.AsType[*sandbox.Fault](err); !ok || fault.Code != code {
		t.Errorf("got %v, want %s", err, code)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error()+" "+sandbox.Hint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestModulesMatchTheirSources(t *testing.T) { testkit.CheckAssembled(t, "testdata") }

// On Extism, count_vowels keeps a running total in a var.
func TestNoCallSeesAnother(t *testing.T) {
	plugin := load(t, extismModule("count_vowels"), sandbox.Config{})
	first := must.Get(plugin.Call(t.Context(), "count_vowels", []byte("aa")))
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			result, err := plugin.Call(t.Context(), "count_vowels", []byte("aa"))
			if err != nil || !bytes.Contains(result.Output, []byte(`"total":2,`)) || result.Fuel != first.Fuel {
				t.Errorf("got %s for %d fuel, and %v", result.Output, result.Fuel, err)
			}
		})
	}
	callers.Wait()

	_, err := plugin.Do(t.Context(), sandbox.Call{Function: "count_vowels", Input: []byte("aa"), Fuel: first.Fuel - 1})
	wantFault(t, err, abi.OutOfFuel)
}

func TestAFaultQuotesThePluginsMessage(t *testing.T) {
	_, err := load(t, testModule("fail"), sandbox.Config{}).Call(t.Context(), "run", []byte("no\x1b[2J"))
	wantError(t, err, `run: plugin_error: "no\x1b[2J"`)
}

func TestAZeroLimitIsTheDefaultUnlessExact(t *testing.T) {
	limits := sandbox.DefaultLimits()
	limits.Output = 0
	_, err := load(t, testModule("echo"), sandbox.Config{Limits: limits}).Call(t.Context(), "run", []byte("x"))
	must.OK(t, err)
	_, err = load(t, testModule("echo"), sandbox.Config{Limits: limits, ExactLimits: true}).Call(t.Context(), "run", []byte("x"))
	wantFault(t, err, abi.OutputTooLarge)
}

func TestLoadSaysWhatIsWrong(t *testing.T) {
	ctx, engine, echo := setUp(testModule("echo"))
	defer engine.Close()
	describe := func(function, more string) []byte {
		return fmt.Appendf(nil, `{"abi":1,"name":"p","version":"1","functions":[{"name":%q,"kind":"tool"}]%s}`, function, more)
	}
	for want, config := range map[string]sandbox.Config{
		"does not export":       {Description: describe("walk", "")},
		`"url" is missing`:      {Description: describe("run", `,"config":{"required":["url"]}`)},
		"at most 4 GiB":         {Limits: abi.Limits{Memory: 5 << 30}},
		"not a host":            {Grants: abi.Grants{HTTP: []abi.HTTPGrant{{Host: "*"}}}},
		"Config.Folders":        {Grants: abi.Grants{Folders: []abi.FolderGrant{{Mount: "/data"}}}},
		"a clean absolute path": {Folders: map[string]fs.FS{"data": fstest.MapFS{}}},
		"is nil":                {Folders: map[string]fs.FS{"/data": nil}},
		`linked module "lib"`:   {Links: []sandbox.Link{{Name: "lib"}}},
	} {
		_, err := engine.Load(ctx, echo, config)
		wantError(t, err, want)
	}
	_, err := engine.Load(ctx, []byte("text"), sandbox.Config{})
	wantError(t, err, "not a WebAssembly module")
}

func TestFunctionsAreListedAndSuggested(t *testing.T) {
	plugin := load(t, testModule("http"), sandbox.Config{})
	if functions := plugin.Functions(); len(functions) != 3 || functions[0].Name != "headers" {
		t.Errorf("got %+v", functions)
	}
	_, err := plugin.Call(t.Context(), "rnu", nil)
	wantError(t, err, `call one of ["headers" "run" "status"]`)
}

// counting starts a server that echoes the Authorization header, and counts requests.
func counting(t *testing.T) (server *httptest.Server, grants abi.Grants, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, r.Header.Get("Authorization"))
	}))
	t.Cleanup(server.Close)
	return server, abi.Grants{HTTP: []abi.HTTPGrant{{Host: "127.0.0.1", Ports: []int{portOf(server)}}}}, requests
}

func TestNothingIsSentWithoutAGrantOrFromAPureCall(t *testing.T) {
	server, grants, requests := counting(t)
	call := sandbox.Call{Function: "run", Input: []byte(`{"url": "` + server.URL + `"}`)}
	result, err := load(t, testModule("http"), sandbox.Config{}).Do(t.Context(), call)
	wantFault(t, err, abi.Denied)
	call.Pure = true
	_, err = load(t, testModule("http"), sandbox.Config{Grants: grants}).Do(t.Context(), call)
	wantFault(t, err, abi.Denied)
	if requests.Load() != 0 || len(result.Effects) != 1 {
		t.Errorf("%d requests were sent, and %d recorded", requests.Load(), len(result.Effects))
	}
}

func TestSecretsNeverComeFromTheEnvironment(t *testing.T) {
	t.Setenv("SPANSEAL_SECRET_KEY", "from the environment")
	server, grants, _ := counting(t)
	grants.Secrets = []abi.SecretGrant{{Name: "key", Host: "127.0.0.1"}}
	request := `{"url": "` + server.URL + `", "headers": {"Authorization": "{{secret:key}}"}}`
	result, err := load(t, testModule("http"), sandbox.Config{Grants: grants}).Call(t.Context(), "run", []byte(request))
	if err != nil || len(result.Output) != 0 {
		t.Errorf("the server was sent %q: %v", result.Output, err)
	}
}

// throughJSON stores effects and reads them back, which escapes and indents their heads.
func throughJSON(effects []abi.Effect) (stored []abi.Effect) {
	check(json.Unmarshal(must.Get(json.MarshalIndent(effects, "", " ")), &stored))
	return stored
}

func TestReplayDemandsTheRecordedRequests(t *testing.T) {
	server, grants, requests := counting(t)
	plugin := load(t, testModule("http"), sandbox.Config{Grants: grants})
	get := func(query string) sandbox.Call {
		return sandbox.Call{Function: "status", Input: []byte(`{"url": "` + server.URL + "?" + query + `"}`)}
	}
	recorded := throughJSON(must.Get(plugin.Do(t.Context(), get("a&b"))).Effects)

	if result, err := plugin.Replay(t.Context(), get("a&b"), recorded); err != nil || string(result.Output) != "200" {
		t.Errorf("got %q, %v", result.Output, err)
	}
	_, err := plugin.Replay(t.Context(), get("c"), recorded)
	wantError(t, err, "effect 0 differs")
	_, err = plugin.Replay(t.Context(), get("a&b"), nil)
	wantError(t, err, "effect 0 was requested but is not recorded")
	_, err = plugin.Replay(t.Context(), get("a&b"), append(recorded, recorded...))
	wantError(t, err, "effect 1 is recorded but was not requested")
	if requests.Load() != 1 {
		t.Errorf("%d requests were sent", requests.Load())
	}
}

func TestTheClockIsRealOnlyIfGranted(t *testing.T) {
	wasm, call := testModule("clock"), sandbox.Call{Function: sandbox.CommandFunction}
	timeIn := func(result sandbox.Result, err error) time.Time {
		must.OK(t, err)
		return time.Unix(0, int64(binary.LittleEndian.Uint64(result.Output))).UTC()
	}
	virtual := timeIn(load(t, wasm, sandbox.Config{}).Do(t.Context(), call))
	if virtual.Format(time.DateTime) != "2025-01-01 00:00:00" {
		t.Errorf("the virtual time is %v", virtual)
	}

	plugin := load(t, wasm, sandbox.Config{Grants: abi.Grants{Clock: true}})
	result, err := plugin.Do(t.Context(), call)
	read := timeIn(result, err)
	if time.Since(read).Abs() > time.Minute {
		t.Errorf("the real time is %v", read)
	}
	if replayed := timeIn(plugin.Replay(t.Context(), call, throughJSON(result.Effects))); replayed != read {
		t.Errorf("%v was replayed as %v", read, replayed)
	}
	call.Pure = true
	if pure := timeIn(plugin.Do(t.Context(), call)); pure != virtual {
		t.Errorf("a pure call saw %v", pure)
	}
}

func TestACachedModuleIsNotUnpacked(t *testing.T) {
	wasm, options, unpacked := testModule("echo"), sandbox.Options{CacheDir: t.TempDir()}, 0
	packed := sandbox.Packed{
		Digest: fmt.Sprintf("%x", sha256.Sum256(wasm)), Interface: wasm,
		Unpack: func() []byte { unpacked++; return wasm },
	}
	for range 2 {
		engine := must.Get(sandbox.New(t.Context(), options))
		plugin := must.Get(engine.LoadPacked(t.Context(), packed, sandbox.Config{}))
		if result, err := plugin.Call(t.Context(), "run", []byte("x")); err != nil || string(result.Output) != "x" {
			t.Errorf("got %q, %v", result.Output, err)
		}
		must.OK(t, engine.Close())
		if _, err := plugin.Call(t.Context(), "run", nil); !errors.Is(err, sandbox.ErrClosed) {
			t.Errorf("a closed engine gave %v", err)
		}
	}
	if unpacked != 1 {
		t.Errorf("it was unpacked %d times", unpacked)
	}
}
