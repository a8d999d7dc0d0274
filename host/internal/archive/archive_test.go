package archive

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

var module, corpus = []byte("a module"), []byte("a confidential canary")

func newRun(name string, withheld ...record.Digest) Run {
	files := fstest.MapFS{
		record.SpecFile:                      {Data: []byte(name)},
		record.EvidencePath(record.Sum(nil)): {},
		record.BlobPath(record.Sum(module)):  {Data: module},
		record.BlobPath(record.Sum(corpus)):  {Data: corpus},
	}
	manifest := record.Manifest{Format: 1, Files: map[string]record.Digest{}}
	for name, file := range files {
		manifest.Files[name] = record.Sum(file.Data)
	}
	files[record.ManifestFile] = &fstest.MapFile{Data: must.Get(record.Marshal(manifest))}
	return Run{ID: "run_v1_" + string(record.Sum([]byte(name))), FS: files, Withheld: withheld}
}

func export(envelopes []*sign.Envelope, runs ...Run) []byte {
	var out bytes.Buffer
	must.Do(Write(context.Background(), &out, Contents{Runs: runs, Signatures: envelopes}))
	return out.Bytes()
}

func openBytes(t testing.TB, data []byte) (*Archive, error) {
	path := filepath.Join(t.TempDir(), "export.zip")
	must.Do(os.WriteFile(path, data, 0o600))
	a, err := Open(path)
	if err == nil {
		t.Cleanup(func() { a.Close() })
	}
	return a, err
}

func signature(t testing.TB, run Run) *sign.Envelope {
	path := filepath.Join(t.TempDir(), "key")
	must.Get(sign.GenerateKey(path, path+".pub"))
	subject := sign.Subject{RunID: run.ID, Manifest: record.Sum(must.Get(fs.ReadFile(run.FS, record.ManifestFile)))}
	return must.Get(sign.Sign(must.Get(sign.LoadPrivateKey(path, nil)), []sign.Subject{subject}, time.Now()))
}

func hashes(run fs.FS) []store.File {
	files := must.Get(store.ListFiles(run))
	must.Do(new(store.Hasher).Hash(context.Background(), run, files))
	return files
}

