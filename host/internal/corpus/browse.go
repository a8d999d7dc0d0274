package corpus

import (
	"io"
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// IDs lists the documents, sorted.
func (s *Snapshot) IDs() (ids []string, err error) {
	for _, listed := range s.text.Shards {
		err := s.text.eachPart(listed.Slot, false, func(id string, part abi.ShardPart) error {
			if part.Offset == 0 {
				ids = append(ids, id)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// Original returns the file that a document was extracted from. It is
// [ErrNoDocument] for one that is its own text, or lies within another file.
func (s *Snapshot) Original(id string) (io.Reader, error) {
	file, err := s.originals.find(id)
	if err != nil {
		return nil, err
	}
	return file.reader(abi.Span{0, file.size()}), nil
}
