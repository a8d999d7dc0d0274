package bench

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	extism "github.com/extism/go-sdk"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/sandbox"
)

var kitConfig = map[string]string{"greeting": "Good morning, "}

// kitCases hold wherever the kit runs. Their sizes fall on either side of a word.
var kitCases = []struct{ function, input, output, problem string }{
	{"greet", "Zoë", "Good morning, Zoë", ""},
	{"greet", "", "Good morning, ", ""},
	{"greet", "Johannes", "Good morning, Johannes", ""},
	{"greet", "Anne-Marie Dubois", "Good morning, Anne-Marie Dubois", ""},
	{"refuse", "not today", "", "not today"},
	{"crash", "short", "", "panic: runtime error: slice bounds out of range [:9] with length 5"},
}

// kitReply answers any request with its head and body.
type kitReply struct{}

func (kitReply) Perform(_ context.Context, _ abi.EffectKind, request abi.Message) (abi.Message, error) {
	return abi.Message{Head: abi.JSON(`{"headers":{"told":"because"},"status":429}`), Body: slices.Concat(request.Head, request.Body)}, nil
}

func TestKitInTheSandbox(t *testing.T) {
	for _, tag := range []string{"", "portable"} {
		call := loadKitGuest(t, buildKitGuest(t, "features", tag), kitConfig)
		for _, c := range kitCases {
			got := call(sandbox.Call{Function: c.function, Input: []byte(c.input)})
			if string(got.Output) != c.output || (got.Fault != nil) != (c.problem != "") ||
				got.Fault != nil && *got.Fault != (abi.Fault{Code: abi.PluginError, Detail: c.problem}) {
				t.Errorf("%s %s(%q) = %q, %v", tag, c.function, c.input, got.Output, got.Fault)
			}
			if want := []abi.Log{{Level: "warn", Text: "greeting " + c.input}}; c.function == "greet" && !slices.Equal(got.Logs, want) {
				t.Errorf("%s logged %v", tag, got.Logs)
			}
		}
		got := call(sandbox.Call{Function: "post", Input: []byte("https://example.test/"), Effects: kitReply{}})
		if want := `429 because {"headers":{"Asked":"why"},"method":"POST","url":"https://example.test/"}a question`; string(got.Output) != want {
			t.Errorf("%s post gave %s, %v", tag, got.Output, got.Fault)
		}
		if tag != "" {
			continue
		}
		got = call(sandbox.Call{Function: "index", Input: []byte(`{"shard":0}`), Blobs: []sandbox.Blob{strings.NewReader("shard")}})
		if string(got.Output) != `{"index":1}` || len(got.Blobs) != 1 || string(got.Blobs[0]) != "sharsh" {
			t.Errorf("index gave %s, %q, %v", got.Output, got.Blobs, got.Fault)
		}
		if got = call(sandbox.Call{Function: "churn"}); got.Fault != nil {
			t.Errorf("a call that needs collections gave %v", got.Fault)
		}
	}
}

func TestPortableKitOnStockExtism(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Told", r.Header.Get("Asked")+" not")
		_, _ = w.Write(body)
	}))
	defer server.Close()
	plugin, err := extism.NewPlugin(t.Context(), extism.Manifest{
		Wasm:         []extism.Wasm{extism.WasmData{Data: buildKitGuest(t, "features", "portable")}},
		Config:       kitConfig,
		AllowedHosts: []string{"127.0.0.1"},
	}, extism.PluginConfig{EnableWasi: true, EnableHttpResponseHeaders: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Close(t.Context())
	for _, c := range kitCases {
		_, output, err := plugin.Call(c.function, []byte(c.input))
		if string(output) != c.output || (err != nil) != (c.problem != "") || err != nil && err.Error() != c.problem {
			t.Errorf("%s(%q) = %q, %v", c.function, c.input, output, err)
		}
	}
	if _, output, err := plugin.Call("post", []byte(server.URL)); string(output) != "200 why not a question" {
		t.Errorf("post gave %q, %v", output, err)
	}
}
