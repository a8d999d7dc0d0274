//go:build !portable

package hostcall

import "unsafe"

//go:wasmimport spanseal:host/v1 input_read
//go:noescape
func inputRead(offset uint32, dst unsafe.Pointer, size uint32)

//go:wasmimport spanseal:host/v1 output_write
//go:noescape
func outputWrite(src unsafe.Pointer, size uint32)

//go:wasmimport spanseal:host/v1 memory_read
//go:noescape
func memoryRead(b block, dst unsafe.Pointer, size uint32)

//go:wasmimport spanseal:host/v1 memory_write
//go:noescape
func memoryWrite(b block, src unsafe.Pointer, size uint32)

//go:wasmimport spanseal:host/v1 blob_size
func blobSize(blob int32) int64

//go:wasmimport spanseal:host/v1 blob_read
//go:noescape
func blobRead(blob int32, offset int64, dst unsafe.Pointer, size uint32)

//go:wasmimport spanseal:host/v1 blob_create
func blobCreate() int32

//go:wasmimport spanseal:host/v1 blob_write
//go:noescape
func blobWrite(blob int32, offset int64, src unsafe.Pointer, size uint32)

func address(data []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(data)) }

func readInput(dst []byte)           { inputRead(0, address(dst), uint32(len(dst))) }
func readBlock(b block, dst []byte)  { memoryRead(b, address(dst), uint32(len(dst))) }
func writeBlock(b block, src []byte) { memoryWrite(b, address(src), uint32(len(src))) }

// Output sets the call's output.
func Output(data []byte) { outputWrite(address(data), uint32(len(data))) }

// BlobSize returns a blob's size.
func BlobSize(blob int) int64 { return blobSize(int32(blob)) }

// BlobRead fills dst from a blob.
func BlobRead(blob int, offset int64, dst []byte) {
	blobRead(int32(blob), offset, address(dst), uint32(len(dst)))
}

// BlobCreate returns a new, empty blob.
func BlobCreate() int { return int(blobCreate()) }

// BlobWrite copies src into a blob.
func BlobWrite(blob int, offset int64, src []byte) {
	blobWrite(int32(blob), offset, address(src), uint32(len(src)))
}
