package record

// The files of a sealed run.
const (
	SpecFile        = "spec.json"
	PlanFile        = "plan.json"
	TraceFile       = "trace.jsonl"
	VerifyFile      = "verify.json"
	FingerprintFile = "fingerprint.txt"
	MetaFile        = "run_meta.json"
	ManifestFile    = "manifest.json"
	// TextsFile has the text of each piece of evidence by its digest, if there is any.
	TextsFile = "evidence.json"

	EvidenceDir = "evidence"
	BlobDir     = "blobs/sha256"
)

// BlobPath returns where a run keeps a blob.
func BlobPath(digest Digest) string { return BlobDir + "/" + string(digest) }

// EvidencePath returns where a run of format 1 keeps the evidence text with that digest.
func EvidencePath(digest Digest) string { return EvidenceDir + "/" + string(digest) + ".txt" }

// Manifest lists every other file of a run by its relative path.
type Manifest struct {
	Format int               `json:"format"`
	Files  map[string]Digest `json:"files"`
}

// Outcome is how a run ended.
type Outcome string

// Outcomes.
const (
	Answered     Outcome = "answered"     // a claim was validated, a search had hits, or a call succeeded
	Insufficient Outcome = "insufficient" // all worked, but the evidence gives no answer
	Failed       Outcome = "failed"       // a step that the answer needs did not work
	Interrupted  Outcome = "interrupted"  // a budget or the outside stopped it
)

// Done reports whether a run did its job, which finding no answer also is.
func (o Outcome) Done() bool { return o == Answered || o == Insufficient }

// Meta identifies a run.
type Meta struct {
	Format     int        `json:"format"`
	RunID      string     `json:"run_id"`
	SpecID     string     `json:"spec_id"`
	PlanID     string     `json:"plan_id"`
	Preset     string     `json:"preset"`
	Seed       uint64     `json:"seed"`
	Descriptor Descriptor `json:"descriptor"`
	Outcome    Outcome    `json:"outcome"`
	// Fingerprint is the digest of the trace file, and Checksum binds it to
	// the plan and the descriptor.
	Fingerprint Digest `json:"fingerprint"`
	Checksum    Digest `json:"invariant_checksum"`
	// Producer is the host that sealed the run. It is no part of the run's id.
	Producer string `json:"producer"`
}
