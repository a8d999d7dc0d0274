package wasi

// These are a command's functions that take an open descriptor.

// Of WASI's rights only reading and writing are kept, as POSIX has them. C
// libraries ask for no more than a folder passes on, so the others are all shown.
const (
	rightToRead  = 1 << 1
	rightToWrite = 1 << 6

	// fileRights are to sync, seek, tell, set flags, advise, allocate, stat, set
	// size and times, and poll.
	fileRights = 1<<0 | 1<<2 | 1<<3 | 1<<4 | 1<<5 | 1<<7 | 1<<8 | 1<<21 | 1<<22 | 1<<23 | 1<<27
	// folderRights are to list, stat and set times, and all those on paths but to set a size.
	folderRights = 1<<19 - 1<<9 | 1<<20 | 1<<21 | 1<<23 | 1<<24 | 1<<25 | 1<<26
)

const (
	statSize   = 64
	appendFlag = 1
	// lastDot is the serial of "..", which follows that of "." in every listing.
	lastDot = 2
)

func (s *System) release(d *descriptor) {
	if d.node != nil {
		d.node.opened--
		s.disk.collect(d.node)
	}
	*d = descriptor{}
}

func (s *System) fdClose(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno == success {
		s.release(d)
	}
	return errno
}

func (s *System) fdRenumber(args []uint64) Errno {
	from, _ := s.lookUp(args[0])
	to, _ := s.lookUp(args[1])
	if from == nil || to == nil {
		return badFile
	}
	if from != to {
		s.release(to)
		*from, *to = descriptor{}, *from
	}
	return success
}

func (s *System) fdDescribe(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success {
		return errno
	}
	record := s.blank(args[1], 24)
	record[0] = d.kind.fileType()
	le.PutUint16(record[2:], d.flags)
	if d.kind == directory {
		le.PutUint64(record[8:], folderRights)
		le.PutUint64(record[16:], folderRights|fileRights|rightToRead|rightToWrite)
	} else {
		le.PutUint64(record[8:], fileRights|d.rights)
	}
	return success
}

func (s *System) fdSetFlags(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno == success {
		d.flags = uint16(args[1])
	}
	return errno
}

func (s *System) fdStat(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success || d.node == nil {
		return s.statDescriptor(args)
	}
	d.node.putStat(s.blank(args[1], statSize))
	return success
}

func (n *node) putStat(record []byte) {
	const device = 1 // the streams have none
	le.PutUint64(record[0:], device)
	le.PutUint64(record[8:], n.number)
	record[16] = n.kind.fileType()
	le.PutUint64(record[24:], uint64(n.names))
	le.PutUint64(record[32:], n.size)
	le.PutUint64(record[40:], n.accessed)
	le.PutUint64(record[48:], n.modified)
	le.PutUint64(record[56:], n.modified)
}

func (s *System) fdSetTimes(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	if errno != success || d.node == nil {
		return badFile
	}
	return s.disk.setTimes(d.node, args[1], args[2], args[3])
}

// setTimes takes two flags for each time: to set it as given, or to the present.
func (d *disk) setTimes(n *node, accessed, modified, flags uint64) Errno {
	const given, present, both = 1, 2, 3
	switch {
	case flags&both == both, flags>>2&both == both:
		return invalid
	case n.readOnly:
		return readOnly
	}
	set := func(time *uint64, value, how uint64) {
		switch how & both {
		case given:
			*time = value
		case present:
			*time = d.now
		}
	}
	set(&n.accessed, accessed, flags)
	set(&n.modified, modified, flags>>2)
	return success
}

// openFile returns the descriptor of a regular file that has some rights.
func (s *System) openFile(fd, rights uint64) (*descriptor, Errno) {
	d, errno := s.seekable(fd)
	if errno == success && d.rights&rights != rights {
		return nil, badFile
	}
	return d, errno
}

