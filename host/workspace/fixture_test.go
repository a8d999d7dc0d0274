package workspace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/workspace"
)

// desk is one person's project, cache and runs.
type desk struct {
	*workspace.Workspace
	t       *testing.T
	options host.Options
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	dir := t.TempDir()
	options := host.Options{ProjectDir: dir, ArtifactsDir: filepath.Join(dir, "artifacts"), CacheDir: t.TempDir(), Interpreter: true}
	w, err := workspace.Open(options)
	must.OK(t, err)
	t.Cleanup(func() { must.OK(t, w.Close()) })
	return &desk{w, t, options}
}

// colleague has the desk's project file and lock, and nothing else.
func (d *desk) colleague() *desk {
	other := newDesk(d.t)
	other.write("spanseal.yaml", d.read("spanseal.yaml"))
	other.write("spanseal.lock", d.read("spanseal.lock"))
	return other
}

func (d *desk) path(name string) string { return filepath.Join(d.options.ProjectDir, name) }

func (d *desk) write(name, content string) string {
	must.OK(d.t, os.WriteFile(d.path(name), []byte(content), 0o600))
	return d.path(name)
}

func (d *desk) read(name string) string {
	content, err := os.ReadFile(d.path(name))
	if os.IsNotExist(err) {
		return "(absent)"
	}
	must.OK(d.t, err)
	return string(content)
}

func (d *desk) files() string { return d.read("spanseal.yaml") + d.read("spanseal.lock") }

func (d *desk) add(addition workspace.Addition) *workspace.Added {
	d.t.Helper()
	added, err := d.Add(d.t.Context(), addition)
	must.OK(d.t, err)
	return added
}

// refuses checks that an addition fails, says why, and changes neither file.
func (d *desk) refuses(addition workspace.Addition, want string) {
	d.t.Helper()
	before := d.files()
	_, err := d.Add(d.t.Context(), addition)
	fails(d.t, err, want)
	equal(d.t, d.files(), before)
}

func (d *desk) host() *host.Host {
	d.t.Helper()
	h, err := host.Open(d.options)
	must.OK(d.t, err)
	d.t.Cleanup(func() { must.OK(d.t, h.Close()) })
	return h
}

// upToDate checks that locking the whole project would change nothing.
func (d *desk) upToDate() {
	d.t.Helper()
	locked, err := d.host().PreviewLock(d.t.Context())
	must.OK(d.t, err)
	if locked.First || len(locked.Changes) > 0 {
		d.t.Errorf("the lock is not up to date: %+v", locked.Changes)
	}
}

// call runs a plugin's function "run" in a new host.
func (d *desk) call(plugin string) (*host.Result, error) {
	runner, err := d.host().Runner(d.t.Context(), host.RunOptions{})
	if err != nil {
		return nil, err
	}
	return runner.Call(d.t.Context(), host.Call{Plugin: plugin, Function: "run", Input: []byte(`{}`)})
}

// runs checks that a call works, with exactly that module.
func (d *desk) runs(plugin, module string) *host.Result {
	d.t.Helper()
	result, err := d.call(plugin)
	must.OK(d.t, err)
	equal(d.t, result.Done(), true)
	_, err = os.Stat(filepath.Join(result.RunDir, "blobs", "sha256", string(sum(module))))
	must.OK(d.t, err)
	return result
}

func (d *desk) state(plugin string) workspace.State {
	d.t.Helper()
	all, err := d.Check(d.t.Context())
	must.OK(d.t, err)
	for _, checked := range all {
		if checked.Name == plugin {
			return checked.State
		}
	}
	return "absent"
}

// damage changes a byte of a module in the cache.
func (d *desk) damage(module string) {
	d.t.Helper()
	path := filepath.Join(d.options.CacheDir, "modules", "sha256", string(sum(module)))
	changed := []byte(module)
	changed[len(changed)/2] ^= 1
	must.OK(d.t, os.Chmod(path, 0o600))
	must.OK(d.t, os.WriteFile(path, changed, 0o600))
	// A store hashes a blob once, so the damage is for the next process to find.
	must.OK(d.t, d.Close())
	w, err := workspace.Open(d.options)
	must.OK(d.t, err)
	*d.Workspace = *w
}

const runTool = `"functions": [{"name": "run", "kind": "tool"}]`

// described returns a module of the test kit with a description, which
// nothing has checked.
func described(t *testing.T, module, name, version, rest string) string {
	t.Helper()
	packed, err := wasm.WithCustomSection(testkit.Module(t, module), abi.DescriptionSection, fmt.Appendf(nil, `{"abi": 1, "name": %q, "version": %q, %s}`, name, version, rest))
	must.OK(t, err)
	return string(packed)
}

func sum(module string) record.Digest { return record.Sum([]byte(module)) }

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error()+"; "+host.Hint(err), want) {
		t.Errorf("got %v (%s), want an error with %q", err, host.Hint(err), want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func mentions(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("%q is not in %v", want, got)
	}
}
