package locate

import (
	"os"
	"slices"

	"github.com/spanseal/spanseal/host/internal/archive"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/store"
)

// Shelf is where runs are kept with their signatures: an artifacts folder or
// an export.
type Shelf struct {
	// Where is the folder or the file.
	Where string
	// Store is nil for an export.
	Store   *store.Store
	archive *archive.Archive
	// Whole means that the user named all of it.
	Whole bool
}

// Signatures returns all that the shelf keeps.
func (s *Shelf) Signatures() ([]*sign.Envelope, error) {
	if s.archive != nil {
		return s.archive.Signatures, nil
	}
	return s.Store.Signatures()
}

// Holds reports whether the run with this id is there.
func (s *Shelf) Holds(id string) bool {
	if s.archive != nil {
		_, found := slices.BinarySearch(s.archive.IDs, id)
		return found
	}
	if !store.ValidID(id) {
		return false
	}
	// A listing passes over a link or a file in a run's place.
	_, dir, _ := s.Store.Find(id)
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir()
}

// ShelvesOf adds to shelves those where runs are kept, each once.
func ShelvesOf(runs []Run, shelves ...*Shelf) []*Shelf {
	for _, run := range runs {
		if !slices.Contains(shelves, run.Shelf) {
			shelves = append(shelves, run.Shelf)
		}
	}
	return shelves
}
