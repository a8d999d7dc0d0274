package corpus

import (
	"path"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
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
