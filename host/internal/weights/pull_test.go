package weights

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

var published = map[string][]byte{"config.json": []byte("{}"), "tokenizer.json": []byte("[]"), "model.safetensors": bytes.Repeat([]byte("0123456789"), 1000)}

func pinnedModel() Model {
	m := Model{Role: Embedder, Name: "acme/tiny", Revision: "abc"}
	for i, part := range Parts {
		m.Pins[i] = Pin{int64(len(published[part])), record.Sum(published[part])}
	}
	return m
}

// mockHub wants a token and, like the real one, sends files from another origin.
type mockHub struct {
	Hub
	mu sync.Mutex
	// ranges are those in which the weights were asked for.
	ranges []string
	// weights, if set, answers in the nth request for them, or else returns false.
	weights func(n int, w http.ResponseWriter) bool
}

func newMockHub(t *testing.T) *mockHub {
	hub := new(mockHub)
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token went to another origin")
		}
		hub.mu.Lock()
		defer hub.mu.Unlock()
		if r.URL.Path == "/model.safetensors" {
			hub.ranges = append(hub.ranges, r.Header.Get("Range"))
			if hub.weights != nil && hub.weights(len(hub.ranges), w) {
				return
			}
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(published[r.URL.Path[1:]]))
	}))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer secret":
			w.WriteHeader(http.StatusUnauthorized)
		case path.Dir(r.URL.Path) != "/acme/tiny/resolve/abc":
			w.WriteHeader(http.StatusNotFound)
		default:
			http.Redirect(w, r, files.URL+"/"+path.Base(r.URL.Path), http.StatusFound)
		}
	}))
	t.Cleanup(files.Close)
	t.Cleanup(front.Close)
	hub.Hub = Hub{Endpoint: front.URL, Token: "secret"}
	return hub
}

func breakOff(w http.ResponseWriter) bool {
	whole := published["model.safetensors"]
	w.Header().Set("Content-Length", fmt.Sprint(len(whole)))
	_, _ = w.Write(whole[:4003])
	return true
}

// newPuller packs a model by joining its files.
func newPuller(t *testing.T, hub Hub) Puller {
	return Puller{Folder: Folder(t.TempDir()), Hub: hub, Packer: "1", Progress: func(string, int64, int64) {},
		Pack: func(_ context.Context, _ string, paths []string) (packed []byte, err error) {
			for _, path := range paths {
				packed = append(packed, must.Get(os.ReadFile(path))...)
			}
			return packed, nil
		}}
}

func wantPull(t *testing.T, p Puller, m Model, wantFresh bool) Packed {
	t.Helper()
	if fresh, err := p.Pull(t.Context(), m); err != nil || fresh != wantFresh {
		t.Fatalf("fresh is %t, with the error %v", fresh, err)
	}
	packed, _ := p.Folder.Find(m)
	kept := must.Get(os.ReadFile(p.Folder.Path(packed.Digest)))
	if !bytes.Equal(kept, slices.Concat(published[Parts[0]], published[Parts[1]], published[Parts[2]])) {
		t.Errorf("it kept %.40q", kept)
	}
	if left := must.Get(os.ReadDir(p.Folder.path(downloadsDir))); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	return packed
}

func wantRefusal(t *testing.T, p Puller, m Model, cause string) {
	t.Helper()
	_, err := p.Pull(t.Context(), m)
	if err == nil || !strings.Contains(err.Error()+hint.Of(err), cause) {
		t.Fatalf("got %v, want an error with %q", err, cause)
	}
	if _, pulled := p.Folder.Find(m); pulled {
		t.Error("it counts as pulled")
	}
}

func TestPullingAgainDoesOnlyWhatIsNeeded(t *testing.T) {
	hub, m := newMockHub(t), pinnedModel()
	p := newPuller(t, hub.Hub)
	packed := wantPull(t, p, m, true)
	wantPull(t, p, m, false)
	if len(hub.ranges) != 1 {
		t.Errorf("the weights were asked for %d times", len(hub.ranges))
	}
	must.Do(os.Chmod(p.Folder.Path(packed.Digest), 0o600))
	must.Do(os.Truncate(p.Folder.Path(packed.Digest), 10))
	wantPull(t, p, m, true)
	p.Packer = "2"
	wantPull(t, p, m, true)
}

