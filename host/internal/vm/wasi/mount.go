package wasi

import (
	"fmt"
	"io"
	"io/fs"
	"path"
)

// mount shows a folder on the disk, unless a file of another mount is in the way.
// One at the root leaves that open to new files.
func (d *disk) mount(mount Mount) {
	if folder := d.makeFolders(mount.Path); folder != nil {
		d.list(folder)
		folder.source, folder.sourcePath, folder.readOnly = mount.FS, ".", folder != d.root
	}
}

// list gives a mounted folder its entries, when they are first needed.
func (d *disk) list(folder *node) {
	source := folder.source
	if source == nil {
		return
	}
	folder.source = nil
	d.host.Charge(accessCost)
	entries, err := fs.ReadDir(source, folder.sourcePath)
	if err != nil {
		d.host.Abort(fmt.Errorf("list a mounted folder: %w", err))
	}
	for _, e := range entries {
		d.host.Charge(accessCost)
		sourcePath := path.Join(folder.sourcePath, e.Name())
		info, err := fs.Stat(source, sourcePath)
		switch {
		case folder.byName[e.Name()].node != nil: // another mount is there
			continue
		case err != nil && e.Type() == fs.ModeSymlink: // it leads nowhere, or outside
			continue
		case err != nil:
			d.host.Abort(fmt.Errorf("read a mounted folder: %w", err))
		}
		kind, size := regular, uint64(info.Size())
		if info.IsDir() {
			kind, size = directory, 0
		}
		d.take(uint64(len(sourcePath)))
		n := d.create(folder, e.Name(), kind)
		n.size, n.readOnly, n.source, n.sourcePath = size, true, source, sourcePath
		n.accessed, n.modified = epoch, epoch
	}
}

// readMounted fills a buffer from a range that the file has.
func readMounted(host Host, source fs.FS, name string, buffer []byte, offset uint64) {
	host.Charge(accessCost)
	file, err := source.Open(name)
	if err != nil {
		host.Abort(fmt.Errorf("read a mounted file: %w", err))
	}
	defer file.Close()
	reader, ok := file.(io.ReaderAt)
	if !ok {
		host.Abort(fmt.Errorf("mounted file %q cannot be read by range", name))
	}
	if n, err := reader.ReadAt(buffer, int64(offset)); n < len(buffer) {
		host.Abort(fmt.Errorf("read mounted file %q: %w", name, err))
	}
}
