package corpus

import (
	"path"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Within reports whether the document with one id is the other, or is attached to
// it. Only a file has attachments, and its name has an extension.
func Within(id, outer string) bool {
	return id == outer || (path.Ext(outer) != "" && strings.HasPrefix(id, outer+"/"))
}

// Holding returns, sorted, the ids under which the snapshot keeps anything of a
// document: its own, those of its attachments, and that of a file which it is
// attached to.
func (s *Snapshot) Holding(id string) (ids []string, err error) {
	for _, listed := range s.text.Shards {
		err := s.text.eachPart(listed.Slot, false, func(found string, _ abi.ShardPart) error {
			if Within(found, id) {
				ids = append(ids, found)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	// Every original has an extraction, even one that gave no text.
	files, err := s.Extractions()
	for _, file := range files {
		if Within(file.Path, id) || (keepsOriginal(file) && Within(id, file.Path)) {
			ids = append(ids, file.Path)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// Text stands for the whole text of a document.
type Text struct {
	Size   int
	Digest record.Digest
}

// TextOf is [ErrNoDocument] if the snapshot lacks the id.
func (s *Snapshot) TextOf(id string) (Text, error) {
	document, err := s.Document(id)
	if err != nil {
		return Text{}, err
	}
	digest, err := s.TextDigest(id)
	return Text{document.Size, digest}, err
}

// Having returns the ids of the documents that have any of these texts. It reads
// only those of the right size.
func (s *Snapshot) Having(texts map[Text]bool) (ids []string, err error) {
	sizes := map[int]bool{}
	for text := range texts {
		sizes[text.Size] = true
	}
	for _, listed := range s.text.Shards {
		err := s.text.eachPart(listed.Slot, false, func(id string, part abi.ShardPart) error {
			if part.Offset > 0 || !sizes[part.Size] {
				return nil
			}
			text, err := s.TextOf(id)
			if texts[text] {
				ids = append(ids, id)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}
