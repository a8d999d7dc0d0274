//go:build unix

package disk

import (
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

func beforeClose(*os.File) error { return nil }

// flushWindow bounds the files that one flush holds open.
const flushWindow = 64

func flushEach(paths map[string]error) {
	for window := range slices.Chunk(slices.Collect(maps.Keys(paths)), flushWindow) {
		var files []*os.File
		for _, path := range window {
			file, err := os.Open(path)
			if paths[path] = err; err == nil {
				startWriting(file)
				files = append(files, file)
			}
		}
		for i, file := range files {
			paths[file.Name()] = errors.Join(flushFile(file, i == len(files)-1), file.Close())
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
