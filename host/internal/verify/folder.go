package verify

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// Verifier checks stored runs, and shares the work on what they have in
// common. It is safe for concurrent use.
type Verifier struct {
	hasher  store.Hasher
	corpora *memo.Memo[record.Digest, struct{}]
}

// NewVerifier returns a verifier that has seen nothing.
func NewVerifier() *Verifier { return &Verifier{corpora: memo.New[record.Digest, struct{}](64)} }

// Stored is a run's folder, or its place in an export.
type Stored struct {
	FS fs.FS
	// ID, if set, is the id that the run is filed under.
	ID string
	// Withheld are the blobs that an export left out.
	Withheld []record.Digest
}

// Result is what verification found. Run and Materials are sound unless the
// verification says that the record is damaged, and Run may then be nil.
type Result struct {
	record.Verification
	Run       *record.Run
	Materials rules.Materials
	// Ledger has the run's evidence and claims, as its results give them.
	Ledger *rules.Ledger
	// Manifest is the digest of the manifest's file, which pins every other.
	Manifest record.Digest
	// Withheld means that the corpus was left out of an export, or else erased, and
	// then Erasure is set.
	Withheld bool
	Erasure  *record.Erasure
}

func allChecks(format rules.Format) []string { return append(contentChecks(format), manifest) }

// Verify runs every check. An error means that the run could not be checked,
// not that it is damaged.
func (v *Verifier) Verify(ctx context.Context, stored Stored) (Result, error) {
	result, err := v.verify(ctx, stored)
	if damage, _ := result.FirstDamage(); damage.Code == couldNotRead {
		return Result{}, errors.New(damage.Message)
	}
	return result, err
}

func (v *Verifier) verify(ctx context.Context, stored Stored) (Result, error) {
	var f findings
	result, listed, err := v.open(ctx, stored, &f)
	if err != nil || len(f) > 0 {
		result.Verification = record.Verification{Checks: f.results(allChecks(rules.Format(listed.Format)), record.CheckSkipped), Findings: f}
		return result, err
	}
	a := newAudit(result.Run, result.Materials)
	if result.Withheld {
		a.documents = retrievedBy(result.Run)
	}
	result.Verification = a.report()
	result.Ledger = a.ledger
	if !result.Damaged() {
		f.checkListed(listed, result)
		f.checkReport(result.Run.Verification, result.Verification)
		if err := v.checkCorpus(ctx, result, &f); err != nil {
			return result, err
		}
		f = append(f, a.advice()...)
	}
	unfinished := record.CheckPassed
	if slices.ContainsFunc(result.Checks, func(check record.CheckResult) bool { return check.Status == record.CheckSkipped }) {
		unfinished = record.CheckSkipped
	}
	f = append(f, result.Findings...)
	result.Checks, result.Findings = f.results(allChecks(a.format), unfinished), f
	return result, ctx.Err()
}

// open holds a folder to its manifest and reads it. Any finding is damage.
func (v *Verifier) open(ctx context.Context, stored Stored, f *findings) (result Result, listed record.Manifest, err error) {
	listed, text, err := store.ReadManifest(stored.FS)
	if canonical, _ := record.Marshal(listed); err == nil && !bytes.Equal(append(canonical, '\n'), text) {
		err = errors.New("it is not in canonical form")
	}
	if Unavailable(err) {
		return result, listed, err
	} else if err != nil {
		f.damage(manifest, "unreadable_file", record.ManifestFile, "%s cannot be read: %v", record.ManifestFile, err)
		return result, listed, nil
	}
	result.Manifest = record.Sum(text)
	if listed.Format > record.Format && declaredFormat(stored.FS) == listed.Format {
		return result, listed, rules.Format(listed.Format).Check()
	}
	if result.Erasure, err = store.ReadErasure(stored.FS); Unavailable(err) {
		return result, listed, err
	} else if err != nil {
		f.damage(manifest, "unreadable_file", record.ErasureFile, "%v", err)
		return result, listed, nil
	}
	if result.Erasure != nil {
		stored.Withheld = slices.Concat(stored.Withheld, result.Erasure.Blobs)
	}
	files, err := takeInventory(stored, listed, &v.hasher, f)
	if err == nil && len(*f) == 0 {
		err = read(ctx, stored, files, &result)
	}
	return result, listed, err
}

