package record

import (
	"fmt"

	"github.com/spanseal/spanseal/host/internal/hint"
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
	meta.Format, meta.SpecID, meta.PlanID = r.Trace.Header.Format, r.Spec.ContentID(), r.Plan.ID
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

// Files returns the run's files by their paths. It refuses a run that is over
// [MaxRunBytes], which nobody could verify.
func (r *Run) Files() (map[string][]byte, error) {
	files := map[string][]byte{
		SpecFile:        encodeLine(&r.Spec, 0),
		PlanFile:        encodeLine(&r.Plan, 2*usualLine*len(r.Plan.Nodes)),
		TraceFile:       r.traceText,
		VerifyFile:      encodeLine(&r.Verification, 0),
		FingerprintFile: []byte(r.Meta.Fingerprint + "\n"),
		MetaFile:        encodeLine(&r.Meta, 0),
	}
	if r.traceText == nil {
		files[TraceFile] = encodeTrace(r.Trace)
	}
	if err := r.addTexts(files); err != nil {
		return nil, err
	}
	var size int64
	for _, data := range files {
		size += int64(len(data))
	}
	if size > MaxRunBytes {
		return nil, hint.Wrap(fmt.Errorf("the run has %d bytes without its blobs, over the limit of %d MiB", size, MaxRunBytes>>20),
			"split the work into several runs, or lower the budget of disk so that a run stops sooner")
	}
	return files, nil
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