func TestRoundTrip(t *testing.T) {
	one, two := newRun("one"), newRun("two")
	covering, other := signature(t, one), signature(t, newRun("three"))
	data := export([]*sign.Envelope{covering, other}, one, two)
	if !bytes.Equal(data, export([]*sign.Envelope{other, covering}, two, one, two)) || bytes.Count(data, corpus) != 1 {
		t.Error("the export depends on the order, or repeats a blob")
	}
	a := must.Get(openBytes(t, data))
	if len(a.IDs) != 2 || len(a.Signatures) != 1 || !bytes.Equal(a.Signatures[0].Bytes(), covering.Bytes()) {
		t.Fatalf("%+v", a)
	}
	for _, want := range []Run{one, two} {
		got := must.Get(a.Run(want.ID))
		if err := fstest.TestFS(got.FS, slices.Collect(maps.Keys(want.FS.(fstest.MapFS)))...); err != nil {
			t.Error(err)
		}
		if !slices.Equal(hashes(got.FS), hashes(want.FS)) {
			t.Errorf("%s holds %v", want.ID, hashes(got.FS))
		}
		part := make([]byte, 6)
		if must.Get(must.Get(blob.FromRun(got.FS).Open(record.Sum(corpus))).ReadAt(part, 15)); string(part) != "canary" {
			t.Errorf("read %q", part)
		}
	}
	standard := must.Get(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	if got := must.Get(fs.ReadFile(standard, record.BlobPath(record.Sum(corpus)))); !bytes.Equal(got, corpus) {
		t.Errorf("archive/zip reads %q", got)
	}
}

func TestBytesAreTheSameEverywhere(t *testing.T) {
	if got := record.Sum(export(nil, newRun("one"))); got != "df7fbd77e1a967ae3dbe7462f822299d17c23dbfed60f12aa78ff40c6a755d18" {
		t.Errorf("the export has digest %s", got)
	}
}

func TestWithheld(t *testing.T) {
	one := newRun("one", record.Sum(corpus), record.Sum([]byte("in no run")))
	data := export(nil, one, newRun("two"))
	a := must.Get(openBytes(t, data))
	var runs []Run
	for _, id := range a.IDs {
		run := must.Get(a.Run(id))
		_, err := blob.FromRun(run.FS).Open(record.Sum(corpus))
		if !errors.Is(err, fs.ErrNotExist) || !slices.Equal(run.Withheld, []record.Digest{record.Sum(corpus)}) {
			t.Errorf("%v, withheld %v", err, run.Withheld)
		}
		runs = append(runs, run)
	}
	if bytes.Contains(data, corpus) || !bytes.Equal(export(nil, runs...), data) {
		t.Error("the corpus leaked, or exporting the export changed it")
	}
}

func TestDamagedRunIsNotExported(t *testing.T) {
	run := newRun("one")
	run.FS.(fstest.MapFS)[record.SpecFile].Data = []byte("two")
	if err := Write(t.Context(), io.Discard, Contents{Runs: []Run{run}}); !errors.Is(err, blob.ErrDamaged) {
		t.Error(err)
	}
}

type rawEntry struct {
	zip.FileHeader
	data []byte
}

// repack rewrites a good export entry by entry, with one more, kept in order.
func repack(name string, data []byte, edit func(*zip.FileHeader)) []byte {
	good := export(nil, newRun("one"))
	var entries []rawEntry
	for _, file := range must.Get(zip.NewReader(bytes.NewReader(good), int64(len(good)))).File {
		if file.Name != name || edit != nil {
			entries = append(entries, rawEntry{file.FileHeader, must.Get(io.ReadAll(must.Get(file.Open())))})
		}
	}
	added := rawEntry{entries[0].FileHeader, data}
	added.Name, added.CRC32 = name, crc32.ChecksumIEEE(data)
	added.CompressedSize64, added.UncompressedSize64 = uint64(len(data)), uint64(len(data))
	if edit != nil {
		edit(&added.FileHeader)
	}
	entries = append(entries, added)
	slices.SortStableFunc(entries, func(a, b rawEntry) int { return strings.Compare(a.Name, b.Name) })
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range entries {
		must.Get(must.Get(w.CreateRaw(&e.FileHeader)).Write(e.data))
	}
	must.Do(w.Close())
	return out.Bytes()
}

func TestRefusals(t *testing.T) {
	good, run := export(nil, newRun("one")), runsDir+newRun("one").ID+"/"
	must.Get(openBytes(t, repack(run+record.SpecFile, []byte("content is for verification to judge"), nil)))
	withholding := func(digest record.Digest) []byte { return must.Get(index{runsFormat, []record.Digest{digest}}.text()) }
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty":              {nil, "does not begin"},
		"prefixed":           {append([]byte("#!/bin/sh\n"), good...), "does not begin"},
		"cut at its start":   {good[:10], "does not begin"},
		"another kind":       {[]byte("-----BEGIN PUBLIC KEY-----\n"), "not an export"},
		"trailing data":      {append(bytes.Clone(good), 0), "does not end"},
		"two exports":        {append(bytes.Clone(good), good...), "does not end"},
		"parent path":        {repack(run+"../../../x", nil, nil), "has no place"},
		"absolute path":      {repack("/x", nil, nil), "has no place"},
		"backslashes":        {repack(run+`..\..\x`, nil, nil), "has no place"},
		"terminal escape":    {repack(run+"\x1b[2J", nil, nil), `\x1b[2J" has no place`},
		"long name":          {repack(strings.Repeat("x", 60_000), nil, nil), "too long"},
		"duplicate":          {repack(run+record.SpecFile, nil, func(*zip.FileHeader) {}), "repeated"},
		"link":               {repack(run+"link", []byte(".."), func(h *zip.FileHeader) { h.SetMode(fs.ModeSymlink | entryMode) }), "plain file"},
		"expanding":          {repack(run+"x", nil, func(h *zip.FileHeader) { h.Method, h.UncompressedSize64 = zip.Deflate, 1<<40 }), "compressed"},
		"overlapping":        {repack(run+"x", nil, func(h *zip.FileHeader) { h.CompressedSize64, h.UncompressedSize64 = 1<<30, 1<<30 }), "cut short"},
		"stray file":         {repack(run+"x", nil, nil), "in no manifest"},
		"stray blob":         {repack(record.BlobPath(record.Sum(nil)), nil, nil), "in no manifest"},
		"shadowing blob":     {repack(run+record.BlobPath(record.Sum(module)), nil, nil), "in no manifest"},
		"no manifest":        {repack(runsDir+newRun("two").ID+"/x", nil, nil), "manifest.json"},
		"escaping listing":   {repack(run+record.ManifestFile, fmt.Appendf(nil, `{"files":{"../x":%q}}`, record.Sum(nil)), nil), "malformed"},
		"absurd listing":     {repack(run+record.ManifestFile, bytes.Repeat([]byte(","), 2*store.MaxFiles), nil), "over the limit"},
		"withheld yet here":  {repack(indexFile, withholding(record.Sum(module)), nil), "wrongly withholds"},
		"withheld from none": {repack(indexFile, withholding(record.Sum(nil)), nil), "in no manifest"},
		"later format":       {repack(indexFile, []byte(`{"format":3}`), nil), "export format 3"},
		"bad signature":      {repack(signaturesDir+string(record.Sum(nil))+sign.Suffix, nil, nil), "is damaged"},
	} {
		if _, err := openBytes(t, c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v; want %q", name, err, c.want)
		}
	}
}

