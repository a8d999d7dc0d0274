//go:build unix

package disk

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// noPolling means nothing to a regular file, but spares package os four system
// calls in trying to poll it.
const noPolling = unix.O_NONBLOCK

// Replace renames a file over a read-only one, if there is one.
func Replace(from, to string) error { return os.Rename(from, to) }

func beforeClose(*os.File) error { return nil }

// flushWindow bounds the files that one flush holds open.
const flushWindow = 64

func flushEach(paths map[string]error) {
	for window := range slices.Chunk(slices.Collect(maps.Keys(paths)), flushWindow) {
		var files []*os.File
		for _, path := range window {
			file, err := Open(path)
			paths[path] = err
			if err == nil {
				startWriting(file)
				files = append(files, file)
			}
		}
		var driveErr error
		for i, file := range files {
			paths[file.Name()] = flushFile(file)
			if i == len(files)-1 {
				driveErr = flushDrive(file)
			}
			file.Close()
		}
		for _, path := range window {
			paths[path] = cmp.Or(paths[path], driveErr)
		}
	}
}

// TooManyLinks reports whether a link failed because the file has all it can take.
func TooManyLinks(err error) bool { return errors.Is(err, unix.EMLINK) }

// Full reports whether a write failed for want of space.
func Full(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func readStamp(file *os.File) (Stamp, error) {
	var info unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &info)
	return Stamp{
		device:  uint64(info.Dev), //nolint:unconvert // its type differs between systems
		inode:   info.Ino,
		size:    info.Size,
		changed: time.Unix(info.Ctim.Unix()),
		Linked:  info.Nlink > 1,
	}, err
}
