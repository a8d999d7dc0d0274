package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func reserve(size int) ([]byte, error) {
	base, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, base)), size), nil
}

func commit(pages []byte) error {
	_, err := windows.VirtualAlloc(address(pages), uintptr(len(pages)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

// discard turns pages into zeros that take no room.
func discard(pages []byte) error {
	if err := windows.VirtualFree(address(pages), uintptr(len(pages)), windows.MEM_DECOMMIT); err != nil {
		return err
	}
	return commit(pages)
}

// release cannot fail, since space is what reserve returned.
func release(space []byte) { _ = windows.VirtualFree(address(space), 0, windows.MEM_RELEASE) }

func address(pages []byte) uintptr { return uintptr(unsafe.Pointer(&pages[0])) }
