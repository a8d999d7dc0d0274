package memory

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An image lies in a file that each memory maps privately, so a page that the
// plugin writes stops being the file's. PAGEMAP_SCAN, from Linux 6.7, lists
// those pages. These definitions are from <linux/fs.h>.
const (
	pagemapScan = 0xc0606610

	pageIsFile    = 1 << 2
	pageIsPresent = 1 << 3
	pageIsSwapped = 1 << 4
)

type scanArgs struct {
	size, flags, start, end, walkEnd, regions, regionCount, maxPages uint64
	inverted, allOf, anyOf, returned                                 uint64
}

type pageRegion struct{ start, end, _ uint64 }

// pagemap is the process's page map, or -1 if it cannot be scanned.
var pagemap = sync.OnceValue(func() int {
	fd, err := unix.Open("/proc/self/pagemap", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1
	}
	if !findsWrites(fd) {
		unix.Close(fd)
		return -1
	}
	return fd
})

// findsWrites tries the scan out. An emulator may accept it and still report
// on the wrong address space.
func findsWrites(fd int) bool {
	page := os.Getpagesize()
	probe, err := unix.Mmap(-1, 0, 3*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return false
	}
	defer release(probe)
	probe[page] = 1
	var found [2]int
	ok := new(tracker).scan(fd, probe, func(from, to int) { found = [2]int{from, to} })
	return ok && found == [2]int{page, 2 * page}
}

type imageFile struct{ fd int }

// newImageFile returns a file that holds contents and a read-only view of it,
// or nil if this system cannot track writes.
func newImageFile(contents []byte) (*imageFile, []byte) {
	if pagemap() < 0 {
		return nil, nil
	}
	fd, err := unix.MemfdCreate("spanseal-image", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil
	}
	if writeSparse(fd, contents) {
		if view, err := unix.Mmap(fd, 0, len(contents), unix.PROT_READ, unix.MAP_SHARED); err == nil {
			return &imageFile{fd}, view
		}
	}
	unix.Close(fd)
	return nil, nil
}

var zeroPage [PageSize]byte

// writeSparse leaves holes for pages of zeros, which most of a new heap is.
func writeSparse(fd int, contents []byte) bool {
	for at := 0; at < len(contents); at += PageSize {
		if page := contents[at : at+PageSize]; !bytes.Equal(page, zeroPage[:]) {
			if n, _ := unix.Pwrite(fd, page, int64(at)); n != PageSize {
				return false
			}
		}
	}
	return unix.Ftruncate(fd, int64(len(contents))) == nil
}

func (f *imageFile) mapOver(pages []byte) error {
	_, err := unix.MmapPtr(f.fd, 0, unsafe.Pointer(&pages[0]), uintptr(len(pages)),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_FIXED)
	if err != nil {
		return fmt.Errorf("map the memory image: %w", err)
	}
	return nil
}

func (f *imageFile) close(view []byte) {
	release(view)
	unix.Close(f.fd)
}

// forgetEvery is how often a memory gives its private pages back. A page stays
// private once written, so without this every call would pay for the largest.
const forgetEvery = 512

// tracker restores the written pages of one memory.
type tracker struct {
	restores uint
	regions  *[64]pageRegion
}

// restore reports false if it could not, and the caller must copy everything.
func (t *tracker) restore(space, image []byte) bool {
	t.restores++
	if t.restores%forgetEvery == 0 && discard(space[:min(len(space), len(image))]) != nil {
		return false
	}
	return t.scan(pagemap(), space, func(from, to int) { restore(space, image, from, to) })
}

// scan visits each range of space, a whole number of pages, that is private.
func (t *tracker) scan(fd int, space []byte, visit func(from, to int)) bool {
	if t.regions == nil {
		t.regions = new([64]pageRegion) // on the heap, where it cannot move
	}
	base := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(space))))
	args := scanArgs{
		size:  uint64(unsafe.Sizeof(scanArgs{})),
		start: base, end: base + uint64(len(space)),
		regions: uint64(uintptr(unsafe.Pointer(t.regions))), regionCount: uint64(len(t.regions)),
		inverted: pageIsFile, allOf: pageIsFile, anyOf: pageIsPresent | pageIsSwapped,
	}
	for args.start < args.end {
		n, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(fd), pagemapScan, uintptr(unsafe.Pointer(&args)))
		if errno != 0 {
			return false
		}
		for _, region := range t.regions[:n] {
			visit(int(region.start-base), int(region.end-base))
		}
		args.start = args.walkEnd
	}
	return true
}