// read hashes each part of a run before it parses it, and learns from that part
// which files come next and how large they may be. It never opens a blob that
// the record does not call for; checkListed refuses those.
func read(ctx context.Context, stored Stored, files *inventory, result *Result) (err error) {
	f := files.findings
	if err := files.checkOwn(ctx); err != nil || len(*f) > 0 {
		return err
	}
	if result.Run, err = record.ReadRun(stored.FS); Unavailable(err) {
		return err
	} else if err != nil {
		unreadable, _ := errors.AsType[*record.FileError](err)
		f.damage(checkOfFile(unreadable.Path), "unreadable_file", unreadable.Path, "%v", err)
		return nil
	}
	if err := files.checkEvidence(ctx, result.Run.Texts); err != nil || len(*f) > 0 {
		return err
	}
	meta := result.Run.Meta
	if files.listed.Format != meta.Format || rules.Format(meta.Format).Check() != nil {
		f.damage(manifest, "format_differs", record.ManifestFile, "the manifest has format %d and %s has %d, expected one format from 1 to %d", files.listed.Format, record.MetaFile, meta.Format, record.Format)
	}
	if stored.ID != "" && stored.ID != meta.RunID {
		f.damage(invariantChecksum, "run_id_differs", record.MetaFile, "the run is filed as %s, but it is %s", stored.ID, meta.RunID)
	}
	if err := meta.Descriptor.Check(); err != nil {
		f.damage(planShape, "invalid_descriptor", record.MetaFile, "%v", err)
	}
	if len(*f) > 0 {
		return nil
	}
	if err := files.checkBlobs(ctx, describingBlobs(meta.Descriptor)); err != nil || len(*f) > 0 {
		return err
	}
	if result.Materials, err = rules.OpenMaterials(meta.Descriptor, blob.FromRun(stored.FS)); err != nil {
		f.damage(contentHashes, "unreadable_blob", record.MetaFile, "what the descriptor names cannot be read: %v", err)
		return nil
	}
	for _, digest := range stored.Withheld {
		result.Withheld = true
		if !slices.Contains(result.Materials.Confidential(), digest) {
			f.damage(manifest, "missing_file", record.BlobPath(digest), "%s is left out, and it is no part of the corpus", record.BlobPath(digest))
		}
	}
	return files.checkBlobs(ctx, neededBlobs(result.Run, result.Materials))
}

func declaredFormat(folder fs.FS) int {
	var meta struct {
		Format int `json:"format"`
	}
	if text, err := store.ReadFile(folder, record.MetaFile, 16<<20); err != nil || json.Unmarshal(text, &meta) != nil {
		return 0
	}
	return meta.Format
}

func checkOfFile(path string) string {
	switch {
	case path == record.TraceFile:
		return traceTopology
	case path == record.SpecFile, path == record.PlanFile:
		return planShape
	case path == record.TextsFile, isEvidence(path):
		return evidencePaths
	case path == record.VerifyFile:
		return manifest
	default:
		return invariantChecksum
	}
}

// checkListed holds the manifest to the files that the record calls for.
func (f *findings) checkListed(listed record.Manifest, result Result) {
	extra := maps.Clone(listed.Files)
	wanted := []string{record.SpecFile, record.PlanFile, record.TraceFile, record.VerifyFile, record.FingerprintFile, record.MetaFile}
	for digest := range result.Run.Texts {
		wanted = append(wanted, result.Run.TextPath(digest))
	}
	for _, digest := range result.Materials.RunBlobs(result.Run) {
		wanted = append(wanted, record.BlobPath(digest))
	}
	for _, path := range wanted {
		delete(extra, path)
		if listed.Files[path] == "" {
			f.damage(manifest, "missing_file", path, "the record needs %q, which the manifest lacks", path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(extra)) {
		f.damage(manifest, "extra_file", path, "%s is in the manifest, but no part of the record", path)
	}
}

// checkReport holds the run's own report to the one just made, wording aside.
func (f *findings) checkReport(stored, fresh record.Verification) {
	unworded := func(report record.Verification) record.Verification {
		report.Findings = slices.Clone(report.Findings)
		for i := range report.Findings {
			report.Findings[i].Message = ""
		}
		return report
	}
	if differences := jsondiff.Models(unworded(fresh), unworded(stored)); len(differences) > 0 {
		f.damage(manifest, "report_differs", record.VerifyFile, "%s is not what the checks give: %s", record.VerifyFile, differences[0])
	}
}

// checkCorpus holds the corpus to itself, and its extraction to the run's plugins.
func (v *Verifier) checkCorpus(ctx context.Context, result Result, f *findings) error {
	snapshot := result.Materials.Corpus
	if snapshot == nil {
		return nil
	}
	if result.Erasure != nil {
		f.note(record.Limiting, provenance, "corpus_erased", "corpus",
			"the corpus was erased when a document in it was withdrawn (entry %d of the log), so citations match the kept passages, "+
				"but nothing shows any more that those come from the corpus", result.Erasure.Entry)
		return nil
	}
	if result.Withheld {
		f.note(record.Limiting, provenance, "corpus_withheld", "corpus",
			"the corpus was left out, so citations match the kept passages, but nothing shows that those come from the corpus")
		return nil
	}
	_, err := v.corpora.Get(ctx, snapshot.Digest(), func() (struct{}, error) { return struct{}{}, snapshot.Check(ctx) })
	var extractors []record.Ref
	if err == nil {
		extractors, err = snapshot.Extractors()
	}
	if err != nil && ctx.Err() == nil {
		f.damage(provenance, "corpus_differs", "corpus", "%v", err)
	}
	for _, ref := range extractors {
		if function := result.Materials.Contracts.Function(ref); function == nil || len(function.Extracts) == 0 {
			f.damage(provenance, "corpus_differs", "corpus", "files were read by %.200q, which is no extractor of this run", ref)
		}
	}
	return ctx.Err()
}
