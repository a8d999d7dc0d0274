package blob

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func open(t *testing.T, dir string) *Store {
	s := NewStore(dir)
	t.Cleanup(func() { s.Close() })
	return s
}

func all(stored []record.Digest) ([]record.Digest, error) { return stored, nil }

func TestSourcesAgree(t *testing.T) {
	for _, data := range [][]byte{{}, []byte("seven years")} {
		digest, stored := record.Sum(data), open(t, t.TempDir())
		must.Get(stored.Put(data))
		for name, source := range map[string]Source{
			"store": stored,
			"map":   FromMap(record.Blobs{digest: data}),
			"run":   FromRun(fstest.MapFS{record.BlobPath(digest): {Data: data}, "spec.json": {}}),
			"chain": Chain(FromMap(nil), stored),
		} {
			if found := must.Get(source.Open(digest)); found.Digest() != Of(data).Digest() || found.Size() != int64(len(data)) {
				t.Errorf("%s: digest %s, size %d", name, found.Digest(), found.Size())
			}
			if got := must.Get(Reader(source).ReadBlob(digest)); !bytes.Equal(got, data) {
				t.Errorf("%s: read %q", name, got)
			}
			for _, absent := range []record.Digest{record.Sum([]byte("other")), "", "../../spec.json", "../sha256/" + digest} {
				if _, err := source.Open(absent); !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("%s: opening %q: %v", name, absent, err)
				}
			}
		}
	}
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "blobs")
	s := open(t, dir)
	s.Has(record.Sum(nil))
	must.Get(s.Sweep(false, all))
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
}

func TestWriter(t *testing.T) {
	s := open(t, t.TempDir())
	for range 2 {
		w := must.Get(s.Create())
		must.Get(w.Write([]byte("seven ")))
		must.Get(w.Write([]byte("years")))
		if digest := must.Get(w.Commit()); digest != record.Sum([]byte("seven years")) || !s.Has(digest) {
			t.Errorf("committed %s", digest)
		}
		w.Close()
	}
	dropped := must.Get(s.Create())
	must.Get(dropped.Write([]byte("dropped")))
	dropped.Close()
	stored, left := must.Get(List(s.path(""))), must.Get(os.ReadDir(must.Get(s.work.Dir())))
	if len(stored) != 1 || len(left) != 1 || left[0].Name() != pinsFile {
		t.Fatalf("stored %v, left %v", stored, left)
	}
	if mode := must.Get(os.Stat(s.path(stored[0]))).Mode(); mode&0o222 != 0 {
		t.Errorf("mode %v", mode)
	}
}

func TestDamagedBlobIsReplacedNotOverwritten(t *testing.T) {
	dir, data := t.TempDir(), []byte("seven years")
	first := open(t, dir)
	digest, link := must.Get(first.Put(data)), filepath.Join(dir, "link")
	must.Get(first.Link(digest, link))
	must.Do(os.Chmod(link, 0o600))
	must.Do(os.WriteFile(link, []byte("three"), 0))

	for _, s := range []*Store{first, open(t, dir)} {
		if _, err := s.Open(digest); !errors.Is(err, ErrDamaged) || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("opening: %v", err)
		}
		if _, err := s.Link(digest, filepath.Join(dir, "second")); !errors.Is(err, ErrDamaged) {
			t.Errorf("linking: %v", err)
		}
	}
	must.Get(first.Put(data))
	if got := must.Get(Reader(open(t, dir)).ReadBlob(digest)); !bytes.Equal(got, data) {
		t.Errorf("after putting again: %q", got)
	}
	if got := must.Get(os.ReadFile(link)); string(got) != "three" {
		t.Errorf("the earlier link was written to: %q", got)
	}
}

func TestConcurrentCallersShareOneCheck(t *testing.T) {
	dir := t.TempDir()
	digest := must.Get(open(t, dir).Put(make([]byte, 4<<20)))
	s, found := open(t, dir), make([]Blob, 16)
	var group sync.WaitGroup
	for i := range found {
		group.Go(func() { found[i] = must.Get(s.Open(digest)) })
	}
	group.Wait()
	if checks := len(slices.Compact(found)); checks != 1 {
		t.Errorf("%d checks", checks)
	}
}

type countingFS struct {
	fs.FS
	open atomic.Int64
}

