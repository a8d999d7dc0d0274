// This guest counts the words of a JSON request with encoding/json. It uses
// Extism's ABI alone, a word at a time as Extism's kit does.
package main

import (
	"encoding/binary"
	"encoding/json"
)

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env input_load_u8
func inputLoad8(at uint64) uint32

//go:wasmimport extism:host/env input_load_u64
func inputLoad64(at uint64) uint64

//go:wasmimport extism:host/env alloc
func alloc(size uint64) uint64

//go:wasmimport extism:host/env store_u8
func store8(at uint64, value uint32)

//go:wasmimport extism:host/env store_u64
func store64(at, value uint64)

//go:wasmimport extism:host/env output_set
func outputSet(at, length uint64)

func main() {}

// encoding/json studies each type on first use. A reused instance has done so.
func init() { summarise([]byte(`{"words": ["warm"]}`)) }

func summarise(input []byte) ([]byte, error) {
	var request struct {
		Words []string `json:"words"`
	}
	if err := json.Unmarshal(input, &request); err != nil {
		return nil, err
	}
	var reply struct {
		Count   int    `json:"count"`
		Longest string `json:"longest"`
	}
	for _, word := range request.Words {
		if reply.Count++; len(word) > len(reply.Longest) {
			reply.Longest = word
		}
	}
	return json.Marshal(reply)
}

//go:wasmexport count_words
func countWords() int32 {
	input, at := make([]byte, inputLength()), 0
	for ; at+8 <= len(input); at += 8 {
		binary.LittleEndian.PutUint64(input[at:], inputLoad64(uint64(at)))
	}
	for ; at < len(input); at++ {
		input[at] = byte(inputLoad8(uint64(at)))
	}
	output, err := summarise(input)
	if err != nil {
		return 1
	}
	block := alloc(uint64(len(output)))
	for at = 0; at+8 <= len(output); at += 8 {
		store64(block+uint64(at), binary.LittleEndian.Uint64(output[at:]))
	}
	for ; at < len(output); at++ {
		store8(block+uint64(at), uint32(output[at]))
	}
	outputSet(block, uint64(len(output)))
	return 0
}

var heap [][]byte

// hoard fills 100 MiB of heap, as building an index does.
//
//go:wasmexport hoard
func hoard() {
	for range 1600 {
		chunk := make([]byte, 64<<10)
		for i := 0; i < len(chunk); i += 1024 {
			chunk[i] = 1
		}
		heap = append(heap, chunk)
	}
}
