//go:build unix

package memory

import "golang.org/x/sys/unix"

func reserve(size int) ([]byte, error) {
	space, err := unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		preferHugePages(space)
	}
	return space, err
}

func commit(pages []byte) error { return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE) }

// release cannot fail, since space is what reserve returned.
func release(space []byte) { _ = unix.Munmap(space) }
