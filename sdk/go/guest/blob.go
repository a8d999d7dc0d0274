//go:build !portable

package guest

import (
	"io"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/internal/hostcall"
)

// Index serves the function that indexes a shard for a retriever.
func Index(handle func(abi.IndexInput) (abi.IndexOutput, error)) int32 {
	return serve(readAbiIndexInput, handle, writeAbiIndexOutput)
}

// Extract serves a tool that turns a file into text.
func Extract(handle func(abi.ExtractInput) (abi.ExtractOutput, error)) int32 {
	return serve(readAbiExtractInput, handle, writeAbiExtractOutput)
}

// Blob is bytes that the host holds, by the number that a message gives them:
// guest.Blob(input.Shard). An unknown number or a range out of bounds traps.
type Blob int

// File returns a read-only file that the operator gave the plugin, such as a
// model, and whether there is one of that name. It needs sandbox profile 2.
func File(name string) (Blob, bool) {
	number := hostcall.FileOpen(name)
	return Blob(number), number >= 0
}

// NewBlob creates an empty blob. Only such a blob can be written.
func NewBlob() Blob { return Blob(hostcall.BlobCreate()) }

// BlobOf creates a blob that holds data.
func BlobOf(data []byte) Blob {
	blob := NewBlob()
	blob.Append(data)
	return blob
}

// Size returns the number of bytes in the blob.
func (b Blob) Size() int { return int(hostcall.BlobSize(int(b))) }

// Load fills dst with the bytes from offset.
func (b Blob) Load(dst []byte, offset int) { hostcall.BlobRead(int(b), int64(offset), dst) }

// Range returns a copy of size bytes from offset.
func (b Blob) Range(offset, size int) []byte {
	data := make([]byte, size)
	b.Load(data, offset)
	return data
}

// Bytes returns a copy of the whole blob.
func (b Blob) Bytes() []byte { return b.Range(0, b.Size()) }

// Store writes src at offset, which is at most the blob's size.
func (b Blob) Store(src []byte, offset int) { hostcall.BlobWrite(int(b), int64(offset), src) }

// Append writes src at the end.
func (b Blob) Append(src []byte) { b.Store(src, b.Size()) }

// Write implements [io.Writer] by appending.
func (b Blob) Write(src []byte) (int, error) {
	b.Append(src)
	return len(src), nil
}

// ReadAt implements [io.ReaderAt]. Outside the blob it returns [io.EOF].
func (b Blob) ReadAt(dst []byte, offset int64) (int, error) {
	left := int64(b.Size()) - offset
	if offset < 0 || left < 0 {
		return 0, io.EOF
	}
	if left < int64(len(dst)) {
		b.Load(dst[:left], int(offset))
		return int(left), io.EOF
	}
	b.Load(dst, int(offset))
	return len(dst), nil
}
