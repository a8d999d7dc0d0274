package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func open(t testing.TB, dir string) *Store {
	s := Open(dir)
	t.Cleanup(func() { s.Close() })
	return s
}

func idFor(name string) string { return idPrefix + string(record.Sum([]byte(name))) }

// newRun returns a run whose blobs it has put in the store.
func newRun(s *Store, name string, blobs ...string) Run {
	run := Run{ID: idFor(name), Format: record.Format, Entry: log.Entry{Preset: name}, Files: map[string][]byte{
		record.SpecFile:                      []byte(name),
		record.EvidencePath(record.Sum(nil)): {},
	}}
	for _, content := range blobs {
		run.Blobs = append(run.Blobs, must.Get(s.Blobs().Put([]byte(content))))
	}
	return run
}

func seal(s *Store, name string, blobs ...string) string {
	return must.Get(s.Seal(context.Background(), newRun(s, name, blobs...), whole)).Dir
}

// whole reports whether a run holds just what its manifest lists.
func whole(run fs.FS) bool {
	manifest, text, err := ReadManifest(run)
	if err != nil {
		return false
	}
	manifest.Files[record.ManifestFile] = record.Sum(text)
	files, err := ListFiles(run)
	return err == nil && new(Hasher).Hash(context.Background(), run, files) == nil && len(files) == len(manifest.Files) &&
		!slices.ContainsFunc(files, func(f File) bool { return f.Err != nil || f.Digest != manifest.Files[f.Path] })
}

func hashed(hasher *Hasher, run fs.FS) []File {
	files := must.Get(ListFiles(run))
	must.Do(hasher.Hash(context.Background(), run, files))
	return files
}

func overwrite(path, content string) {
	must.Do(os.Chmod(path, 0o600))
	must.Do(os.WriteFile(path, []byte(content), 0))
}

func count(s *Store, folder string) int { return len(must.Get(os.ReadDir(s.path(folder)))) }

func TestSeal(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "new", "artifacts"))
	first, second := seal(s, "one", "corpus", "corpus"), seal(s, "two", "corpus")
	corpus := record.BlobPath(record.Sum([]byte("corpus")))
	want := fmt.Sprintf(`{"files":{%q:%q,%q:%q,"spec.json":%q},"format":2}`+"\n",
		corpus, record.Sum([]byte("corpus")), record.EvidencePath(record.Sum(nil)), record.Sum(nil), record.Sum([]byte("one")))
	if got := must.Get(os.ReadFile(filepath.Join(first, record.ManifestFile))); string(got) != want || !whole(must.Get(OpenDir(first))) {
		t.Errorf("manifest %s", got)
	}
	if !os.SameFile(must.Get(os.Stat(filepath.Join(first, corpus))), must.Get(os.Stat(filepath.Join(second, corpus)))) {
		t.Error("the corpus is stored twice")
	}
	if mode := must.Get(os.Stat(s.dir)).Mode().Perm(); runtime.GOOS != "windows" && mode != 0o700 {
		t.Errorf("mode %v", mode)
	}
}

func TestNothingIsCreatedUntilWritten(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "artifacts"))
	_, err := s.List()
	must.Do(err)
	must.Get(s.Prune(t.Context(), false))
	must.Get(s.Signatures())
	must.Get(s.Removed())
	must.Do(s.Recover(nil))
	must.Do(s.Begin().Discard())
	if _, _, err := s.Find("a"); !errors.Is(err, ErrNoRun) || exists(s.dir) {
		t.Error(err, exists(s.dir))
	}
}

func TestGitSeesOnlyTheUsersFiles(t *testing.T) {
	git := testkit.Tool(t, "git")
	for _, artifacts := range []string{"artifacts", "."} {
		project := t.TempDir()
		must.Get(exec.Command(git, "init", project).Output())
		must.Do(os.WriteFile(filepath.Join(project, "notes.txt"), nil, 0o600))
		seal(open(t, filepath.Join(project, artifacts)), "one", "corpus")
		if got := must.Get(exec.Command(git, "-C", project, "status", "--porcelain").Output()); string(got) != "?? notes.txt\n" {
			t.Errorf("with %q, git sees %q", artifacts, got)
		}
	}
}

