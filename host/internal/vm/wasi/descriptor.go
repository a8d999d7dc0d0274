package wasi

import (
	"io/fs"
	"iter"
	"slices"
)

const (
	maxDescriptors = 1024
	// maxBuffers is POSIX's IOV_MAX.
	maxBuffers = 1024
)

type kind uint8

const (
	closed kind = iota
	stdin
	stdout
	stderr
	directory
	regular
	symlink
	// null is the node of /dev/null, which is open as a regular file that stays empty.
	null
)

// fileType is the kind in WASI's terms. The streams are of no known type, as
// pipes are, so that no plugin takes them for a terminal.
func (k kind) fileType() byte {
	return [...]byte{directory: 3, regular: 4, symlink: 7, null: 2}[k]
}

// descriptor holds nothing open on the host, so a copy is a snapshot.
type descriptor struct {
	kind         kind
	fsys         fs.FS
	path         string
	mountedAt    string // set on the descriptors that a plugin starts with
	size, offset uint64

	// A command's files have these instead of fsys, path and size.
	node   *node
	rights uint64
	flags  uint16
}

func (s *System) lookUp(fd uint64) (*descriptor, Errno) {
	if fd >= uint64(len(s.descriptors)) || s.descriptors[fd].kind == closed {
		return nil, badFile
	}
	return &s.descriptors[fd], success
}

// add gives d the lowest free number.
func (s *System) add(d descriptor) (uint64, Errno) {
	fd := slices.IndexFunc(s.descriptors, func(d descriptor) bool { return d.kind == closed })
	if fd >= 0 {
		s.descriptors[fd] = d
		return uint64(fd), success
	}
	if len(s.descriptors) >= maxDescriptors {
		return 0, tooManyFiles
	}
	s.descriptors = append(s.descriptors, d)
	return uint64(len(s.descriptors) - 1), success
}

// ignore accepts a request that changes nothing here.
func (s *System) ignore(args []uint64) Errno {
	_, errno := s.lookUp(args[0])
	return errno
}

func (s *System) close(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno == success {
		*d = descriptor{}
	}
	return errno
}

func (s *System) renumber(args []uint64) Errno {
	from, _ := s.lookUp(args[0])
	to, _ := s.lookUp(args[1])
	if from == nil || to == nil {
		return badFile
	}
	*from, *to = descriptor{}, *from
	return success
}

func (s *System) describe(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success {
		return errno
	}
	// C libraries ask for no more rights than a folder passes on. With all of
	// them, opening a file to write is seen for what it is, and refused.
	const allRights = 1<<29 - 1
	record := s.blank(args[1], 24)
	record[0] = d.kind.fileType()
	le.PutUint64(record[8:], allRights)
	le.PutUint64(record[16:], allRights)
	return success
}

func (s *System) mountSize(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success || d.mountedAt == "" {
		return badFile
	}
	le.PutUint32(s.blank(args[1], 8)[4:], uint32(len(d.mountedAt)))
	return success
}

func (s *System) mountName(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success || d.mountedAt == "" {
		return badFile
	}
	if args[2] < uint64(len(d.mountedAt)) {
		return nameTooLong
	}
	copy(s.host.Memory(args[1], args[2]), d.mountedAt)
	return success
}

// buffers yields the plugin's buffers from a list of addresses and lengths.
func (s *System) buffers(list, count uint64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s.host.Charge(count * 64)
		for entry := range slices.Chunk(s.host.Memory(list, count*8), 8) {
			if !yield(s.host.Memory(uint64(le.Uint32(entry)), uint64(le.Uint32(entry[4:])))) {
				return
			}
		}
	}
}

func (s *System) write(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success || (d.kind != stdout && d.kind != stderr) {
		return badFile
	}
	if args[2] > maxBuffers {
		return invalid
	}
	var total uint64
	for buffer := range s.buffers(args[1], args[2]) {
		s.host.Charge(uint64(len(buffer)))
		s.host.Write(uint32(d.kind-stdin), buffer)
		total += uint64(len(buffer))
	}
	s.put32(args[3], total)
	return success
}

func (s *System) read(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success {
		return errno
	}
	return s.readInto(d, args[1], args[2], args[3])
}

func (s *System) readAt(args []uint64) Errno {
	d, errno := s.seekable(args[0])
	if errno != success {
		return errno
	}
	moved := *d
	moved.offset = args[3]
	return s.readInto(&moved, args[1], args[2], args[4])
}

func (s *System) readInto(d *descriptor, list, count, result uint64) Errno {
	switch {
	case d.kind == directory:
		return isDirectory
	case d.kind != stdin && d.kind != regular:
		return badFile
	case count > maxBuffers:
		return invalid
	case d.kind == stdin:
		d.size = uint64(len(s.stdin))
	}
	start := d.offset
	for buffer := range s.buffers(list, count) {
		if d.offset >= d.size {
			break
		}
		buffer = buffer[:min(uint64(len(buffer)), d.size-d.offset)]
		s.host.Charge(uint64(len(buffer)))
		if d.kind == stdin {
			copy(buffer, s.stdin[d.offset:])
		} else {
			readMounted(s.host, d.fsys, d.path, buffer, d.offset)
		}
		d.offset += uint64(len(buffer))
	}
	s.put32(result, d.offset-start)
	return success
}

func (s *System) seekable(fd uint64) (*descriptor, Errno) {
	d, errno := s.lookUp(fd)
	switch {
	case errno != success:
		return nil, errno
	case d.kind == directory:
		return nil, isDirectory
	case d.kind != regular:
		return nil, notSeekable
	}
	return d, success
}

func (s *System) seek(args []uint64) Errno {
	d, errno := s.seekable(args[0])
	if errno != success {
		return errno
	}
	origins := [...]uint64{0, d.offset, d.size}
	if args[2] >= uint64(len(origins)) || int64(origins[args[2]]+args[1]) < 0 {
		return invalid
	}
	d.offset = origins[args[2]] + args[1]
	s.put64(args[3], d.offset)
	return success
}

func (s *System) tell(args []uint64) Errno {
	const fromHere = 1
	return s.seek([]uint64{args[0], 0, fromHere, args[1]})
}
