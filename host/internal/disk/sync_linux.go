package disk

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// startWriting lets the disk work on all the files before any is waited for.
// It is only a hint: the flush that follows reports any failure.
func startWriting(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}

func flushFile(file *os.File) error { return file.Sync() }

func flushDrive(*os.File) error { return nil }

// flushAll flushes the file system of the paths if at most limit bytes wait to
// be written, and reports whether it did.
func flushAll(paths map[string]error, limit int64) bool {
	if waiting, known := unwritten(); !known || waiting > limit {
		return false
	}
	path, ok := oneDevice(paths)
	if !ok {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if !flushesWhole(file) {
		return false
	}
	// Without a journal, ext4 writes some blocks after its own cache flush.
	if err = os.NewSyscallError("syncfs", unix.Syncfs(int(file.Fd()))); err == nil {
		err = file.Sync()
	}
	for path := range paths {
		paths[path] = err
	}
	return true
}

// oneDevice returns any of the paths, if all exist on one file system.
func oneDevice(paths map[string]error) (path string, ok bool) {
	var first, info unix.Stat_t
	for next := range paths {
		if _, inListed := paths[filepath.Dir(next)]; inListed && next != filepath.Dir(next) {
			continue // its folder answers for it
		}
		if path = next; unix.Stat(path, &info) != nil || (ok && info.Dev != first.Dev) {
			return "", false
		}
		first, ok = info, true
	}
	return path, ok
}

// flushesWhole lists the file systems whose syncfs is as strong as fsync.
// That of FUSE, for one, does not reach the disk.
func flushesWhole(file *os.File) bool {
	var info unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &info) != nil {
		return false
	}
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}

// unwritten returns how many bytes the whole machine has yet to write.
func unwritten() (total int64, known bool) {
	text, err := os.ReadFile("/proc/meminfo")
	if err != nil {
		return 0, false
	}
	for _, field := range []string{"\nDirty:", "\nWriteback:"} {
		_, rest, _ := strings.Cut(string(text), field)
		number, _, _ := strings.Cut(rest, "kB")
		kilobytes, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		if err != nil {
			return 0, false
		}
		total += kilobytes << 10
	}
	return total, true
}
