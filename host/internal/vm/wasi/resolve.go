package wasi

import (
	"strings"
	"unicode/utf8"
)

const (
	maxName = 255
	// maxLinks is how many symbolic links one path may pass through.
	maxLinks = 40
	// stepCost is what each part of a path costs, as a number of bytes.
	stepCost = 256
	// followLinks is the flag that asks for a path's last part to be followed too.
	followLinks = 1
)

// place is where a path leads: to a name in a folder, and the node there, if any.
type place struct {
	folder *node
	name   string
	node   *node
	// slash says that the path ends in one, and so must be a folder's.
	slash bool
}

// isDot reports whether the path ends in "." or "..", which are not entries.
func (p place) isDot() bool { return p.name == "." || p.name == ".." }

func checkPath(path string) Errno {
	switch {
	case path == "":
		return noEntry
	case len(path) > maxPath:
		return nameTooLong
	case strings.Contains(path, "\x00"):
		return invalid
	case !utf8.ValidString(path):
		return notUTF8
	case path[0] == '/':
		return notPermitted
	}
	for name := range strings.SplitSeq(path, "/") {
		if len(name) > maxName {
			return nameTooLong
		}
	}
	return success
}

// pathAt returns the path in a range of the plugin's memory.
func (s *System) pathAt(at, length uint64) (string, Errno) {
	if length > maxPath {
		return "", nameTooLong
	}
	s.host.Charge(8 * length)
	path := string(s.host.Memory(at, length))
	return path, checkPath(path)
}

// locate follows a path from an open folder, which it may not leave.
func (s *System) locate(fd, at, length uint64, follow bool) (place, Errno) {
	from, errno := s.lookUp(fd)
	switch {
	case errno != success:
		return place{}, errno
	case from.kind != directory:
		return place{}, notDirectory
	}
	path, errno := s.pathAt(at, length)
	if errno != success {
		return place{}, errno
	}
	return s.disk.walk(from.node, path, follow)
}

// find is locate for a node that must be there. As in POSIX, a final slash has a
// link followed.
func (s *System) find(fd, at, length uint64, follow bool) (*node, Errno) {
	p, errno := s.locate(fd, at, length, follow || s.endsInSlash(at, length))
	if errno == success && p.node == nil {
		errno = noEntry
	}
	return p.node, errno
}

func (s *System) endsInSlash(at, length uint64) bool {
	return length > 0 && length <= maxPath && s.host.Memory(at, length)[length-1] == '/'
}

func (d *disk) walk(base *node, path string, follow bool) (place, Errno) {
	for folder, links := base, 0; ; {
		d.host.Charge(stepCost)
		name, rest, slash := strings.Cut(path, "/")
		rest = strings.TrimLeft(rest, "/")
		p := place{folder, name, folder, slash}
		switch {
		case folder.names == 0: // it has been removed
			return p, noEntry
		case name == ".." && folder == base:
			return p, notPermitted
		case name == "..":
			p.node = folder.parent
		case name != ".":
			p.node = d.child(folder, name)
		}
		switch last := rest == ""; {
		case p.node == nil && last:
			return p, success
		case p.node == nil:
			return p, noEntry
		case p.node.kind == symlink && (follow || !last):
			if links++; links > maxLinks {
				return p, linkLoop
			}
			path = p.node.target + path[len(name):]
			d.host.Charge(uint64(len(path)))
		case p.node.kind != directory && slash:
			return p, notDirectory
		case last:
			return p, success
		default:
			folder, path = p.node, rest
		}
	}
}
