package wasi

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"path"
	"strings"
)

const (
	maxPath = 4096
	// accessCost is what reaching into a mount costs, as a number of bytes.
	accessCost = 8 << 10
	// entryCost is the same for each entry of a folder that is listed.
	entryCost = 512
)

// resolve finds the file that a path names, relative to a folder.
func (s *System) resolve(fd, at, length uint64) (descriptor, Errno) {
	from, errno := s.lookUp(fd)
	switch {
	case errno != success:
		return descriptor{}, errno
	case from.kind != directory:
		return descriptor{}, notDirectory
	case length > maxPath:
		return descriptor{}, nameTooLong
	}
	name := string(s.host.Memory(at, length))
	full := path.Join(from.path, name)
	if path.IsAbs(name) || full == ".." || strings.HasPrefix(full, "../") {
		return descriptor{}, notCapable
	}
	if name == "" || !fs.ValidPath(full) {
		return descriptor{}, noEntry
	}
	s.host.Charge(accessCost)
	info, err := fs.Stat(from.fsys, full)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrInvalid):
		return descriptor{}, noEntry
	case err != nil:
		s.host.Abort(fmt.Errorf("read a mounted folder: %w", err))
	case info.IsDir():
		return descriptor{kind: directory, fsys: from.fsys, path: full}, success
	case strings.HasSuffix(name, "/"):
		return descriptor{}, notDirectory
	}
	return descriptor{kind: regular, fsys: from.fsys, path: full, size: uint64(info.Size())}, success
}

func (s *System) open(args []uint64) Errno {
	const (
		create, wantDirectory, exclusive, truncate = 1, 2, 4, 8
		rightToWrite                               = 1 << 6
	)
	flags, rights := args[4], args[5]
	d, errno := s.resolve(args[0], args[2], args[3])
	switch {
	case flags&(create|exclusive|truncate) != 0 && (errno == success || errno == noEntry):
		return readOnly
	case errno != success:
		return errno
	case d.kind == regular && flags&wantDirectory != 0:
		return notDirectory
	case d.kind == regular && rights&rightToWrite != 0:
		return readOnly
	}
	fd, errno := s.add(d)
	if errno == success {
		s.put32(args[8], fd)
	}
	return errno
}

// readLink finds no link, since a mount has none.
func (s *System) readLink(args []uint64) Errno {
	if _, errno := s.resolve(args[0], args[1], args[2]); errno != success {
		return errno
	}
	return invalid
}

func (s *System) statPath(args []uint64) Errno {
	d, errno := s.resolve(args[0], args[2], args[3])
	if errno == success {
		s.putStat(args[4], &d)
	}
	return errno
}

func (s *System) statDescriptor(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno == success {
		s.putStat(args[1], d)
	}
	return errno
}

// putStat shows a file's type and size. Its times are all the epoch.
func (s *System) putStat(at uint64, d *descriptor) {
	record := s.blank(at, 64)
	le.PutUint64(record[8:], inode(d.path))
	record[16] = d.kind.fileType()
	le.PutUint64(record[24:], 1)
	if d.kind == regular {
		le.PutUint64(record[32:], d.size)
	}
	for _, time := range [...]int{40, 48, 56} {
		le.PutUint64(record[time:], epoch)
	}
}

// inode derives a file's number from its path. Zero would mean a deleted entry.
func inode(path string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(path))
	return hash.Sum64() | 1
}

// readDirectory lists a folder in order of name. As WASI asks, the last entry
// may be cut short, and a buffer that is not filled marks the end.
func (s *System) readDirectory(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success {
		return errno
	}
	if d.kind != directory {
		return notDirectory
	}
	entries, err := fs.ReadDir(d.fsys, d.path)
	if err != nil {
		s.host.Abort(fmt.Errorf("list a mounted folder: %w", err))
	}
	s.host.Charge(accessCost + entryCost*uint64(len(entries)))

	buffer, used := s.host.Memory(args[1], args[2]), 0
	dots := []string{".", ".."}
	for i := args[3]; i < uint64(len(dots)+len(entries)) && used < len(buffer); i++ {
		name, kind := "", directory
		if i < uint64(len(dots)) {
			name = dots[i]
		} else if entry := entries[int(i)-len(dots)]; entry.IsDir() {
			name = entry.Name()
		} else {
			name, kind = entry.Name(), regular
		}
		used += putEntry(buffer[used:], i+1, inode(path.Join(d.path, name)), name, kind)
	}
	s.put32(args[4], uint64(used))
	return success
}

// putEntry writes as much of a folder's entry as fits. A listing goes on from next.
func putEntry(buffer []byte, next, number uint64, name string, kind kind) (used int) {
	var header [24]byte
	le.PutUint64(header[0:], next)
	le.PutUint64(header[8:], number)
	le.PutUint32(header[16:], uint32(len(name)))
	header[20] = kind.fileType()
	used = copy(buffer, header[:])
	return used + copy(buffer[used:], name)
}