// sound reports whether an export opens and its runs agree with their manifests.
func sound(path string) bool {
	a, err := Open(path)
	if err != nil {
		return false
	}
	defer a.Close()
	for _, id := range a.IDs {
		run := must.Get(a.Run(id))
		manifest, text, err := store.ReadManifest(run.FS)
		must.Do(err)
		manifest.Files[record.ManifestFile] = record.Sum(text)
		files := hashes(run.FS)
		if len(files)+len(run.Withheld) != len(manifest.Files) || manifest.Format != 1 ||
			slices.ContainsFunc(files, func(f store.File) bool { return f.Digest != manifest.Files[f.Path] }) {
			return false
		}
	}
	return true
}

func TestEveryChangedByteAndEveryCutIsNoticed(t *testing.T) {
	run := newRun("one", record.Sum(corpus))
	good, path := export([]*sign.Envelope{signature(t, run)}, run), filepath.Join(t.TempDir(), "export.zip")
	passes := func(data []byte) bool {
		os.Remove(path)
		must.Do(os.WriteFile(path, data, 0o600))
		return sound(path)
	}
	if !passes(good) {
		t.Fatal("the good export is refused")
	}
	for i := range good {
		changed := bytes.Clone(good)
		if changed[i] ^= 1; passes(changed) || passes(good[:i]) {
			t.Errorf("byte %d, after %q", i, good[max(0, i-20):i])
		}
	}
}

// holeWriter leaves out runs of zeros, so that a huge zip takes no room.
type holeWriter struct{ *os.File }

var zeros = make([]byte, 1<<20)

func (w holeWriter) Write(p []byte) (int, error) {
	if len(p) > len(zeros) || !bytes.Equal(p, zeros[:len(p)]) {
		return w.File.Write(p)
	}
	_, err := w.Seek(int64(len(p)), io.SeekCurrent)
	return len(p), err
}

func scanWritten(t *testing.T, count int, size int64) ([]entry, error) {
	file := must.Get(os.Create(filepath.Join(t.TempDir(), "large.zip")))
	defer file.Close()
	w := zip.NewWriter(holeWriter{file})
	for i := range count {
		body := must.Get(w.CreateRaw(newHeader(fmt.Sprintf("%07d", i), uint64(size), 0)))
		for range size / int64(len(zeros)) {
			must.Get(body.Write(zeros))
		}
	}
	must.Do(w.Close())
	return scan(file, must.Get(file.Stat()).Size(), func(entry) error { return nil })
}

func TestLargeExports(t *testing.T) {
	if entries, err := scanWritten(t, 4, store.MaxFileSize); err != nil || len(entries) != 4 {
		t.Errorf("8 GiB: %v, %v", entries, err)
	}
	if entries, err := scanWritten(t, 70_000, 0); err != nil || len(entries) != 70_000 {
		t.Errorf("70,000 entries: %d, %v", len(entries), err)
	}
	if _, err := scanWritten(t, maxEntries+1, 0); !errors.Is(err, store.ErrLimit) {
		t.Errorf("too many entries: %v", err)
	}
}

// FuzzOpen demands that whatever is accepted, archive/zip reads the same way.
func FuzzOpen(f *testing.F) {
	f.Add(export(nil, newRun("one")))
	f.Add(export([]*sign.Envelope{signature(f, newRun("one"))}, newRun("one", record.Sum(corpus)), newRun("two")))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := openBytes(t, data)
		if err != nil {
			return
		}
		standard := must.Get(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File
		if !slices.EqualFunc(standard, a.entries, func(file *zip.File, e entry) bool {
			return file.Name == e.name && file.Mode().IsRegular() && must.Get(file.DataOffset()) == e.offset && file.UncompressedSize64 == uint64(e.size)
		}) {
			t.Error("archive/zip sees other files")
		}
		for _, id := range a.IDs {
			if err := fstest.TestFS(must.Get(a.Run(id)).FS, record.ManifestFile); err != nil {
				t.Error(err)
			}
		}
	})
}
