package record

import (
	"bytes"
	"slices"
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

	// fingerprint is the digest of the trace's text, which only a new run holds.
	fingerprint Digest
	traceText   []byte
}

// NewRun derives a finished run's fingerprint, checksum and id. Of meta it
// takes the preset, seed, descriptor and producer. The verification is still
// to be added.
func NewRun(spec Spec, plan Plan, trace Trace, texts map[Digest]string, meta Meta) *Run {
	run := &Run{Spec: spec, Plan: plan, Trace: trace, Meta: meta, Texts: texts, traceText: encodeTrace(trace)}
	run.fingerprint = Sum(run.traceText)
	run.Meta = run.DeriveMeta()
	return run
}

// DeriveMeta returns the identity that the run's content gives it.
func (r *Run) DeriveMeta() Meta {
	meta := r.Meta
	meta.Format, meta.SpecID, meta.PlanID = Format, r.Spec.ContentID(), r.Plan.ID
	meta.Outcome = r.Trace.Ending().Outcome
	meta.Fingerprint = r.fingerprint
	descriptor := meta.Descriptor.Digest()
	meta.Checksum = digestOf(struct {
		Descriptor  Digest `json:"descriptor_sha256"`
		Fingerprint Digest `json:"fingerprint"`
		PlanID      string `json:"plan_id"`
	}{descriptor, meta.Fingerprint, meta.PlanID})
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
	files := map[string][]byte{TraceFile: r.traceText, FingerprintFile: []byte(r.Meta.Fingerprint + "\n")}
	if r.traceText == nil {
		files[TraceFile] = encodeTrace(r.Trace)
	}
	for path, model := range map[string]any{SpecFile: &r.Spec, PlanFile: &r.Plan, VerifyFile: &r.Verification, MetaFile: &r.Meta} {
		var text bytes.Buffer
		encodeLine(&text, model)
		files[path] = text.Bytes()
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

const (
	// A block of a trace is as much as is worth handing to another core.
	blockSize = 256 << 10
	usualLine = 256
)

// encodeTrace returns a trace as canonical JSON Lines.
func encodeTrace(trace Trace) []byte {
	var header bytes.Buffer
	encodeLine(&header, trace.Header)
	parts, _ := inParallel(slices.Chunk(trace.Events, blockSize/usualLine), func(events []Event) ([]byte, error) {
		text := bytes.NewBuffer(make([]byte, 0, 2*usualLine*len(events)))
		for i := range events {
			encodeLine(text, &events[i])
		}
		return text.Bytes(), nil
	})
	return bytes.Join(slices.Insert(parts, 0, header.Bytes()), nil)
}

func encodeLine(text *bytes.Buffer, model any) {
	mustEncode(text, model)
	text.WriteByte('\n')
}
