package vm

import (
	"maps"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/abi"
)

// file is one of [Plugin.Files]. Its blob number is [abi.FirstFile] plus its
// place in the order of their names.
type file struct {
	name string
	data []byte
}

func sortFiles(named map[string][]byte) (files []file) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		files = append(files, file{name, named[name]})
	}
	return files
}

func (c *call) fileOpen(args []uint64) uint64 {
	name := string(c.buffer(args[0], args[1]))
	place, found := slices.BinarySearchFunc(c.instance.pool.files, name, func(f file, name string) int {
		return strings.Compare(f.name, name)
	})
	if !found {
		return api.EncodeI32(-1)
	}
	return abi.FirstFile + uint64(place)
}

// heldBlob returns the bytes of a file, or of a blob that the call made, or traps.
func (c *call) heldBlob(number uint64) []byte {
	if files, place := c.instance.pool.files, number-abi.FirstFile; place < uint64(len(files)) {
		return files[place].data
	}
	return *c.createdBlob(number)
}

// weights returns a range of a blob, or traps. One that was handed to the call
// can only be read into a buffer, which counts as the call's memory.
func (c *call) weights(number, offset, size uint64) []byte {
	if number >= uint64(len(c.Blobs)) {
		return c.within(c.heldBlob(number), offset, size)
	}
	c.checkRange(uint64(c.Blobs[number].Size()), offset, size)
	if had := uint64(len(c.copied)); size > had {
		c.take(size - had)
		c.copied = make([]byte, size)
	}
	c.readHanded(number, offset, c.copied[:size])
	return c.copied[:size]
}
