package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

func startWriting(*os.File) {}

// flushFile empties the drive's cache, which is slow, only for the last file.
func flushFile(file *os.File, last bool) error {
	if last {
		return file.Sync()
	}
	return os.NewSyscallError("fsync", unix.Fsync(int(file.Fd())))
}

func flushAll(map[string]error, int64) bool { return false }
