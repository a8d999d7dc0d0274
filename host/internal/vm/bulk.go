package vm

import (
	"fmt"

	"github.com/spanseal/spanseal/abi"
)

// bulkFunctions is [abi.HostModule].
var bulkFunctions = []hostFunction{
	{abi.ImportInputRead, "iii:", (*call).inputRead},
	{abi.ImportOutputWrite, "ii:", (*call).outputWrite},
	{abi.ImportMemoryRead, "Iii:", (*call).memoryRead},
	{abi.ImportMemoryWrite, "Iii:", (*call).memoryWrite},
	{abi.ImportBlobSize, "i:I", (*call).blobSize},
	{abi.ImportBlobRead, "iIii:", (*call).blobRead},
	{abi.ImportBlobCreate, ":i", (*call).blobCreate},
	{abi.ImportBlobWrite, "iIii:", (*call).blobWrite},
}

// buffer returns a range of the plugin's memory that is about to be copied.
func (c *call) buffer(at, length uint64) []byte {
	data := c.Memory(at, length)
	c.Charge(length)
	return data
}

func (c *call) inputRead(args []uint64) uint64 {
	copy(c.buffer(args[1], args[2]), c.within(c.Input, args[0], args[2]))
	return 0
}

func (c *call) outputWrite(args []uint64) uint64 {
	if args[1] > c.limits.Output {
		c.fail(abi.OutputTooLarge, "")
	}
	check(c.instance.kernel.SetOutput(c.instance.ctx, c.buffer(args[0], args[1])))
	return 0
}

func (c *call) memoryRead(args []uint64) uint64 {
	copy(c.buffer(args[1], args[2]), c.within(c.block(args[0]), 0, args[2]))
	return 0
}

func (c *call) memoryWrite(args []uint64) uint64 {
	copy(c.within(c.block(args[0]), 0, args[2]), c.buffer(args[1], args[2]))
	return 0
}

// createdBlob returns a blob that the call made, or traps.
func (c *call) createdBlob(number uint64) *[]byte {
	index := number - uint64(len(c.Blobs)) // far too large for one that was handed
	c.checkRange(uint64(len(c.created)), index, 1)
	return &c.created[index]
}

func (c *call) blobSize(args []uint64) uint64 {
	if args[0] < uint64(len(c.Blobs)) {
		return uint64(c.Blobs[args[0]].Size())
	}
	return uint64(len(c.heldBlob(args[0])))
}

func (c *call) blobRead(args []uint64) uint64 {
	number, offset, into := args[0], args[1], c.buffer(args[2], args[3])
	c.checkRange(c.blobSize(args), offset, uint64(len(into)))
	if number >= uint64(len(c.Blobs)) {
		copy(into, c.heldBlob(number)[offset:])
	} else {
		c.readHanded(number, offset, into)
	}
	return 0
}

func (c *call) readHanded(number, offset uint64, into []byte) {
	if n, err := c.Blobs[number].ReadAt(into, int64(offset)); n < len(into) {
		c.Abort(fmt.Errorf("read blob %d: %w", number, err))
	}
}

func (c *call) blobCreate([]uint64) uint64 {
	c.take(entryCost)
	c.created = append(c.created, []byte{})
	return uint64(len(c.Blobs) + len(c.created) - 1)
}

func (c *call) blobWrite(args []uint64) uint64 {
	blob, offset, data := c.createdBlob(args[0]), args[1], c.buffer(args[2], args[3])
	c.checkRange(uint64(len(*blob)), offset, 0)
	beyond := data[copy((*blob)[offset:], data):]
	c.take(uint64(len(beyond)))
	*blob = append(*blob, beyond...)
	return 0
}
