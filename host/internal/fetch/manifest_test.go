package fetch

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/spanseal/spanseal/host/record"
)

// writeManifest puts a manifest beside the file lib.wasm.
func writeManifest(t *testing.T, text string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range map[string]string{"manifest.json": text, "lib.wasm": "from a file"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "manifest.json")
}

func uncached(_ string, get func() ([]byte, error)) ([]byte, error) { return get() }

func TestManifest(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "from ", r.Header.Get("X-From")) })
	got, err := Manifest(t.Context(), writeManifest(t, fmt.Sprintf(`{
		"wasm": [
			{"name": "z", "path": "lib.wasm", "hash": %q},
			{"data": "aW5saW5l"},
			{"name": "a", "url": %q, "headers": {"X-From": "a URL"}}],
		"config": {"vowels": "aeiou"}, "memory": {"max_pages": 16},
		"allowed_hosts": ["*.example.com"], "allowed_paths": {"data": "/mnt"}}`, record.Sum([]byte("from a file")), address)), uncached)
	want := Bundle{
		Main:   []byte("inline"),
		Links:  []Link{{"z", []byte("from a file")}, {"a", []byte("from a URL")}},
		Config: map[string]string{"vowels": "aeiou"},
		Asks:   Request{Hosts: []string{"*.example.com"}, Paths: map[string]string{"data": "/mnt"}, Memory: 1 << 20},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestManifestChoosesTheMainModule(t *testing.T) {
	for text, want := range map[string]string{
		`{"wasm": [{"name": "main", "data": "QQ=="}, {"name": "b", "data": "Qg=="}]}`: "A",
		`{"wasm": [{"name": "a", "data": "QQ=="}, {"name": "b", "data": "Qg=="}]}`:    "B",
	} {
		if got, err := Manifest(t.Context(), writeManifest(t, text), uncached); err != nil || string(got.Main) != want || len(got.Links) != 1 {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestManifestRefusals(t *testing.T) {
	address := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a refused module was requested") })
	for text, want := range map[string]string{
		`wasm: []`:                       "invalid character",
		`null`:                           "lists 0 modules",
		`{"wasm": [{}]}`:                 "invalid Wasm entry",
		`{"wasm": [{"path": "."}]}`:      "not a regular file",
		`{"wasm": [{"path": "x.wasm"}]}`: "x.wasm",
		`{"wasm": [{"path": "lib.wasm", "hash": "00"}]}`:             "its SHA-256 is",
		`{"wasm": [{"data": "QQ==", "hash": "00"}]}`:                 "its SHA-256 is",
		`{"wasm": [{"data": "QQ=="}, {"data": "Qg=="}]}`:             `"main" is taken`,
		`{"wasm": [{"data": "QQ==", "name": "extism:host/env"}]}`:    "is taken",
		`{"wasm": [{"url": "` + address + `", "method": "DELETE"}]}`: "only GET",
	} {
		path := writeManifest(t, text)
		_, err := Manifest(t.Context(), path, uncached)
		wantError(t, err, want)
		wantError(t, err, path)
	}
}
