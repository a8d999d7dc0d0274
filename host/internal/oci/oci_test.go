package oci

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/fetch"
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
		"it has 2 layers":            manifest(layer(digest, 6), layer(digest, 6)),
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
