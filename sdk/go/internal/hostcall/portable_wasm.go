//go:build portable

package hostcall

import "unsafe"

//go:wasmimport extism:host/env input_load_u8
func inputLoadByte(offset uint64) uint32

//go:wasmimport extism:host/env input_load_u64
func inputLoadWord(offset uint64) uint64

//go:wasmimport extism:host/env load_u8
func loadByte(at block) uint32

//go:wasmimport extism:host/env load_u64
func loadWord(at block) uint64

//go:wasmimport extism:host/env store_u8
func storeByte(at block, value uint32)

//go:wasmimport extism:host/env store_u64
func storeWord(at block, value uint64)

//go:wasmimport extism:host/env output_set
func outputSet(b block, size uint64)

// word returns the eight bytes of data from at. WebAssembly is little-endian,
// as Extism is, and needs no alignment.
func word(data []byte, at int) *uint64 { return (*uint64)(unsafe.Pointer(&data[at])) }

func readInput(dst []byte) {
	at := 0
	for ; at+8 <= len(dst); at += 8 {
		*word(dst, at) = inputLoadWord(uint64(at))
	}
	for ; at < len(dst); at++ {
		dst[at] = byte(inputLoadByte(uint64(at)))
	}
}

func readBlock(b block, dst []byte) {
	at := 0
	for ; at+8 <= len(dst); at += 8 {
		*word(dst, at) = loadWord(b + block(at))
	}
	for ; at < len(dst); at++ {
		dst[at] = byte(loadByte(b + block(at)))
	}
}

func writeBlock(b block, src []byte) {
	at := 0
	for ; at+8 <= len(src); at += 8 {
		storeWord(b+block(at), *word(src, at))
	}
	for ; at < len(src); at++ {
		storeByte(b+block(at), uint32(src[at]))
	}
}

// Output sets the call's output.
func Output(data []byte) { outputSet(give(data), uint64(len(data))) }
