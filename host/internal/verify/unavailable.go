package verify

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// Unavailable reports whether a failure to read is the fault of the auditor's
// machine, disk or network, and so says nothing against the run. That is any
// error of the system but those which say what is or is not in a folder.
func Unavailable(err error) bool {
	if errno, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
		return !errors.Is(errno, fs.ErrNotExist) && !slices.Contains([]syscall.Errno{syscall.ENOTDIR, syscall.EISDIR, syscall.ELOOP, syscall.ENAMETOOLONG, syscall.ENXIO}, errno)
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded)
}

// couldNotRead is the code of a finding that an unavailable file caused. Such a
// finding is never reported: [Verifier.Verify] returns an error in its place.
const couldNotRead = "could_not_read"

func causedByMachine(args []any) bool {
	return slices.ContainsFunc(args, func(arg any) bool {
		err, isError := arg.(error)
		return isError && Unavailable(err)
	})
}
