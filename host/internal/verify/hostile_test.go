package verify_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// wantRefusal requires a verdict with a reason, at the cost of little memory.
// Its tests must not be parallel, since the count is the whole process's.
func (f *forger) wantRefusal(name, path string, verdict audit.Verdict, reason string) {
	f.t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	checked := f.audit(path, audit.Options{Depth: audit.Replay})
	runtime.ReadMemStats(&after)
	if checked.Verdict != verdict || !strings.Contains(strings.Join(checked.Reasons, "\n"), reason) {
		f.t.Errorf("%s: %s %.300q, want %s with %q", name, checked.Verdict, checked.Reasons, verdict, reason)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 48<<20 {
		f.t.Errorf("%s took %d MiB", name, allocated>>20)
	}
}

func TestHostileFoldersAreRefusedCheaply(t *testing.T) {
	f := newForger(t)
	outside := filepath.Join(t.TempDir(), "outside")
	listing := func(path string) func(files) {
		return func(run files) {
			run.replace(record.ManifestFile, `"files":{`, `"files":{"`+path+`":"`+string(record.Sum(nil))+`",`)
		}
	}
	padded := func(file, list, item string) func(files) {
		return func(run files) {
			run[file] = bytes.Replace(run[file], []byte(list), []byte(list+strings.Repeat(item, (2<<20)/len(item))), 1)
			run.relist()
		}
	}
	for name, hostile := range map[string]struct {
		edit   func(files)
		reason string
	}{
		"a path that climbs":   {listing("../outside"), "malformed"},
		"an absolute path":     {listing(filepath.ToSlash(outside)), "malformed"},
		"many empty effects":   {padded(record.TraceFile, `"effects":[`, "{},"), "trace.jsonl"},
		"many null effects":    {padded(record.TraceFile, `"effects":[`, "null,"), "trace.jsonl"},
		"many empty nodes":     {padded(record.PlanFile, `"nodes":[`, "{},"), "plan.json"},
		"many empty plugins":   {padded(record.MetaFile, `"plugins":[`, "{},"), "run_meta.json"},
		"many empty findings":  {padded(record.VerifyFile, `"findings":[`, "{},"), "verify.json"},
		"nesting without end":  {padded(record.SpecFile, `"constraints":`, "["), "spec.json"},
		"a manifest of commas": {func(run files) { run[record.ManifestFile] = bytes.Repeat([]byte(","), 2<<20) }, "over the limit"},
	} {
		run := f.copy()
		hostile.edit(run)
		f.wantRefusal(name, run.writeTo(t.TempDir()), audit.Damaged, hostile.reason)
	}

	sparse := f.genuine.writeTo(t.TempDir())
	must.Do(os.Truncate(filepath.Join(sparse, record.TraceFile), store.MaxFileSize+1))
	f.wantRefusal("a huge sparse file", sparse, audit.CouldNotCheck, "over the limit")

	linked := f.genuine.writeTo(t.TempDir())
	must.Do(os.Rename(filepath.Join(linked, "blobs"), outside))
	if os.Symlink(outside, filepath.Join(linked, "blobs")) == nil {
		f.wantRefusal("a link in place of a folder", linked, audit.Damaged, "not a regular file")
	}
}

func TestHostileArchivesAreRefusedCheaply(t *testing.T) {
	f := newForger(t)
	genuine := must.Get(zip.OpenReader(storedExport))
	defer genuine.Close()
	run := "runs/" + f.genuine.read().Meta.RunID
	link := zip.FileHeader{Name: run + "/link"}
	link.SetMode(fs.ModeSymlink | 0o777)
	for name, hostile := range map[string]struct {
		header  zip.FileHeader
		content []byte
	}{
		"a path that climbs": {zip.FileHeader{Name: run + "/../../../outside"}, nil},
		"an absolute path":   {zip.FileHeader{Name: "/outside"}, nil},
		"a link":             {link, []byte("../../outside")},
		"a second trace":     {zip.FileHeader{Name: run + "/" + record.TraceFile}, nil},
		"huge expansion":     {zip.FileHeader{Name: run + "/zeros", Method: zip.Deflate}, make([]byte, 64<<20)},
	} {
		var packed bytes.Buffer
		out := zip.NewWriter(&packed)
		for _, file := range genuine.File {
			must.Do(out.Copy(file))
		}
		must.Get(must.Get(out.CreateHeader(&hostile.header)).Write(hostile.content))
		must.Do(out.Close())
		path := filepath.Join(t.TempDir(), "hostile.zip")
		must.Do(os.WriteFile(path, packed.Bytes(), 0o600))
		f.wantRefusal(name, path, audit.Damaged, "not an intact export")
	}
}

func TestWhatCannotBeReplayedIsNotCalledTampered(t *testing.T) {
	f := newForger(t)
	for reason, change := range map[string]func(*record.Descriptor){
		"profile 99":          func(d *record.Descriptor) { d.Profile = 99 },
		"fuel limit":          func(d *record.Descriptor) { d.Plugins[1].Limits.Fuel = 1 << 62 },
		"fuel_per_byte limit": func(d *record.Descriptor) { d.Plugins[1].Limits.FuelPerByte = 1 << 40 },
		"memory limit":        func(d *record.Descriptor) { d.Plugins[1].Limits.Memory = 1 << 50 },
		"output limit":        func(d *record.Descriptor) { d.Plugins[1].Limits.Output = 1 << 50 },
		"logs limit":          func(d *record.Descriptor) { d.Plugins[1].Limits.Logs = 1 << 50 },
	} {
		dir := must.Get(f.remake(lie{setup: func(s *rules.Setup) { change(&s.Descriptor) }})).writeTo(t.TempDir())
		f.wantRefusal(reason, dir, audit.CouldNotCheck, reason)
	}

	later := f.copy()
	later.replace(record.MetaFile, `"format":1`, `"format":99`)
	later.relist()
	later.replace(record.ManifestFile, `"format":1`, `"format":99`)
	f.wantRefusal("a later format", later.writeTo(t.TempDir()), audit.CouldNotCheck, "format 99")
}

// forbidding is a folder in which the auditor may not read one file.
type forbidding struct {
	fs.FS
	name string
}

func (f forbidding) Open(name string) (fs.File, error) {
	if name == f.name {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return f.FS.Open(name)
}

func TestAFileThatTheAuditorMayNotReadIsNotDamage(t *testing.T) {
	run := storedRun()
	for name := range run {
		result, err := verify.NewVerifier().Verify(t.Context(), verify.Stored{FS: forbidding{run.fs(), name}})
		if !errors.Is(err, fs.ErrPermission) || result.Damaged() {
			t.Errorf("%s: %v %+v", name, err, result.Findings)
		}
	}
}

// FuzzTrace holds the reader to its one encoding, and puts whatever it accepts
// through every check.
func FuzzTrace(fuzz *testing.F) {
	f := newForger(fuzz)
	fuzz.Add(f.genuine[record.TraceFile])
	fuzz.Add([]byte(`{"approved_plan_id":"","descriptor_sha256":"","format":1,"seed":0,"spec_id":""}` + "\n" + `{"seq":1,"type":"run_ended"}` + "\n"))
	fuzz.Fuzz(func(t *testing.T, text []byte) {
		changed := maps.Clone(f.genuine)
		changed[record.TraceFile] = text
		read, err := record.ReadRun(changed.fs())
		if err != nil {
			return
		}
		if again := must.Get(read.Files())[record.TraceFile]; !bytes.Equal(again, text) {
			t.Fatalf("it was read as\n%s", again)
		}
		f.edit(func(run *record.Run) { run.Trace = read.Trace })
	})
}

// bloated is a run in which each file that is named claims the largest size
// allowed, and must not be opened.
type bloated struct {
	fstest.MapFS
	t    *testing.T
	huge func(name string) bool
}

type hugeInfo struct{ fs.FileInfo }

func (hugeInfo) Size() int64 { return store.MaxFileSize }

func (b bloated) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := b.MapFS.ReadDir(dir)
	for i, entry := range entries {
		if b.huge(path.Join(dir, entry.Name())) {
			entries[i] = fs.FileInfoToDirEntry(hugeInfo{must.Get(entry.Info())})
		}
	}
	return entries, err
}

func (b bloated) Open(name string) (fs.File, error) {
	if b.huge(name) {
		b.t.Errorf("%s was opened", name)
	}
	return b.MapFS.Open(name)
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	refuse := func(run files, name string) {
		t.Helper()
		folder := bloated{run.fs(), t, func(other string) bool { return other == name }}
		result, err := verify.NewVerifier().Verify(t.Context(), verify.Stored{FS: folder})
		if err != nil || !result.Damaged() || result.Findings[0].Subject != name {
			t.Errorf("%s: %v %+v", name, err, result.Findings)
		}
	}
	genuine := storedRun()
	for name := range genuine {
		if name != record.ManifestFile {
			refuse(genuine, name)
		}
	}
	for _, name := range []string{"notes.txt", record.BlobDir + "/notes", record.BlobPath(record.Sum(nil)), record.EvidencePath(record.Sum(nil))} {
		extra := maps.Clone(genuine)
		extra[name] = nil
		refuse(extra, name)
		extra.relist()
		refuse(extra, name)
	}
}
