//go:build !linux

package memory

import "errors"

// Only Linux can list the pages that were written, so here no image has a file.

type imageFile struct{}

func newImageFile([]byte) (*imageFile, []byte) { return nil, nil }
func (*imageFile) mapOver([]byte) error        { return errors.ErrUnsupported }
func (*imageFile) close([]byte)                {}

type tracker struct{}

func (tracker) restore(_, _ []byte) bool { return false }
