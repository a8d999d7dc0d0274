package record

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/parallel"
)

// sharesTextsFile reports whether a format keeps all evidence in [TextsFile]. Format 1
// has a file for each text, which took longer to seal than the rest of a run.
func sharesTextsFile(format int) bool { return format > 1 }

// TextPath returns the file in which the run keeps a text of its evidence.
func (r *Run) TextPath(digest Digest) string {
	if sharesTextsFile(r.Trace.Header.Format) {
		return TextsFile
	}
	return EvidencePath(digest)
}

// TextFootprint is what a text of evidence counts against a run's budget of disk.
func TextFootprint(format int, text string) uint64 {
	if sharesTextsFile(format) {
		return FileFootprint(len(text) + escapes(text))
	}
	return FileFootprint(len(text))
}

// addTexts adds the files of the run's evidence, if it has any.
func (r *Run) addTexts(files map[string][]byte) error {
	if !sharesTextsFile(r.Trace.Header.Format) || len(r.Texts) == 0 {
		for digest, text := range r.Texts {
			files[EvidencePath(digest)] = []byte(text)
		}
		return nil
	}
	// For strings under names in hex, this is the canonical form.
	text, err := json.Marshal(r.Texts, json.Deterministic(true))
	files[TextsFile] = append(text, '\n')
	return err
}

// texts reads the evidence that the trace names.
func (r *runReader) texts() error {
	var digests []Digest
	for _, event := range r.run.Trace.Events {
		if event.Evidence != nil && event.Evidence.SHA256.Valid() {
			digests = append(digests, event.Evidence.SHA256)
		}
	}
	slices.Sort(digests)
	digests = slices.Compact(digests)
	if !sharesTextsFile(r.run.Trace.Header.Format) || len(digests) == 0 {
		return r.textFiles(digests)
	}
	return r.read(TextsFile, func(line []byte) error {
		if err := decodeLine(line, &r.run.Texts); err != nil {
			return err
		}
		if !slices.Equal(slices.Sorted(maps.Keys(r.run.Texts)), digests) {
			return errors.New("it does not hold just the texts that the trace names")
		}
		for _, digest := range digests {
			if found := Sum([]byte(r.run.Texts[digest])); found != digest {
				return fmt.Errorf("the text under %s has the SHA-256 %s", digest, found)
			}
		}
		return nil
	})
}

func (r *runReader) textFiles(digests []Digest) error {
	const filesAtOnce = 64
	parts, err := parallel.Map(slices.Chunk(digests, filesAtOnce), func(digests []Digest) (texts []string, err error) {
		for _, digest := range digests {
			err := r.read(EvidencePath(digest), func(text []byte) error {
				texts = append(texts, string(text))
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		return texts, nil
	})
	for i, text := range slices.Concat(parts...) {
		r.run.Texts[digests[i]] = text
	}
	return err
}
