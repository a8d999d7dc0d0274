package disk

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const noPolling = 0

// Replace renames a file over a read-only one, if there is one.
func Replace(from, to string) error {
	_ = os.Chmod(to, PrivateFile) // the rename reports what matters
	return os.Rename(from, to)
}

// Windows flushes only through a handle that may write, which a read-only
// file gives once.
func beforeClose(file *os.File) error { return file.Sync() }

// flushEach flushes the folders. It reports no failure, since only some file systems
// can do that, and the others have no better way.
func flushEach(paths map[string]error) {
	for path := range paths {
		name, err := windows.UTF16PtrFromString(path)
		if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.IsDir() {
			continue
		}
		const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
		if folder, err := windows.CreateFile(name, windows.GENERIC_WRITE, shared, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0); err == nil {
			_ = windows.FlushFileBuffers(folder)
			_ = windows.CloseHandle(folder)
		}
	}
}

func flushAll(map[string]error, int64) bool { return false }

// TooManyLinks reports whether a link failed because the file has all it can take.
func TooManyLinks(err error) bool { return errors.Is(err, windows.ERROR_TOO_MANY_LINKS) }

// Full reports whether a write failed for want of space.
func Full(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

func readStamp(file *os.File) (Stamp, error) {
	var (
		handle = windows.Handle(file.Fd())
		info   windows.ByHandleFileInformation
		basic  struct { // FILE_BASIC_INFO
			_, _, _, changed windows.Filetime
			_                uint64
		}
	)
	err := errors.Join(
		windows.GetFileInformationByHandle(handle, &info),
		windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))),
	)
	return Stamp{
		device:  uint64(info.VolumeSerialNumber),
		inode:   uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		size:    int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		changed: time.Unix(0, basic.changed.Nanoseconds()),
		Linked:  info.NumberOfLinks > 1,
	}, err
}
