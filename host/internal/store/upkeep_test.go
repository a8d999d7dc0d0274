package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/record"
)

func digests(contents ...string) (sorted []record.Digest) {
	for _, content := range contents {
		sorted = append(sorted, record.Sum([]byte(content)))
	}
	slices.Sort(sorted)
	return sorted
}

// abandoned returns the entries of the abandoned journals, and leaves them be.
func abandoned(s *Store) (found [][][]byte) {
	leave := errors.New("left")
	err := s.Recover(func(entries [][]byte) error {
		found = append(found, entries)
		return leave
	})
	if !errors.Is(err, leave) {
		must.Do(err)
	}
	return found
}

func TestJournal(t *testing.T) {
	s := open(t, t.TempDir())
	journal, reply := s.Begin(), must.Get(s.Blobs().Put([]byte("reply")))
	must.Do(journal.Append([]byte("first\n\xff"), reply))
	if err := journal.Append([]byte("lost"), record.Sum(nil)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("naming a missing blob: %v", err)
	}
	must.Do(journal.Append(nil, reply))
	if found := abandoned(s); found != nil {
		t.Fatalf("a live journal is abandoned: %v", found)
	}
	must.Do(journal.Close())
	if err := journal.Append(nil); !errors.Is(err, fs.ErrClosed) {
		t.Error(err)
	}
	refusal := errors.New("cannot seal")
	err := s.Recover(func(entries [][]byte) error {
		if len(entries) != 2 || string(entries[0]) != "first\n\xff" {
			t.Errorf("%q", entries)
		}
		if abandoned(open(t, s.dir)) != nil {
			t.Error("two can recover one journal at once")
		}
		return refusal
	})
	if !errors.Is(err, refusal) || len(abandoned(s)) != 1 {
		t.Errorf("a failed recovery lost the journal: %v", err)
	}
	must.Do(s.Recover(func([][]byte) error { return nil }))
	if count(s, journalsDir) != 0 {
		t.Error("the journal outlives its recovery")
	}
}

func TestATornJournalIsRecoveredAndOneWithAGapIsKept(t *testing.T) {
	s := open(t, t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 1, 4).Draw(t, "entries")
		journal := s.Begin()
		for _, entry := range entries {
			must.Do(journal.Append(entry))
		}
		path := journal.lease.Path
		must.Do(journal.Close())
		text := must.Get(os.ReadFile(path))
		at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
		want := entries[:bytes.Count(text[:at], []byte("\n"))]
		if text[at] = 0; rapid.Bool().Draw(t, "cut") {
			text = text[:at]
		}
		must.Do(os.WriteFile(path, text, 0))
		var got [][]byte
		take := func(entries [][]byte) error { got = entries; return nil }
		if wholeOnesFollow := bytes.Count(text[at:], []byte("\n")) > 1; wholeOnesFollow {
			if err := s.Recover(take); err == nil || got != nil || !bytes.Equal(must.Get(os.ReadFile(path)), text) {
				t.Fatalf("a journal with a gap gave %q and %v", got, err)
			}
			must.Do(os.Truncate(path, int64(at)))
		}
		must.Do(s.Recover(take))
		if !slices.EqualFunc(got, want, bytes.Equal) || count(s, journalsDir) != 0 {
			t.Fatalf("recovered %q, want %q", got, want)
		}
	})
}

func TestPrune(t *testing.T) {
	dir := t.TempDir()
	earlier, server := open(t, dir), open(t, dir)
	must.Do(os.RemoveAll(filepath.Join(seal(earlier, "unlinked", "listed"), "blobs")))
	overwrite(filepath.Join(seal(earlier, "bad manifest", "held"), record.ManifestFile), "{")
	overwrite(filepath.Join(seal(earlier, "set aside", "aside"), record.SpecFile), "damaged")
	seal(earlier, "set aside")
	journal := earlier.Begin()
	must.Do(journal.Append(nil, must.Get(earlier.Blobs().Put([]byte("journalled")))))
	unused := must.Get(earlier.Blobs().Put([]byte("unused")))
	must.Get(earlier.Blobs().Link(unused, filepath.Join(t.TempDir(), "a link elsewhere")))
	must.Do(errors.Join(journal.Close(), earlier.Close()))
	build := earlier.path(buildingDir, filepath.Base(must.Get(disk.Leased(earlier.path(journalsDir)))[0]))
	must.Do(os.MkdirAll(filepath.Join(build, "half a run"), 0o700))
	pending := newRun(server, "pending", "about to be linked")

	for _, preview := range []bool{true, false} {
		got := must.Get(open(t, dir).Prune(t.Context(), preview))
		if !slices.Equal(got.Freed, digests("unused")) || !slices.Equal(got.Held, pending.Blobs) || got.Builds != 1 || exists(build) != preview {
			t.Errorf("preview %v: %+v", preview, got)
		}
	}
	if server.Blobs().Has(unused) || !whole(folder(must.Get(server.Seal(t.Context(), pending, whole)).Dir)) {
		t.Error("pruning took the wrong blobs")
	}
}

func TestRemove(t *testing.T) {
	s := open(t, t.TempDir())
	overwrite(filepath.Join(seal(s, "withdrawn", "secret", "module"), record.SpecFile), "damaged")
	dir, other := seal(s, "withdrawn", "secret", "module"), seal(s, "other", "module")
	stray := must.Get(s.Blobs().Put([]byte("not this run's")))
	id, key := idFor("withdrawn"), filepath.Join(t.TempDir(), "key")
	must.Get(sign.GenerateKey(key, key+".pub"))
	envelope := must.Get(sign.Sign(must.Get(sign.LoadPrivateKey(key, nil)), []sign.Subject{{RunID: id, Manifest: stray}}, time.Now()))
	signature := must.Get(s.AddSignature(envelope))
	must.Do(s.Close())

	if _, err := s.Remove(t.Context(), []string{id, idFor("unknown")}, false); !errors.Is(err, ErrNoRun) {
		t.Error(err)
	}
	for _, preview := range []bool{true, false} {
		got := must.Get(s.Remove(t.Context(), []string{id, id}, preview))
		if len(got.Dirs) != 2 || !slices.Equal(got.Freed, digests("secret")) || !slices.Equal(got.Signatures, []string{signature}) ||
			len(got.Shared) != 1 || got.Shared[digests("module")[0]] != other {
			t.Errorf("preview %v: %+v", preview, got)
		}
		if _, logged := must.Get(s.Removed())[id]; exists(dir) != preview || logged == preview {
			t.Errorf("preview %v: present %v, logged %v", preview, exists(dir), logged)
		}
	}
	must.Do(filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() && bytes.Contains(must.Get(os.ReadFile(path)), []byte("secret")) {
			t.Errorf("%s keeps the document", path)
		}
		return err
	}))
	if !whole(folder(other)) || !s.Blobs().Has(stray) || !bytes.Equal(must.Get(s.Signatures())[0].Bytes(), envelope.Bytes()) {
		t.Error("more went than the run")
	}
	if seal(s, "withdrawn"); len(must.Get(s.Removed())) != 0 {
		t.Error("a run that was made again counts as removed")
	}
}
