package wasi

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
)

// What the disk counts against the memory limit. It charges as much for making each.
const (
	pageSize = 4096
	nodeSize = 512
	// entrySize is for a name in a folder, beyond its bytes.
	entrySize = 128
)

// maxFileSize is past any limit of memory, and keeps sums of offsets from overflowing.
const maxFileSize = 1 << 40

// disk is a command's tree of files. All but those of mounted folders are in
// memory. Nothing about it depends on the machine: nodes are numbered, and
// folders listed, in the order of their making.
type disk struct {
	host Host
	root *node
	// serial is the last number that a node or an entry was given.
	serial uint64
	// now is the time that a change is stamped with. Each moves it on by a tick.
	now uint64
}

// node is a file, a folder or a symbolic link.
type node struct {
	kind               kind
	number             uint64
	accessed, modified uint64
	// A node is freed when it has no name in any folder, and is not open.
	names, opened int

	size  uint64
	pages []*[pageSize]byte
	// givenAs is the path of a file that the command was given, until it changes.
	givenAs string
	// target is where a symbolic link leads.
	target string

	// parent is nil for the root, and for a folder that has been removed.
	parent  *node
	entries []entry
	byName  map[string]entry

	// A node of a mounted folder is read from source, at sourcePath. A folder's
	// source is dropped once it has been listed.
	readOnly   bool
	source     fs.FS
	sourcePath string
}

// entry is a name in a folder. Its serial lets a listing go on from there,
// whatever has been removed meanwhile.
type entry struct {
	name   string
	serial uint64
	node   *node
}

func newDisk(host Host) *disk {
	d := &disk{host: host, now: epoch, serial: lastDot}
	d.root = d.newNode(directory)
	d.root.names = 1
	return d
}

func (d *disk) take(bytes uint64) {
	d.host.Take(bytes)
	d.host.Charge(bytes)
}

func (d *disk) newNode(kind kind) *node {
	d.take(nodeSize)
	d.serial++
	return &node{kind: kind, number: d.serial, accessed: d.now, modified: d.now}
}

func (d *disk) touch(n *node) {
	d.now += tick
	n.modified, n.givenAs = d.now, ""
}

// child returns what a folder has under a name, or nil.
func (d *disk) child(folder *node, name string) *node {
	d.list(folder)
	return folder.byName[name].node
}

func (d *disk) create(folder *node, name string, kind kind) *node {
	n := d.newNode(kind)
	d.link(folder, name, n)
	return n
}

// link gives a node a name that is free.
func (d *disk) link(folder *node, name string, n *node) {
	d.take(entrySize + uint64(len(name)))
	d.serial++
	e := entry{strings.Clone(name), d.serial, n} // a copy does not keep the whole path in memory
	if folder.byName == nil {
		folder.byName = map[string]entry{}
	}
	folder.entries, folder.byName[e.name] = append(folder.entries, e), e
	n.names++
	if n.kind == directory {
		n.parent = folder
	}
	if !folder.readOnly {
		d.touch(folder)
	}
}

// unlink removes a name that a folder has.
func (d *disk) unlink(folder *node, name string) {
	e := folder.byName[name]
	place := folder.after(e.serial - 1)
	d.host.Charge(8 * uint64(len(folder.entries)-place))
	folder.entries = slices.Delete(folder.entries, place, place+1)
	delete(folder.byName, name)
	d.host.Release(entrySize + uint64(len(name)))
	if len(folder.entries) < cap(folder.entries)/4 {
		folder.compact()
	}
	d.touch(folder)
	if e.node.names--; e.node.names == 0 {
		e.node.parent = nil
	}
	d.collect(e.node)
}

// compact lets go of the room of removed entries, which is no longer counted.
func (n *node) compact() {
	n.entries = append([]entry(nil), n.entries...)
	n.byName = make(map[string]entry, len(n.entries))
	for _, e := range n.entries {
		n.byName[e.name] = e
	}
}

// after returns the place of a folder's first entry with a higher serial.
func (n *node) after(serial uint64) int {
	place, found := slices.BinarySearchFunc(n.entries, serial, func(e entry, serial uint64) int { return cmp.Compare(e.serial, serial) })
	if found {
		place++
	}
	return place
}

// collect frees a node that nothing refers to any more.
func (d *disk) collect(n *node) {
	if n.names == 0 && n.opened == 0 {
		d.host.Release(nodeSize + uint64(len(n.target)) + pageSize*uint64(len(n.pages)))
	}
}

// resize cuts a file short, or fills it up with zeros.
func (d *disk) resize(file *node, size uint64) {
	if file.kind == null {
		return
	}
	had, needed := uint64(len(file.pages)), (size+pageSize-1)/pageSize
	switch {
	case needed > had:
		d.take((needed - had) * pageSize)
		for range needed - had {
			file.pages = append(file.pages, new([pageSize]byte))
		}
	case needed < had:
		d.host.Charge(8 * needed)
		d.host.Release((had - needed) * pageSize)
		file.pages = append([]*[pageSize]byte(nil), file.pages[:needed]...)
	}
	if tail := size % pageSize; size < file.size && tail > 0 {
		clear(file.pages[needed-1][tail:])
	}
	file.size = size
	d.touch(file)
}

// read fills a buffer from a range that the file has.
func (d *disk) read(file *node, buffer []byte, offset uint64) {
	if file.source != nil {
		readMounted(d.host, file.source, file.sourcePath, buffer, offset)
		return
	}
	for len(buffer) > 0 {
		n := copy(buffer, file.pages[offset/pageSize][offset%pageSize:])
		buffer, offset = buffer[n:], offset+uint64(n)
	}
}

func (d *disk) write(file *node, data []byte, offset uint64) {
	if len(data) == 0 || file.kind == null {
		return
	}
	d.host.Charge(uint64(len(data)))
	d.resize(file, max(file.size, offset+uint64(len(data))))
	for len(data) > 0 {
		n := copy(file.pages[offset/pageSize][offset%pageSize:], data)
		data, offset = data[n:], offset+uint64(n)
	}
}
