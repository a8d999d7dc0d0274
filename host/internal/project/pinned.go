package project

import (
	"path/filepath"
	"regexp"

	"github.com/spanseal/spanseal/host/record"
)

var digestPattern = regexp.MustCompile(`[0-9a-f]{64}`)

// PinnedNear returns every digest in the nearest lock at or above dir. It parses
// nothing, so that a lock in the middle of a merge still protects what it pins.
func PinnedNear(dir string) (digests []record.Digest) {
	dir, _ = filepath.Abs(dir) // without a working folder, there is no lock to find
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		text, err := readFile(filepath.Join(dir, LockName))
		if err != nil {
			continue
		}
		for _, digest := range digestPattern.FindAll(text, -1) {
			digests = append(digests, record.Digest(digest))
		}
		break
	}
	return digests
}
