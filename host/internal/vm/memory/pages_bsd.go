//go:build unix && !linux

package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func preferHugePages([]byte) {}

// discard turns pages into zeros that take no room. Only Linux promises that
// of madvise, so they are mapped anew.
func discard(pages []byte) error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&pages[0]), uintptr(len(pages)),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_FIXED)
	return err
}
