package store

import (
	"os"

	"github.com/spanseal/spanseal/host/internal/disk"
)

// A removal is logged before anything is deleted, which on a full disk takes room
// that is not there. The reserve is a file that is kept only to be given up then.
const (
	reserveFile = indexDir + "/reserve"
	reserveSize = 256 << 10
	// removedAtOnce is how many runs' entries fit well within the reserve.
	removedAtOnce = 256
)

// keepReserve does nothing if there is no room for one.
func (s *Store) keepReserve() {
	path := s.path(reserveFile)
	if !exists(path) && os.WriteFile(path, make([]byte, reserveSize), disk.PrivateFile) != nil {
		_ = os.Remove(path)
	}
}

// withReserve runs work with the reserve's room free.
func (s *Store) withReserve(work func() error) error {
	_ = os.Remove(s.path(reserveFile)) // there may be none
	defer s.keepReserve()
	return work()
}
