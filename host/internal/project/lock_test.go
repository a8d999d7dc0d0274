package project_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

func TestLockRoundTrip(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, project.LockName)
	if _, err := project.ReadLock(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing lock gave %v", err)
	}
	a := record.Plugin{Name: "a", Kind: record.PluginModule, Module: record.Sum([]byte("a")), Config: record.Sum(nil), Limits: sandbox.DefaultLimits()}
	b := a
	b.Name = "b"
	workflow := record.Workflow{Reasoner: "b.reason", Steps: []record.ToolStep{{Name: "s", Tool: "a.run", Input: abi.JSON(`{"n":[1,2]}`)}}}
	lock := record.Lock{
		Profile: 1,
		Plugins: map[string]record.LockedPlugin{"a": record.LockPlugin(record.PluginSource{Path: "a.wasm"}, a), "b": record.LockPlugin(record.PluginSource{Builtin: "calc"}, b)},
		Presets: map[string]record.LockedPreset{"default": {Workflow: workflow, Plugins: []record.Plugin{b, a}}},
	}
	equal(t, project.WriteLock(path, lock), nil)
	first, _ := os.ReadFile(path)
	read, err := project.ReadLock(path)
	equal(t, err, nil)
	equal(t, read.Plugins, lock.Plugins)
	run := record.Descriptor{Kind: record.RuntimeKind, Mode: record.ModeAsk, Profile: 1, Plugins: []record.Plugin{a, b}, Workflow: workflow}
	equal(t, read.Differences("default", run), []string(nil))

	slices.Reverse(read.Presets["default"].Plugins)
	equal(t, project.WriteLock(path, read), nil)
	second, _ := os.ReadFile(path)
	equal(t, string(second), string(first))
	entries, _ := os.ReadDir(dir)
	equal(t, len(entries), 1)

	for _, damage := range [][3]string{
		{`"format": 1`, `"format": 2, "more": 1`, "has format 2"},
		{string(a.Module), "abc", "spanseal.lock:9: plugins.a.module"},
		{`"reasoner"`, `"reasonr"`, "reasonr"},
		{`"profile"`, `"format"`, "appears twice"},
	} {
		write(t, path, strings.Replace(string(first), damage[0], damage[1], 1))
		if _, err := project.ReadLock(path); err == nil || !strings.Contains(err.Error(), damage[2]) {
			t.Errorf("%s gave %v; want %s", damage[1], err, damage[2])
		}
	}
}