func (s *System) fdSetSize(args []uint64) Errno {
	d, errno := s.openFile(args[0], rightToWrite)
	switch {
	case errno != success:
		return errno
	case args[1] > maxFileSize:
		return tooBig
	}
	s.disk.resize(d.node, args[1])
	return success
}

func (s *System) fdAllocate(args []uint64) Errno {
	d, errno := s.openFile(args[0], rightToWrite)
	switch {
	case errno != success:
		return errno
	case args[1] > maxFileSize || args[2] > maxFileSize:
		return tooBig
	}
	s.disk.resize(d.node, max(d.node.size, args[1]+args[2]))
	return success
}

func (s *System) fdSeek(args []uint64) Errno {
	if d, errno := s.seekable(args[0]); errno == success {
		d.size = d.node.size
	}
	return s.seek(args)
}

func (s *System) fdRead(args []uint64) Errno {
	d, errno := s.openFile(args[0], rightToRead)
	switch {
	case errno == notSeekable:
		return s.read(args) // a stream
	case errno != success:
		return errno
	}
	return s.readNode(d.node, &d.offset, args[1], args[2], args[3])
}

func (s *System) fdReadAt(args []uint64) Errno {
	d, errno := s.openFile(args[0], rightToRead)
	if errno != success {
		return errno
	}
	return s.readNode(d.node, new(args[3]), args[1], args[2], args[4])
}

func (s *System) readNode(file *node, offset *uint64, list, count, result uint64) Errno {
	if count > maxBuffers {
		return invalid
	}
	start := *offset
	for buffer := range s.buffers(list, count) {
		if *offset >= file.size {
			break
		}
		buffer = buffer[:min(uint64(len(buffer)), file.size-*offset)]
		s.host.Charge(uint64(len(buffer)))
		s.disk.read(file, buffer, *offset)
		*offset += uint64(len(buffer))
	}
	s.put32(result, *offset-start)
	return success
}

func (s *System) fdWrite(args []uint64) Errno {
	d, errno := s.openFile(args[0], rightToWrite)
	switch {
	case errno == notSeekable:
		return s.write(args) // a stream
	case errno != success:
		return errno
	case d.flags&appendFlag != 0:
		d.offset = d.node.size
	}
	return s.writeNode(d.node, &d.offset, args[1], args[2], args[3])
}

func (s *System) fdWriteAt(args []uint64) Errno {
	d, errno := s.openFile(args[0], rightToWrite)
	if errno != success {
		return errno
	}
	return s.writeNode(d.node, new(args[3]), args[1], args[2], args[4])
}

func (s *System) writeNode(file *node, offset *uint64, list, count, result uint64) Errno {
	switch {
	case count > maxBuffers:
		return invalid
	case *offset > maxFileSize:
		return tooBig
	}
	start := *offset
	for buffer := range s.buffers(list, count) {
		s.disk.write(file, buffer, *offset)
		*offset += uint64(len(buffer))
	}
	s.put32(result, *offset-start)
	return success
}

// fdList goes on from the entry whose serial it is given. As WASI asks, the last
// entry may be cut short, and a buffer that is not filled marks the end.
func (s *System) fdList(args []uint64) Errno {
	d, errno := s.lookUp(args[0])
	switch {
	case errno != success:
		return errno
	case d.kind != directory:
		return notDirectory
	}
	folder, from := d.node, args[3]
	s.disk.list(folder)
	parent := folder
	if folder.parent != nil {
		parent = folder.parent
	}
	dots := []entry{{".", lastDot - 1, folder}, {"..", lastDot, parent}}
	buffer, used := s.host.Memory(args[1], args[2]), 0
	for _, entries := range [][]entry{dots[min(from, lastDot):], folder.entries[folder.after(from):]} {
		for i := 0; i < len(entries) && used < len(buffer); i++ {
			e := entries[i]
			s.host.Charge(entryCost)
			used += putEntry(buffer[used:], e.serial, e.node.number, e.name, e.node.kind)
		}
	}
	s.put32(args[4], uint64(used))
	return success
}