func TestABrokenDownloadResumes(t *testing.T) {
	hub := newMockHub(t)
	hub.weights = func(n int, w http.ResponseWriter) bool {
		if n == 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return n == 2 || n == 1 && breakOff(w)
	}
	p := newPuller(t, hub.Hub)
	wantRefusal(t, p, pinnedModel(), "503")
	wantPull(t, p, pinnedModel(), true)
	if want := []string{"", "bytes=4003-", "bytes=4003-"}; !slices.Equal(hub.ranges, want) {
		t.Errorf("it asked for %q", hub.ranges)
	}
}

func TestAServerWithoutRangesStartsOver(t *testing.T) {
	hub := newMockHub(t)
	hub.weights = func(n int, w http.ResponseWriter) bool {
		if n == 1 {
			return breakOff(w)
		}
		_, _ = w.Write(published["model.safetensors"])
		return true
	}
	wantPull(t, newPuller(t, hub.Hub), pinnedModel(), true)
}

func TestRefusalsGiveTheirCause(t *testing.T) {
	hub, m := newMockHub(t), pinnedModel()
	hub.weights = func(n int, w http.ResponseWriter) bool {
		if n == 1 {
			_, _ = w.Write(make([]byte, m.Pins[2].Size))
		}
		return n == 1
	}
	p := newPuller(t, hub.Hub)
	wantRefusal(t, p, m, "model.safetensors is damaged")
	wantPull(t, p, m, true)
	wantRefusal(t, newPuller(t, Hub{Endpoint: hub.Endpoint}), m, "HF_TOKEN")
	wantRefusal(t, newPuller(t, Hub{Endpoint: "hub"}), m, "HF_ENDPOINT")
	wantRefusal(t, p, Model{Name: "acme/tiny", Revision: "def"}, "name and revision")
	p = newPuller(t, hub.Hub)
	p.Pack = func(context.Context, string, []string) ([]byte, error) { return nil, errors.New("it is a decoder") }
	wantRefusal(t, p, m, "the embedder acme/tiny: it is a decoder")
}

func publish(dir string) string {
	must.Do(os.MkdirAll(dir, 0o700))
	for name, data := range published {
		must.Do(os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func TestAFolderStandsInForTheHub(t *testing.T) {
	for _, layout := range []string{"acme/tiny", "models--acme--tiny/snapshots/abc"} {
		p := newPuller(t, Hub{})
		p.From = t.TempDir()
		wantRefusal(t, p, pinnedModel(), "there is no file")
		dir := publish(filepath.Join(p.From, layout))
		must.Do(os.Truncate(filepath.Join(dir, "model.safetensors"), 10))
		wantRefusal(t, p, pinnedModel(), "has 10 bytes, and should have 10000")
		publish(dir)
		wantPull(t, p, pinnedModel(), true)
	}
}

func TestAModelWhoseFolderChangesIsNoLongerPulled(t *testing.T) {
	p, m := newPuller(t, Hub{}), Model{Role: Reader, Dir: publish(t.TempDir())}
	wantPull(t, p, m, true)
	must.Do(os.Truncate(filepath.Join(m.Dir, "model.safetensors"), 10))
	if _, pulled := p.Folder.Find(m); pulled {
		t.Error("runs would use the old weights")
	}
}

func TestRemovingKeepsWhatOthersUse(t *testing.T) {
	p, dir := newPuller(t, Hub{}), publish(t.TempDir())
	first, second := Model{Role: Reader, Dir: dir}, Model{Role: Judge, Dir: dir}
	packed := wantPull(t, p, first, true)
	wantPull(t, p, second, true)
	if freed := must.Get(p.Folder.Remove(Set{Name: "a", Models: []Model{first}})); freed != 0 || !p.Folder.Intact(packed) {
		t.Errorf("it freed %d bytes of a file in use", freed)
	}
	if freed := must.Get(p.Folder.Remove(Set{Name: "b", Models: []Model{second}})); freed != packed.Size || p.Folder.Intact(packed) {
		t.Errorf("it freed %d bytes of %d", freed, packed.Size)
	}
}
