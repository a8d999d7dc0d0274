package wasi

import "cmp"

// These are a command's functions that take paths.

func (s *System) pathOpen(args []uint64) Errno {
	const create, wantDirectory, exclusive, truncate = 1, 2, 4, 8
	how, rights := args[4], args[5]&(rightToRead|rightToWrite)
	mustCreate := how&(create|exclusive) == create|exclusive
	follow := (args[1]&followLinks != 0 || s.endsInSlash(args[2], args[3])) && !mustCreate
	changes := rights&rightToWrite != 0 || how&truncate != 0
	p, errno := s.locate(args[0], args[2], args[3], follow)
	switch n := p.node; {
	case errno != success:
		return errno
	case how&(create|wantDirectory) == create|wantDirectory:
		return invalid
	case n == nil && how&create == 0:
		return noEntry
	case n == nil && p.slash:
		return isDirectory
	case n == nil && p.folder.readOnly:
		return readOnly
	case n == nil:
	case mustCreate:
		return exists
	case n.kind != directory && how&wantDirectory != 0:
		return notDirectory
	case n.kind == symlink:
		return linkLoop
	case n.kind == directory && (changes || how&create != 0):
		return isDirectory
	case n.readOnly && changes && n.kind != null:
		return readOnly
	}
	s.host.Charge(8 * uint64(len(s.descriptors)))
	fd, errno := s.add(descriptor{kind: regular, rights: cmp.Or(rights, rightToRead), flags: uint16(args[7])})
	switch {
	case errno != success:
		return errno
	case p.node == nil:
		p.node = s.disk.create(p.folder, p.name, regular)
	case how&truncate != 0:
		s.disk.resize(p.node, 0)
	}
	p.node.opened++
	s.descriptors[fd].node = p.node
	if p.node.kind == directory {
		s.descriptors[fd].kind = directory
	}
	s.put32(args[8], fd)
	return success
}

// vacancy is locate for a name that is about to be given to a node of some kind.
func (s *System) vacancy(fd, at, length uint64, kind kind) (place, Errno) {
	p, errno := s.locate(fd, at, length, false)
	switch {
	case errno != success:
	case p.node != nil:
		errno = exists
	case p.slash && kind != directory:
		errno = noEntry
	case p.folder.readOnly:
		errno = readOnly
	}
	return p, errno
}

// removable is locate for a name that is about to be taken away.
func (s *System) removable(fd, at, length uint64) (place, Errno) {
	p, errno := s.locate(fd, at, length, false)
	switch {
	case errno != success:
	case p.node == nil:
		errno = noEntry
	case p.isDot():
		errno = invalid
	case p.node.readOnly:
		errno = readOnly
	}
	return p, errno
}

func (s *System) pathMakeFolder(args []uint64) Errno {
	p, errno := s.vacancy(args[0], args[1], args[2], directory)
	if errno == success {
		s.disk.create(p.folder, p.name, directory)
	}
	return errno
}

func (s *System) pathSymlink(args []uint64) Errno {
	target, errno := s.pathAt(args[0], args[1])
	if errno != success {
		return errno
	}
	p, errno := s.vacancy(args[2], args[3], args[4], symlink)
	if errno == success {
		s.disk.take(uint64(len(target)))
		link := s.disk.create(p.folder, p.name, symlink)
		link.target, link.size = target, uint64(len(target))
	}
	return errno
}

func (s *System) pathReadLink(args []uint64) Errno {
	link, errno := s.find(args[0], args[1], args[2], false)
	switch {
	case errno != success:
		return errno
	case link.kind != symlink:
		return invalid
	}
	s.host.Charge(link.size)
	s.put32(args[5], uint64(copy(s.host.Memory(args[3], args[4]), link.target)))
	return success
}

func (s *System) pathLink(args []uint64) Errno {
	if args[1]&followLinks != 0 {
		return invalid
	}
	n, errno := s.find(args[0], args[2], args[3], false)
	if errno != success {
		return errno
	}
	p, errno := s.vacancy(args[4], args[5], args[6], regular)
	switch {
	case errno != success:
		return errno
	case n.kind == directory:
		return notPermitted
	case n.readOnly:
		return readOnly
	}
	s.disk.link(p.folder, p.name, n)
	return success
}

func (s *System) pathUnlink(args []uint64) Errno {
	p, errno := s.removable(args[0], args[1], args[2])
	switch {
	case errno != success:
		return errno
	case p.node.kind == directory:
		return isDirectory
	}
	s.disk.unlink(p.folder, p.name)
	return success
}

func (s *System) pathRemoveFolder(args []uint64) Errno {
	p, errno := s.removable(args[0], args[1], args[2])
	switch {
	case errno != success:
		return errno
	case p.node.kind != directory:
		return notDirectory
	case len(p.node.entries) > 0:
		return notEmpty
	}
	s.disk.unlink(p.folder, p.name)
	return success
}

func (s *System) pathRename(args []uint64) Errno {
	from, errno := s.removable(args[0], args[1], args[2])
	if errno != success {
		return errno
	}
	to, errno := s.locate(args[3], args[4], args[5], false)
	switch isFolder := from.node.kind == directory; {
	case errno != success:
		return errno
	case to.isDot(), isFolder && s.disk.within(to.folder, from.node):
		return invalid
	case to.folder.readOnly, to.node != nil && to.node.readOnly:
		return readOnly
	case to.slash && !isFolder:
		return notDirectory
	case to.node == from.node:
		return success
	case to.node == nil:
	case isFolder && to.node.kind != directory:
		return notDirectory
	case !isFolder && to.node.kind == directory:
		return isDirectory
	case len(to.node.entries) > 0:
		return notEmpty
	}
	if to.node != nil {
		s.disk.unlink(to.folder, to.name)
	}
	s.disk.link(to.folder, to.name, from.node)
	s.disk.unlink(from.folder, from.name)
	return success
}

// within reports whether a folder is another, or lies below it.
func (d *disk) within(folder, other *node) bool {
	for ; folder != nil && folder != other; folder = folder.parent {
		d.host.Charge(stepCost)
	}
	return folder != nil
}

func (s *System) pathStat(args []uint64) Errno {
	n, errno := s.find(args[0], args[2], args[3], args[1]&followLinks != 0)
	if errno == success {
		n.putStat(s.blank(args[4], statSize))
	}
	return errno
}

func (s *System) pathSetTimes(args []uint64) Errno {
	n, errno := s.find(args[0], args[2], args[3], args[1]&followLinks != 0)
	if errno != success {
		return errno
	}
	return s.disk.setTimes(n, args[4], args[5], args[6])
}
