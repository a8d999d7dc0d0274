package corpus

import (
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/record"
)

// earlier is the last snapshot of the same source. Files that have not changed
// are copied from it, so one edit costs one extraction, and many small files
// need no cache entries of their own.
type earlier struct {
	*Snapshot
	files      []record.Extraction
	extractors map[string]string
}

// earlier returns nil if there is none.
func (c cache) earlier(store *blob.Store) *earlier {
	entry, snapshot := c.openEntry(c.byPlace, store)
	if snapshot == nil {
		return nil
	}
	files, err := snapshot.Extractions()
	if err != nil {
		return nil
	}
	return &earlier{snapshot, files, entry.Extractors}
}

// size is how many extractions it has.
func (e *earlier) size() int {
	if e == nil {
		return 0
	}
	return len(e.files)
}

// find returns what the same extractor made of the same file. It knows nothing of
// attachments and linked files, so it never finds a file with any.
func (e *earlier) find(extractor *Extractor, id string, file record.Digest, content []byte) (got extracted, ok bool) {
	if e == nil {
		return got, false
	}
	got.Extraction, ok = extractionOf(e.files, id)
	hasOthers := func(r record.ExtractedRange) bool {
		return r.Output != nil && len(r.Output.Parts)+len(r.Output.Links) > 0
	}
	if !ok || got.File != file || len(got.Links) > 0 || slices.ContainsFunc(got.Ranges, hasOthers) ||
		e.extractors[formats.Extension(id)] != (choice{extractor: extractor}).String() {
		return got, false
	}
	if interpret(record.CorpusFormat, got.Extraction).size == 0 {
		return got, true
	}
	text, err := e.text.find(id)
	if err != nil {
		return got, false
	}
	got.text = content
	if !isOwnText(got.Extraction) {
		if got.text, err = text.whole(); err != nil {
			return got, false
		}
	}
	got.outline, err = e.wholeOutline(id, text)
	return got, err == nil
}
