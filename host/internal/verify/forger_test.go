package verify_test

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/archive"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// These tests edit the stored run, which has every kind of event.
const (
	storedExport = "../../testdata/format1/run.zip"
	storedLock   = "../../testdata/format1/spanseal.lock"
	storedDocs   = "../../testdata/clerk/docs"
)

// files is a run's folder. Content is replaced, never changed in place.
type files map[string][]byte

func storedRun() files {
	export := must.Get(archive.Open(storedExport))
	defer export.Close()
	run, f := must.Get(export.Run(export.IDs[0])).FS, files{}
	must.Do(fs.WalkDir(run, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			f[name], err = fs.ReadFile(run, name)
		}
		return err
	}))
	return f
}

func (f files) fs() fstest.MapFS {
	folder := fstest.MapFS{}
	for name, data := range f {
		folder[name] = &fstest.MapFile{Data: data}
	}
	return folder
}

func (f files) writeTo(dir string) string {
	for name, data := range f {
		must.Do(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must.Do(os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func (f files) read() *record.Run { return must.Get(record.ReadRun(f.fs())) }

func (f files) replace(name, old, with string) {
	if !bytes.Contains(f[name], []byte(old)) {
		panic(name + " lacks " + old)
	}
	f[name] = bytes.ReplaceAll(f[name], []byte(old), []byte(with))
}

func line(model any) []byte { return append(must.Get(record.Marshal(model)), '\n') }

// relist makes the manifest agree with the files.
func (f files) relist() {
	manifest := record.Manifest{Format: 1, Files: map[string]record.Digest{}}
	delete(f, record.ManifestFile)
	for name, data := range f {
		manifest.Files[name] = record.Sum(data)
	}
	f[record.ManifestFile] = line(manifest)
}

// reseal returns the folder of an edited run with its fingerprint, checksum,
// id, report and manifest made anew, and only the files that it needs.
func reseal(edited *record.Run, blobs blob.Source) files {
	edited.Trace.Header.Descriptor = edited.Meta.Descriptor.Digest()
	texts := map[record.Digest]string{}
	for _, event := range edited.Trace.Events {
		if event.Evidence != nil && edited.Texts[event.Evidence.SHA256] != "" {
			texts[event.Evidence.SHA256] = edited.Texts[event.Evidence.SHA256]
		}
	}
	run := record.NewRun(edited.Spec, edited.Plan, edited.Trace, texts, edited.Meta)
	run.Verification = edited.Verification
	set, err := rules.OpenMaterials(run.Meta.Descriptor, blobs)
	if err == nil && run.Meta.Descriptor.Check() == nil {
		if report := verify.Content(run, set, nil); !report.Damaged() {
			run.Verification = report.Verification
		}
	}
	f := files(must.Get(run.Files()))
	for _, digest := range set.RunBlobs(run) {
		if data, err := blob.Reader(blobs).ReadBlob(digest); err == nil {
			f[record.BlobPath(digest)] = data
		}
	}
	f.relist()
	return f
}

// forger is a dishonest operator, who has the host's own code.
type forger struct {
	t       testing.TB
	genuine files
	// blobs are the genuine run's, and any that a forgery adds.
	blobs record.Blobs
	// confidential are those that an export without the corpus leaves out.
	confidential []record.Digest
	runtime      *execute.Runtime
	auditor      *host.Host
}

func newForger(t testing.TB) *forger {
	f := &forger{
		t: t, genuine: storedRun(), blobs: record.Blobs{},
		runtime: must.Get(execute.NewRuntime(execute.Options{ArtifactsDir: t.TempDir(), CacheDir: t.TempDir()})),
		auditor: must.Get(host.Open(host.Options{ArtifactsDir: t.TempDir(), CacheDir: t.TempDir()})),
	}
	for _, data := range f.genuine {
		f.blobs.Add(data)
	}
	f.confidential = must.Get(rules.OpenMaterials(f.genuine.read().Meta.Descriptor, blob.FromMap(f.blobs))).Confidential()
	t.Cleanup(func() {
		must.Do(f.runtime.Close())
		must.Do(f.auditor.Close())
	})
	return f
}

func (f *forger) copy() files { return maps.Clone(f.genuine) }

// edit changes the run's models and seals it again.
func (f *forger) edit(change func(*record.Run)) files {
	run := f.genuine.read()
	change(run)
	return reseal(run, blob.FromMap(f.blobs))
}

// lie is how a forged run departs from an honest one. Each part is optional.
type lie struct {
	setup  func(*rules.Setup)
	index  func(*record.IndexProvenance)
	result func(record.Ref, *abi.Result)
}

// remake has the state machine make the run again around a lie, so that every
// id and all that follows from the lie agree with it.
func (f *forger) remake(l lie) (files, error) {
	genuine := f.genuine.read()
	setup := rules.SetupOf(genuine)
	source := liar{lie: l, effects: map[record.Ref][]abi.Effect{}}
	for call := range genuine.Trace.Calls() {
		source.effects[call.Function] = must.Get(call.Result(f.blobs)).Effects
	}
	if l.setup != nil {
		l.setup(&setup)
	}
	set := must.Get(rules.OpenMaterials(setup.Descriptor, blob.FromMap(f.blobs)))
	source.modules = must.Get(f.runtime.Modules(f.t.Context(), setup.Descriptor, set))
	machine := execute.NewMachine(execute.Ready{Setup: setup, Materials: set, Graph: must.Get(rules.NewGraph(setup.Spec, setup.Descriptor))}, source)
	run, err := machine.Finish(f.t.Context())
	if err != nil {
		return nil, err
	}
	made := machine.Made()
	return reseal(run, blob.Chain(blob.FromMap(made), set.Blobs)), nil
}

type liar struct {
	lie
	modules *execute.Modules
	effects map[record.Ref][]abi.Effect
}

func (liar) Proceed(context.Context, record.Node) error { return nil }

func (l liar) Index(ctx context.Context, function record.Ref, chunking abi.Chunking) (*execute.Index, error) {
	honest, err := l.modules.Index(ctx, function, chunking)
	if err != nil || l.index == nil {
		return honest, err
	}
	index := &execute.Index{Blobs: honest.Blobs}
	must.Do(record.Unmarshal(honest.Encoded, &index.Provenance))
	l.index(&index.Provenance)
	index.Encoded = must.Get(record.Marshal(index.Provenance))
	index.Digest = record.Sum(index.Encoded)
	return index, nil
}

func (l liar) Call(ctx context.Context, request execute.Request) (abi.Result, error) {
	// Whichever plugin the forgery names, the clerk does its work.
	function := record.NewRef("clerk", request.Call.Function.Function())
	request.Call.Function = function
	result, err := l.modules.Call(ctx, request, effects.NewRecorded(l.effects[function]))
	if err == nil && l.result != nil {
		l.result(function, &result)
	}
	return result, err
}

// audit checks a folder as an auditor would.
func (f *forger) audit(dir string, options audit.Options) audit.Result {
	return must.Get(audit.Runs(f.t.Context(), f.auditor, []string{dir}, options))[0]
}
