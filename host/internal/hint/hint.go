// Package hint attaches to an error what the user can do about it.
package hint

import (
	"errors"
	"fmt"
)

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// Wrap returns err with advice attached, or nil if err is nil.
func Wrap(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return hinted{err, fmt.Sprintf(format, args...)}
}

// Of returns the outermost advice attached to err, if any.
func Of(err error) string {
	found, _ := errors.AsType[hinted](err)
	return found.hint
}
