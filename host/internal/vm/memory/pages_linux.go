package memory

import "golang.org/x/sys/unix"

// smallPages is the start of a memory that gets no huge pages, so that a small
// plugin does not pay for clearing them.
const smallPages = 4 << 20

// preferHugePages spares a plugin that grows its heap most of its page faults.
// It is advice, which a system without huge pages refuses.
func preferHugePages(space []byte) {
	_ = unix.Madvise(space[:min(smallPages, len(space))], unix.MADV_NOHUGEPAGE)
	if len(space) > smallPages {
		_ = unix.Madvise(space[smallPages:], unix.MADV_HUGEPAGE)
	}
}

// discard frees pages. They then read as zeros, or as the file mapped there.
func discard(pages []byte) error { return unix.Madvise(pages, unix.MADV_DONTNEED) }
