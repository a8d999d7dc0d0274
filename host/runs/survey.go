package runs

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// survey finds what an artifacts folder holds of one document. It changes nothing.
type survey struct {
	artifactsDir string
	docID        string
	verifier     *verify.Verifier

	mu sync.Mutex
	// held says of each corpus that has been read whether it has the document.
	held map[record.Digest]bool
	// ids are those under which the document was found.
	ids map[string]bool
	// clean are the folders that never had it, which need no second look.
	clean map[string]bool
}

// findings are by the folders of runs.
type findings struct {
	// retrieved are the runs that have its text in their own files.
	retrieved []string
	// holding have it only in their corpus, which is to be erased.
	holding map[string]*heldCorpus
	// unfinished still have blobs that an earlier withdrawal was to erase.
	unfinished map[string]record.Erasure
	journals   []string
}

// heldCorpus is the digest of a corpus's listing, and the blobs that have its text.
type heldCorpus struct {
	digest record.Digest
	blobs  []record.Digest
}

func (f findings) empty() bool { return len(f.retrieved)+len(f.holding)+len(f.journals) == 0 }

func newSurvey(h *host.Host, docID string) *survey {
	return &survey{
		artifactsDir: h.Options().ArtifactsDir, docID: docID, verifier: verify.NewVerifier(),
		held: map[record.Digest]bool{}, ids: map[string]bool{}, clean: map[string]bool{},
	}
}

func (v *survey) documents() []string { return slices.Sorted(maps.Keys(v.ids)) }

// take goes the way that a run does, from journal to folder, so one that moves
// meanwhile is seen at least once.
func (v *survey) take(ctx context.Context) (findings, error) {
	found := findings{holding: map[string]*heldCorpus{}, unfinished: map[string]record.Erasure{}}
	var err error
	if found.journals, err = v.journals(); err != nil {
		return found, err
	}
	s := store.Open(v.artifactsDir)
	dirs, err := s.Folders()
	if err != nil {
		return found, err
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return v.clean[dir] })
	err = parallel.Each(ctx, slices.Values(dirs), func(dir string) error {
		fate, err := v.examine(ctx, dir)
		if err != nil && s.IsSetAside(dir) && ctx.Err() == nil {
			// It is known to be damaged, and a sound run has taken its place.
			fate.retrieved, err = true, nil
		}
		if err != nil {
			return hint.Wrap(fmt.Errorf("%s may hold the document: %w", dir, err), "mend that run with `spanseal recover`, restore it, or remove it")
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		switch {
		case fate.retrieved:
			found.retrieved = append(found.retrieved, dir)
		case fate.holding != nil:
			found.holding[dir] = fate.holding
		case fate.erasure == nil:
			v.clean[dir] = true
		case keepsAny(dir, fate.erasure.Blobs):
			found.unfinished[dir] = *fate.erasure
		}
		return nil
	})
	slices.Sort(found.retrieved)
	return found, err
}

// fate is what one folder has of the document.
type fate struct {
	retrieved bool
	holding   *heldCorpus
	erasure   *record.Erasure
}

// examine does not guess about a damaged run. Erasing its corpus could also erase
// the proof of that damage.
func (v *survey) examine(ctx context.Context, dir string) (f fate, err error) {
	folder, err := store.OpenDir(dir)
	if err != nil {
		return f, err
	}
	_, traceErr := scanTrace(folder, func(line []byte) { f.retrieved = v.quotedIn(line) || f.retrieved })
	if f.retrieved {
		return f, nil
	}
	if f.erasure, err = store.ReadErasure(folder); err != nil {
		return f, unreadable(err)
	}
	if f.erasure != nil {
		return f, unreadable(traceErr)
	}
	meta, err := readMeta(folder)
	if err != nil {
		return f, unreadable(err)
	}
	if held, err := v.holds(meta.Descriptor.Corpus, blob.FromRun(folder)); !held {
		return f, unreadable(err)
	}
	verified, err := v.verifier.Verify(ctx, verify.Stored{FS: folder})
	if err != nil {
		return f, err
	}
	if damage, damaged := verified.FirstDamage(); damaged {
		return f, fmt.Errorf("%w: %s", host.ErrDamaged, damage.Message)
	}
	f.holding = &heldCorpus{meta.Descriptor.Corpus, verified.Materials.Confidential()}
	return f, nil
}

// unreadable makes damage of a failure to read, unless it is the machine's.
func unreadable(err error) error {
	if err == nil || verify.Unavailable(err) {
		return err
	}
	return fmt.Errorf("%w: %w", host.ErrDamaged, err)
}

// quotedIn reports whether a line of a trace has a passage of the document, or a
// call that was handed one.
func (v *survey) quotedIn(line []byte) (quoted bool) {
	member, _ := jsontext.AppendQuote([]byte(`"doc_id":`), v.docID) // no document has an id that is not UTF-8
	if !bytes.Contains(line, member[:len(member)-1]) {
		return false
	}
	var event record.Event
	if json.Unmarshal(line, &event) != nil {
		return bytes.Contains(line, member)
	}
	var ids []string
	if event.Evidence != nil {
		ids = append(ids, event.Evidence.DocID)
	}
	if event.Call != nil {
		for _, hole := range event.Call.Input.Holes {
			ids = append(ids, hole.DocID)
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, id := range ids {
		if corpus.Within(id, v.docID) {
			quoted, v.ids[id] = true, true
		}
	}
	return quoted
}

// holds reads each corpus once. A failure is that of one copy, and is not remembered.
func (v *survey) holds(digest record.Digest, blobs blob.Source) (bool, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if held, known := v.held[digest]; known || digest == "" {
		return held, nil
	}
	snapshot, err := corpus.Open(digest, blobs)
	if err != nil {
		return false, err
	}
	ids, err := snapshot.Holding(v.docID)
	if err != nil {
		return false, err
	}
	for _, id := range ids {
		if corpus.Within(id, v.docID) {
			v.ids[id] = true
		}
	}
	v.held[digest] = len(ids) > 0
	return len(ids) > 0, nil
}

// journals returns the paths of those that may hold the document.
func (v *survey) journals() (paths []string, err error) {
	// A store of its own, since one keeps from pruning all that it has opened.
	s := store.Open(v.artifactsDir)
	defer s.Close()
	firsts, err := s.Journals()
	for path, text := range firsts {
		var first struct {
			Setup *rules.Setup `json:"setup"`
		}
		if json.Unmarshal(text, &first) != nil || first.Setup == nil {
			paths = append(paths, path)
		} else if held, err := v.holds(first.Setup.Descriptor.Corpus, s.Blobs()); held || err != nil {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, err
}

func keepsAny(dir string, digests []record.Digest) bool {
	folder, err := store.OpenDir(dir)
	return err == nil && slices.ContainsFunc(digests, func(digest record.Digest) bool {
		_, err := fs.Stat(folder, record.BlobPath(digest))
		return err == nil
	})
}
