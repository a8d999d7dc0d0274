package oci

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

// Package workspace tests pushes and pulls against a real registry. These are
// the replies that a sound one never gives.
func TestPullRefusesAFaultyRegistry(t *testing.T) {
	digest := "sha256:" + string(record.Sum([]byte("module")))
	layer := func(digest string, size int) string {
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, layerType, digest, size)
	}
	manifest := func(layers ...string) string { return `{"layers": [` + strings.Join(layers, ",") + `]}` }
	for want, text := range map[string]string{
		"the module has changed":     manifest(layer(digest, 6)),
		"module is over the limit":   manifest(layer(digest, fetch.MaxBytes+1)),
		"is not a SHA-256":           manifest(layer("no colon", 6)),
		"it holds 2 modules":         manifest(layer(digest, 6), layer("sha256:"+string(record.Sum(nil)), 6)),
		"lists more than 16":         `{"manifests": [{}` + strings.Repeat(",{}", maxListed) + `]}`,
		"manifest is malformed":      `{"layers": 5}`,
		"manifest is over the limit": manifest() + strings.Repeat(" ", maxManifest),
	} {
		registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body := "mOdule"
			if strings.Contains(r.URL.Path, "/manifests/") {
				body = text
				w.Header().Set("Docker-Content-Digest", "sha256:"+string(record.Sum([]byte(text))))
			}
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			fmt.Fprint(w, body)
		}))
		_, err := Pull(t.Context(), registry.Listener.Addr().String()+"/rates:1", "")
		if registry.Close(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Not every plain server answers a TLS handshake with a status line, as Go's does.
func TestPullFromAPlainServerOfAnotherMake(t *testing.T) {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			reply, request := "<html>Bad request</html>", bufio.NewReader(conn)
			if start, _ := request.Peek(3); string(start) == "GET" {
				reply = "HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\nmodule"
			}
			fmt.Fprint(conn, reply)
			_, _ = request.WriteTo(io.Discard)
			conn.Close()
		}
	}()
	module, err := Pull(t.Context(), listener.Addr().String()+"/rates:1", record.Sum([]byte("module")))
	if string(module) != "module" {
		t.Errorf("got %q, %v", module, err)
	}
}

// The rule is judged on requests that are never sent.
func TestOnlyARegistryOnThisMachineMaySpeakPlainHTTP(t *testing.T) {
	closed := &url.Error{Err: &net.OpError{Op: "dial"}}
	for _, c := range []struct {
		registry string
		err      error
		want     bool
	}{
		{"localhost:5000", http.ErrSchemeMismatch, true},
		{"[::1]:5000", http.ErrSchemeMismatch, true},
		{"localhost", closed, true},
		{"localhost:5000", closed, false},
		{"localhost", &tls.CertificateVerificationError{}, false},
		{"localhost", nil, false},
		{"registry.example:5000", http.ErrSchemeMismatch, false},
		{"registry.example", closed, false},
	} {
		if maySpeakPlainHTTP(c.registry, c.err) != c.want {
			t.Errorf("%s, after %T: want %t", c.registry, c.err, c.want)
		}
	}
}
