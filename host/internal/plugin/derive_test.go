package plugin

import (
	_ "embed"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/sandbox"
)

//go:embed testdata/derive.wasm
var deriveModule []byte

func TestModulesAreAssembled(t *testing.T) { testkit.CheckAssembled(t, "testdata") }

// derive makes one call as a new process would, and requires Cached to be true
// exactly if nothing was compiled.
func derive(t *testing.T, cacheDir, name string, source Source, function, input, content string) Derived {
	t.Helper()
	loader, compiled := newLoader(t, cacheDir)
	source.Module = deriveModule
	derived, err := load(t, loader, name, source).Derive(t.Context(), function, []byte(input), []blob.Blob{blob.Of([]byte(content))})
	if err != nil || derived.Cached != (compiled.Load() == 0) {
		t.Fatalf("cached: %t, compilations: %d, error: %v", derived.Cached, compiled.Load(), err)
	}
	for i, created := range derived.Created {
		if data, err := blob.ReadAll(created); err != nil || string(data[8:]) != content || created.Digest() != derived.Call.Created[i] {
			t.Errorf("created %.40q, %v", data, err)
		}
	}
	return derived
}

func wantSame(t *testing.T, got, want Derived, cached bool) {
	t.Helper()
	if got.Cached != cached || !reflect.DeepEqual(got.Call, want.Call) || string(got.Output) != string(want.Output) ||
		!reflect.DeepEqual(got.Payloads, want.Payloads) || len(got.Created) != len(want.Created) {
		t.Errorf("got %+v, cached %t\nwant %+v, cached %t", got.Call, got.Cached, want.Call, cached)
	}
}

func TestHitEqualsMiss(t *testing.T) {
	for _, test := range [][2]string{{"copy", "short"}, {"copy", strings.Repeat("\xff", 20_000)}, {"trap", ""}} {
		dir := t.TempDir()
		miss := derive(t, dir, "p", Source{}, test[0], "in", test[1])
		if (miss.Call.Fault != nil) != (test[0] == "trap") || string(miss.Output) != test[1] || miss.Call.ID != miss.Call.ContentID("") {
			t.Errorf("the miss is %+v", miss.Call)
		}
		wantSame(t, derive(t, dir, "p", Source{}, test[0], "in", test[1]), miss, true)
		wantSame(t, derive(t, dir, "other", Source{}, test[0], "in", test[1]), derive(t, "", "other", Source{}, test[0], "in", test[1]), true)
		wantSame(t, derive(t, "", "p", Source{Grants: abi.Grants{Clock: true}}, test[0], "in", test[1]), miss, false)
	}
}

func TestWhateverDecidesTheResultIsInTheKey(t *testing.T) {
	dir := t.TempDir()
	derive(t, dir, "p", Source{}, "copy", "in", "a")
	limits := sandbox.DefaultLimits()
	limits.Output = 0
	snapshot, _ := Snapshot(t.TempDir())
	for i, derived := range []Derived{
		derive(t, dir, "p", Source{}, "trap", "in", "a"),
		derive(t, dir, "p", Source{}, "copy", "other", "a"),
		derive(t, dir, "p", Source{}, "copy", "in", "b"),
		derive(t, dir, "p", Source{Config: map[string]string{"a": "b"}}, "copy", "in", "a"),
		derive(t, dir, "p", Source{Limits: limits}, "copy", "in", "a"),
		derive(t, dir, "p", Source{Folders: map[string][]byte{"/d": snapshot}}, "copy", "in", "a"),
		derive(t, dir, "p", Source{Description: []byte(`{"abi":1,"name":"p","version":"1","functions":[{"name":"copy","kind":"tool","input_format":"text"}]}`)}, "copy", "in", "a"),
	} {
		if derived.Cached {
			t.Errorf("change %d was served from the cache", i)
		}
	}
}

func TestDamageIsMended(t *testing.T) {
	dir := t.TempDir()
	want := derive(t, dir, "p", Source{}, "copy", "in", "content")
	files, _ := filepath.Glob(filepath.Join(dir, "calls", "*"))
	blobs, _ := filepath.Glob(filepath.Join(dir, "blobs", "sha256", "*"))
	files = append(files, blobs...)
	if len(files) != 2 {
		t.Fatalf("the cache holds %q", files)
	}
	for _, file := range files {
		for _, damage := range []func([]byte) []byte{
			func(data []byte) []byte { return data[:len(data)/2] },
			func(data []byte) []byte {
				return []byte(strings.NewReplacer(`"fuel":`, `"fuel":1`, "content", "Content").Replace(string(data)))
			},
		} {
			data, _ := os.ReadFile(file)
			os.Remove(file)
			if err := os.WriteFile(file, damage(data), 0o600); err != nil {
				t.Fatal(err)
			}
			wantSame(t, derive(t, dir, "p", Source{}, "copy", "in", "content"), want, false)
			wantSame(t, derive(t, dir, "p", Source{}, "copy", "in", "content"), want, true)
		}
	}
	// Nothing can be written beneath a file, not even by root.
	wantSame(t, derive(t, files[0], "p", Source{}, "copy", "in", "content"), want, false)
}

// countedBlob tells how often a guest has read it.
type countedBlob struct {
	blob.Blob
	reads atomic.Int32
}

func (b *countedBlob) ReadAt(p []byte, offset int64) (int, error) {
	b.reads.Add(1)
	return b.Blob.ReadAt(p, offset)
}

func TestConcurrentCallersShareTheWork(t *testing.T) {
	loader, _ := newLoader(t, t.TempDir())
	p, shard := load(t, loader, "p", Source{Module: deriveModule}), &countedBlob{Blob: blob.Of([]byte("a"))}
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			if derived, err := p.Derive(t.Context(), "copy", nil, []blob.Blob{shard}); err != nil || string(derived.Output) != "a" {
				t.Errorf("got %q, %v", derived.Output, err)
			}
		})
	}
	callers.Wait()
	if shard.reads.Load() != 1 {
		t.Errorf("the guest ran %d times", shard.reads.Load())
	}
}