type countedFile struct {
	handle
	fsys *countingFS
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.open.Add(1)
	return countedFile{must.Get(c.FS.Open(name)).(handle), c}, nil
}

func (f countedFile) Close() error {
	f.fsys.open.Add(-1)
	return f.handle.Close()
}

func TestOpenFilesAreBounded(t *testing.T) {
	files := fstest.MapFS{}
	run := &countingFS{FS: files}
	var blobs []Blob
	for i := range 2 * maxOpenFiles {
		data := []byte(strconv.Itoa(i))
		files[record.BlobPath(record.Sum(data))] = &fstest.MapFile{Data: data}
		blobs = append(blobs, must.Get(FromRun(run).Open(record.Sum(data))))
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i, b := range blobs {
				if got := must.Get(ReadAll(b)); string(got) != strconv.Itoa(i) {
					t.Errorf("blob %d holds %q", i, got)
				}
			}
		})
	}
	group.Wait()
	if open := run.open.Load(); open > maxOpenFiles {
		t.Errorf("%d files are open", open)
	}
}

func TestSweepSparesWhatOpenStoresRelyOn(t *testing.T) {
	dir := t.TempDir()
	gone, live := open(t, dir), open(t, dir)
	unused, opened := must.Get(gone.Put([]byte("unused"))), must.Get(gone.Put([]byte("opened")))
	must.Do(gone.Close())
	put := must.Get(live.Put([]byte("put")))
	must.Get(live.Open(opened))
	for _, preview := range []bool{true, false} {
		swept := must.Get(open(t, dir).Sweep(preview, all))
		if !slices.Equal(swept.Freed, []record.Digest{unused}) || swept.Bytes != 6 || len(swept.Held) != 2 {
			t.Errorf("preview %v: %+v", preview, swept)
		}
	}
	if live.Has(unused) || !live.Has(opened) || !live.Has(put) {
		t.Errorf("left %v", must.Get(List(live.path(""))))
	}
}

func TestStoreThatCannotBeWrittenIsReadButPromisesNothing(t *testing.T) {
	dir, refusal := t.TempDir(), errors.New("no room")
	earlier := open(t, dir)
	digest := must.Get(earlier.Put([]byte("corpus")))
	must.Do(earlier.Close())
	s := NewStoreAfter(dir, func() error { return refusal })
	defer s.Close()
	if _, err := s.Put([]byte("corpus")); !s.Has(digest) || !errors.Is(err, refusal) {
		t.Errorf("putting: %v", err)
	}
	refusal = nil
	if !s.Has(digest) || len(must.Get(earlier.Sweep(false, all)).Held) != 1 {
		t.Error("the blob is unprotected even with room again")
	}
}

func TestLinkFallsBackOnACopy(t *testing.T) {
	other, err := os.MkdirTemp("/dev/shm", "spanseal")
	if err != nil {
		t.Skip("needs a second file system")
	}
	defer os.RemoveAll(other)
	s, path := open(t, t.TempDir()), filepath.Join(other, "copy")
	if size := must.Get(s.Link(must.Get(s.Put([]byte("corpus"))), path)); size != 6 || string(must.Get(os.ReadFile(path))) != "corpus" {
		t.Errorf("copied %d bytes", size)
	}
}

func TestStoreOutlivesTheDeletionOfItsFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	s := open(t, dir)
	digest := must.Get(s.Put([]byte("index")))
	if os.RemoveAll(dir) != nil {
		t.Skip("this system does not delete open files")
	}
	if s.Has(digest) || !s.Has(must.Get(s.Put([]byte("index")))) {
		t.Error("the blob was not missed and put again")
	}
}

func TestFullLinkCountStartsAFreshCopy(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	digest := must.Get(s.Put([]byte("corpus")))
	for i := 0; os.Link(s.path(digest), filepath.Join(dir, strconv.Itoa(i))) == nil; i++ {
		if i > 1<<16 {
			t.Skip("this file system takes more links than are worth making")
		}
	}
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	must.Get(s.Link(digest, a))
	must.Get(s.Link(digest, b))
	if string(must.Get(os.ReadFile(a))) != "corpus" || !os.SameFile(must.Get(os.Stat(a)), must.Get(os.Stat(b))) {
		t.Error("later links do not share one good copy")
	}
}