func TestRefusedSealLeavesNothing(t *testing.T) {
	s := open(t, t.TempDir())
	for name, edit := range map[string]func(*Run){
		"id":           func(r *Run) { r.ID = "../x" },
		"path":         func(r *Run) { r.Files["../x"] = nil },
		"manifest":     func(r *Run) { r.Files[record.ManifestFile] = nil },
		"missing blob": func(r *Run) { r.Blobs = append(r.Blobs, record.Sum(nil)) },
		"digest":       func(r *Run) { r.Blobs = append(r.Blobs, "x") },
		"wrong blob":   func(r *Run) { r.Files[record.BlobPath(record.Sum(nil))] = []byte("x") },
		"caller":       func(r *Run) { r.Entry.Caller = "\n" },
	} {
		run := newRun(s, "one", "corpus")
		edit(&run)
		if _, err := s.Seal(t.Context(), run, whole); err == nil || count(s, runsDir) > 0 || len(must.Get(os.ReadDir(must.Get(s.work.Dir())))) > 0 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestIdenticalSealsGiveOneRun(t *testing.T) {
	dir := t.TempDir()
	stores := []*Store{open(t, dir), open(t, dir)}
	race := func() {
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				if !whole(folder(seal(stores[i%2], "one", "corpus"))) {
					t.Error("a sealed run is not whole")
				}
			})
		}
		group.Wait()
	}
	s := stores[0]
	for round := range 10 {
		race()
		lines := bytes.Count(must.Get(os.ReadFile(s.path(logFile))), []byte(`"asked"`))
		if count(s, runsDir) != 1 || count(s, damagedDir) != round || lines != 8*(round+1) {
			t.Fatalf("round %d: %d runs, %d set aside, %d logged", round, count(s, runsDir), count(s, damagedDir), lines)
		}
		overwrite(s.path(runsDir, idFor("one"), record.SpecFile), "damaged")
	}
}

func TestCancelledCheckSetsNothingAside(t *testing.T) {
	s := open(t, t.TempDir())
	dir := seal(s, "one")
	ctx, cancel := context.WithCancel(t.Context())
	_, err := s.Seal(ctx, newRun(s, "one"), func(fs.FS) bool { cancel(); return false })
	if !errors.Is(err, context.Canceled) || !whole(folder(dir)) {
		t.Error(err)
	}
}

func TestFind(t *testing.T) {
	s := open(t, t.TempDir())
	a, b := idPrefix+"abc"+strings.Repeat("0", 61), idPrefix+"abd"+strings.Repeat("0", 61)
	must.Do(s.Create())
	must.Do(errors.Join(os.Mkdir(s.path(runsDir, a), 0o700), os.Mkdir(s.path(runsDir, b), 0o700)))
	for query, want := range map[string]error{
		a: nil, a[len(idPrefix):]: nil, "abc": nil, "run_v1_abc0": nil,
		"ab": ErrAmbiguous, "": ErrNoRun, idPrefix: ErrNoRun, "f": ErrNoRun, "../runs/" + a: ErrNoRun, idFor("other"): ErrNoRun,
	} {
		if id, dir, err := s.Find(query); !errors.Is(err, want) || (err == nil && (id != a || dir != s.path(runsDir, a))) {
			t.Errorf("%q: %s, %v", query, id, err)
		}
	}
}

func TestList(t *testing.T) {
	s := open(t, t.TempDir())
	expect := func(want string) {
		t.Helper()
		got := ""
		for _, entry := range must.Get(s.List()) {
			logged, _ := log.Parse(entry.Summary) // a run may have no entry
			got += "<" + logged.Preset + ">"
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, name := range []string{"a", "b", "c", "a"} {
		seal(s, name)
	}
	file := must.Get(os.OpenFile(s.path(logFile), os.O_WRONLY|os.O_APPEND, 0))
	must.Get(file.WriteString(strings.Repeat("\x00", 3*log.MaxLine) + `{"time":"2026-01-01T00:00:00Z","event":"sea`))
	must.Do(file.Close())
	expect("<c><b><a>")
	seal(s, "d")
	must.Get(s.Remove(t.Context(), []string{idFor("c")}, false))
	expect("<d><b><a>")

	copied := s.path(runsDir, idFor("copied"))
	must.Do(os.CopyFS(copied, os.DirFS(seal(open(t, t.TempDir()), "copied"))))
	must.Do(os.Chtimes(copied, time.Time{}, time.Now()))
	expect("<><d><b><a>")
}
