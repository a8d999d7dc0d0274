//go:build unix && !linux

package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

func startWriting(*os.File) {}

// On macOS, fsync stops at the drive's cache, and [os.File.Sync] empties that
// cache, which is slow and serves every file at once.
func flushFile(file *os.File) error { return os.NewSyscallError("fsync", unix.Fsync(int(file.Fd()))) }

func flushDrive(file *os.File) error { return file.Sync() }

func flushAll(map[string]error, int64) bool { return false }
