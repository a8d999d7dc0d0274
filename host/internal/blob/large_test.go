package blob_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func TestAFingerprintVouchesOnlyForItsOwnContent(t *testing.T) {
	dir, fingerprints := t.TempDir(), t.TempDir()
	has := func(digest record.Digest) bool {
		store := blob.NewStore(dir)
		defer store.Close()
		store.KeepFingerprints(fingerprints)
		return store.Has(digest)
	}
	place := func(dir string, digest record.Digest, data []byte) {
		must.Do(os.MkdirAll(dir, 0o700))
		must.Do(os.WriteFile(filepath.Join(dir, string(digest)), data, 0o600))
	}
	content, other := filepath.Join(dir, "sha256"), record.Sum([]byte("other"))
	data := bytes.Repeat([]byte("weights "), 1<<20)
	digest := record.Sum(data)
	place(content, digest, data)
	if !has(digest) {
		t.Fatal("a good blob is refused")
	}
	fingerprint := must.Get(os.ReadFile(filepath.Join(fingerprints, string(digest))))
	if !has(digest) || !bytes.Equal(fingerprint, must.Get(os.ReadFile(filepath.Join(fingerprints, string(digest))))) {
		t.Error("the fingerprint was not used")
	}
	place(content, other, data)
	place(fingerprints, other, fingerprint)
	if has(other) {
		t.Error("a fingerprint vouches for another digest")
	}
	place(fingerprints, digest, make([]byte, len(fingerprint)))
	if !has(digest) {
		t.Error("a damaged fingerprint condemns a good blob")
	}
	data[len(data)-1]++
	place(content, digest, data)
	if has(digest) {
		t.Error("a changed byte is overlooked")
	}
}

func TestOnlyAReadOnlyFileIsAdoptedByALink(t *testing.T) {
	for mode, linked := range map[os.FileMode]bool{0o444: true, 0o644: false} {
		dir, path, data := t.TempDir(), filepath.Join(t.TempDir(), "file"), []byte("weights")
		must.Do(os.WriteFile(path, data, mode))
		store := blob.NewStore(dir)
		if err := store.Adopt(record.Sum(nil), path); !errors.Is(err, blob.ErrDamaged) {
			t.Errorf("under another digest: %v", err)
		}
		must.OK(t, store.Adopt(record.Sum(data), path))
		kept := must.Get(os.Stat(filepath.Join(dir, "sha256", string(record.Sum(data)))))
		if os.SameFile(kept, must.Get(os.Stat(path))) != linked {
			t.Errorf("mode %v: linked is not %t", mode, linked)
		}
		must.OK(t, store.Close())
	}
}

func TestMappingChecksWhatNoStoreHas(t *testing.T) {
	run, digest := t.TempDir(), record.Sum([]byte("weights"))
	path := filepath.Join(run, record.BlobPath(digest))
	must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
	must.Do(os.WriteFile(path, []byte("weighty"), 0o600))
	if _, err := blob.Map(must.Get(blob.FromRun(os.DirFS(run)).Open(digest))); !errors.Is(err, blob.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
