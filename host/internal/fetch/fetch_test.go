package fetch

import (
	"compress/gzip"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

// TestMain names a proxy first, because a process reads the variable only once.
func TestMain(m *testing.M) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("proxy")) }))
	defer proxy.Close()
	must.Do(os.Setenv("HTTP_PROXY", proxy.URL))
	must.Do(os.Setenv("NO_PROXY", "none.invalid"))
	m.Run()
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

func TestGetChecksTheDigest(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("module")) })
	for _, want := range []record.Digest{"", record.Sum([]byte("module"))} {
		if got, err := Get(t.Context(), address, want); err != nil || string(got) != "module" {
			t.Errorf("Get with digest %q = %q, %v", want, got, err)
		}
	}
	_, err := Get(t.Context(), address, record.Sum([]byte("other")))
	wantError(t, err, "its SHA-256 is "+string(record.Sum([]byte("module"))))
}

func TestDownloadIsBounded(t *testing.T) {
	large := make([]byte, 1001)
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"declared size": {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(large) }, "over the limit"},
		"inflated size": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = packed.Write(large)
			packed.Close()
		}, "over the limit"},
		"redirect loop": {func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/?token=hidden", http.StatusFound) }, "more than 10 times"},
		"status":        {http.NotFound, "404 Not Found"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := download(t.Context(), serve(t, c.handler)+"/m.wasm?token=hidden", nil, "", 1000)
			if wantError(t, err, c.want); strings.Contains(err.Error(), "hidden") {
				t.Errorf("the error repeats the query: %v", err)
			}
		})
	}
}

func TestGetStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := Get(ctx, address, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestGetRefusesOtherSchemes(t *testing.T) {
	_, err := Get(t.Context(), "file:///m.wasm", "")
	wantError(t, err, "must come over https")
}

// The rules are judged on requests that are never sent.
func TestRedirectRules(t *testing.T) {
	for _, c := range []struct {
		from, to string
		allowed  bool
	}{
		{"https://a.example/m", "https://b.example/m", true},
		{"http://127.0.0.1:1/m", "http://localhost:2/m", true},
		{"http://[::1]:1/m", "https://b.example/m", true},
		{"http://127.0.0.1:1/m", "http://b.example/m", false},
		{"http://127.0.0.1:1/m", "http://localhost.example/m", false},
		{"https://a.example/m", "http://a.example/m", false},
		{"https://a.example/m", "http://127.0.0.1/m", false},
		{"https://a.example/m", "https://localhost/m", false},
	} {
		err := checkRedirect(httptest.NewRequest("GET", c.to, nil), []*http.Request{httptest.NewRequest("GET", c.from, nil)})
		if (err == nil) != c.allowed {
			t.Errorf("from %s to %s: %v", c.from, c.to, err)
		}
	}
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	second := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte("saw:" + r.Header.Get("X-Token") + r.Referer()))
	})
	first := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Token") == "mine" {
			http.Redirect(w, r, second, http.StatusFound)
		}
	})
	got, err := download(t.Context(), first+"?token=mine", map[string]string{"X-Token": "mine"}, "", 100)
	if err != nil || string(got) != "saw:" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPlainHTTPNeverGoesToAProxy(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("module")) })
	for _, host := range []string{"127.0.0.1", "localhost", "Localhost"} {
		if got, err := Get(t.Context(), strings.Replace(address, "127.0.0.1", host, 1), ""); string(got) != "module" {
			t.Errorf("%s gave %q, %v", host, got, err)
		}
	}
}
