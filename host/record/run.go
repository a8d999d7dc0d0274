package record

import (
	"fmt"
	"io"
	"io/fs"
)

// Run is a run in memory: all its files but the manifest and the blobs.
type Run struct {
	Spec         Spec
	Plan         Plan
	Trace        Trace
	Meta         Meta
	Verification Verification
	// Texts holds the text of the evidence by its digest.
	Texts map[Digest]string

	encodedTrace []byte
}

// NewRun derives a finished run's fingerprint, checksum and id. Of meta it
// takes the preset, seed, descriptor and producer. The verification is still
// to be added.
func NewRun(spec Spec, plan Plan, trace Trace, texts map[Digest]string, meta Meta) *Run {
	run := &Run{Spec: spec, Plan: plan, Trace: trace, Meta: meta, Texts: texts, encodedTrace: trace.Encode()}
	run.Meta = run.DeriveMeta()
	return run
}

// DeriveMeta returns the identity that the run's content gives it.
func (r *Run) DeriveMeta() Meta {
	meta := r.Meta
	meta.Format, meta.SpecID, meta.PlanID = Format, r.Spec.ContentID(), r.Plan.ID
	meta.Outcome = r.Trace.Ending().Outcome
	meta.Fingerprint = Sum(r.encodedTrace)
	descriptor := meta.Descriptor.Digest()
	meta.Checksum = Sum(mustMarshal(struct {
		Descriptor  Digest `json:"descriptor_sha256"`
		Fingerprint Digest `json:"fingerprint"`
		PlanID      string `json:"plan_id"`
	}{descriptor, meta.Fingerprint, meta.PlanID}))
	meta.RunID = contentID("run", struct {
		Descriptor  Digest `json:"descriptor_sha256"`
		Fingerprint Digest `json:"fingerprint"`
		Preset      string `json:"preset"`
		Seed        uint64 `json:"seed"`
		Spec        Spec   `json:"spec"`
	}{descriptor, meta.Fingerprint, meta.Preset, meta.Seed, r.Spec})
	return meta
}

// Files returns the run's files by their paths.
func (r *Run) Files() map[string][]byte {
	files := map[string][]byte{
		SpecFile:        encodeLine(r.Spec),
		PlanFile:        encodeLine(r.Plan),
		TraceFile:       r.encodedTrace,
		VerifyFile:      encodeLine(r.Verification),
		FingerprintFile: []byte(r.Meta.Fingerprint + "\n"),
		MetaFile:        encodeLine(r.Meta),
	}
	for digest, text := range r.Texts {
		files[EvidencePath(digest)] = []byte(text)
	}
	return files
}

// Paths lists the paths of [Run.Files].
func (r *Run) Paths() []string {
	paths := []string{SpecFile, PlanFile, TraceFile, VerifyFile, FingerprintFile, MetaFile}
	for digest := range r.Texts {
		paths = append(paths, EvidencePath(digest))
	}
	return paths
}

// Blobs lists the blobs that the run must keep beside those of its
// corpus.
func (r *Run) Blobs() []Digest {
	blobs := r.Meta.Descriptor.Blobs()
	for _, event := range r.Trace.Events {
		if event.Call != nil {
			blobs = append(blobs, event.Call.StoredBlobs()...)
		}
		if event.Index != nil {
			blobs = append(blobs, event.Index.Provenance)
		}
	}
	return blobs
}

// MaxRunBytes bounds the files of a run that are read into memory, together.
const MaxRunBytes = 512 << 20

// FileError says which file of a run cannot be read, and why.
type FileError struct {
	Path string
	Err  error
}

func (e *FileError) Error() string { return e.Path + ": " + e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// ReadRun reads a run from its folder. Every error is a [*FileError]. That the
// files agree with each other is for verification to show.
func ReadRun(folder fs.FS) (*Run, error) {
	run := &Run{Texts: map[Digest]string{}}
	reader := fileReader{folder: folder, left: MaxRunBytes}
	reader.model(MetaFile, &run.Meta)
	reader.model(SpecFile, &run.Spec)
	reader.model(PlanFile, &run.Plan)
	reader.model(VerifyFile, &run.Verification)
	reader.read(FingerprintFile, func(text []byte) error {
		if string(text) != string(run.Meta.Fingerprint)+"\n" {
			return fmt.Errorf("it should hold %s, as %s does", run.Meta.Fingerprint, MetaFile)
		}
		return nil
	})
	reader.read(TraceFile, func(text []byte) (err error) {
		run.encodedTrace = text
		run.Trace, err = DecodeTrace(text)
		return err
	})
	for _, event := range run.Trace.Events {
		if evidence := event.Evidence; evidence != nil && evidence.SHA256.Valid() && run.Texts[evidence.SHA256] == "" {
			reader.read(EvidencePath(evidence.SHA256), func(text []byte) error {
				run.Texts[evidence.SHA256] = string(text)
				return nil
			})
		}
	}
	if reader.err != nil {
		return nil, reader.err
	}
	return run, nil
}

// fileReader reads files within one allowance, and keeps the first error.
type fileReader struct {
	folder fs.FS
	left   int64
	err    error
}

func (r *fileReader) model(path string, model any) {
	r.read(path, func(text []byte) error { return decodeLine(text, model) })
}

func (r *fileReader) read(path string, decode func([]byte) error) {
	if r.err != nil {
		return
	}
	text, err := r.content(path)
	if err == nil {
		err = decode(text)
	}
	if err != nil {
		r.err = &FileError{path, err}
	}
}

func (r *fileReader) content(path string) ([]byte, error) {
	file, err := r.folder.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if r.left -= info.Size(); r.left < 0 {
		return nil, fmt.Errorf("its %d bytes are more than a run may hold", info.Size())
	}
	text := make([]byte, info.Size())
	_, err = io.ReadFull(file, text)
	return text, err
}
