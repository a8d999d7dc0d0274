package effects

import (
	"bytes"
	"fmt"
	"net/http"
	"reflect"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/vm"
)

// guest is a real module in the sandbox.
type guest struct {
	t    *testing.T
	pool *vm.Pool
}

func loadGuest(t *testing.T, module []byte, config map[string]string) guest {
	t.Helper()
	engine := vm.NewEngine(vm.Options{})
	t.Cleanup(func() { engine.Close() })
	pool, err := engine.Load(t.Context(), vm.Plugin{
		Module: vm.Code{Bytes: module}, Config: config, Limits: vm.DefaultLimits(),
	})
	if err != nil {
		t.Fatal(err)
	}
	return guest{t, pool}
}

func (g guest) call(function string, input any, effects vm.Effects) abi.Result {
	g.t.Helper()
	result, err := g.pool.Call(g.t.Context(), vm.Call{Function: function, Input: message(g.t, input, "").Head, Grants: &abi.Grants{Wait: true}, Effects: effects})
	if err != nil {
		g.t.Fatal(err)
	}
	return result
}

// wantReplay runs the call again on its recorded effects alone.
func (g guest) wantReplay(function string, input any, first abi.Result) {
	g.t.Helper()
	recorded := NewRecorded(first.Effects)
	if again := g.call(function, input, recorded); !reflect.DeepEqual(again, first) || recorded.Finish() != nil {
		g.t.Errorf("the replay gave %+v\nand the call %+v", again, first)
	}
}

// wantNoTrace looks for text in all that a run would keep of a call, which
// includes every reply that the guest was handed.
func wantNoTrace(t *testing.T, result abi.Result, text string) {
	t.Helper()
	kept := message(t, result, "").Head
	for _, effect := range result.Effects {
		kept = append(append(kept, effect.Request.Body...), effect.Reply.Body...)
	}
	if bytes.Contains(append(kept, result.Output...), []byte(text)) {
		t.Errorf("%q is in the record: %s", text, kept)
	}
}

func TestAGuestSeesAnErrorStatusAndReplayAgrees(t *testing.T) {
	const body = `{"error":{"message":"slow down"}}`
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, body)
	})
	g, live, request := loadGuest(t, testkit.Module(t, "http"), nil), liveWith(granting(server)), abi.HTTPRequest{URL: server.URL}
	status, text := g.call("status", request, live), g.call("run", request, live)
	if string(status.Output) != "429" || string(text.Output) != body {
		t.Errorf("the guest saw %s and %s", status.Output, text.Output)
	}
	server.Close()
	g.wantReplay("status", request, status)
	g.wantReplay("run", request, text)

	other := vm.Call{Function: "run", Input: []byte(`{"url":"` + server.URL + `/other"}`), Effects: NewRecorded(text.Effects)}
	if _, err := g.pool.Call(t.Context(), other); !is[*MismatchError](err) {
		t.Errorf("a different request gave %v", err)
	}
}

func TestAGuestIsDeniedARedirectToAnUngrantedHost(t *testing.T) {
	second := serve(t, describe)
	first := serve(t, redirect(http.StatusFound, second.URL))
	g, request := loadGuest(t, testkit.Module(t, "http"), nil), abi.HTTPRequest{URL: first.URL}
	result := g.call("run", request, liveWith(granting(first)))
	if result.Fault == nil || result.Fault.Code != abi.Denied || len(result.Effects) != 1 {
		t.Fatalf("result = %+v", result)
	}
	second.wantUntouched(t)
	wantParts(t, Explain("demo", result.Effects[0]), "was redirected to "+second.URL)
	g.wantReplay("run", request, result)
}

func TestADenialNamesPluginHostAndGrant(t *testing.T) {
	server := serve(t, describe)
	result := loadGuest(t, testkit.Module(t, "http"), nil).call("run", abi.HTTPRequest{Method: "PUT", URL: server.URL}, liveWith(abi.Grants{}))
	server.wantUntouched(t)
	want := fmt.Sprintf("plugin demo may not PUT %s; to allow it, add `http: [{host: \"127.0.0.1\", ports: [%d], methods: [PUT]}]` "+
		"under plugins.demo.grants in spanseal.yaml", server.URL, server.port())
	if got := Explain("demo", result.Effects[0]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAGuestNeverHoldsASecret(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get("Authorization")
		w.Header().Set("X-Echo", key)
		w.Header().Set("Set-Cookie", "session=cookie-value")
		if r.URL.Path == "/gzip" {
			encoded("gzip", packed(key))(w, r)
		} else {
			fmt.Fprint(w, key)
		}
	})
	g := loadGuest(t, testkit.Module(t, "http"), nil)
	for _, c := range [][2]string{{"run", "/"}, {"run", "/gzip"}, {"headers", "/"}} {
		request := abi.HTTPRequest{URL: server.URL + c[1], Headers: map[string]string{"Authorization": placeholder}}
		result := g.call(c[0], request, keyed(t, testKey, server))
		wantParts(t, string(result.Output), mark)
		wantNoTrace(t, result, keyMiddle)
		wantNoTrace(t, result, "cookie-value")
		t.Setenv("SPANSEAL_SECRET_KEY", "")
		g.wantReplay(c[0], request, result)
	}
}
