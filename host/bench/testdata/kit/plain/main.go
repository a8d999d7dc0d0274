// Command plain serves orders.Bill with encoding/json and Extism's imports,
// eight bytes at a time.
package main

import (
	"encoding/binary"
	"encoding/json"

	"github.com/spanseal/spanseal/host/bench/testdata/kit/orders"
)

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env input_load_u8
func inputLoadByte(at uint64) uint32

//go:wasmimport extism:host/env input_load_u64
func inputLoadWord(at uint64) uint64

//go:wasmimport extism:host/env alloc
func alloc(size uint64) uint64

//go:wasmimport extism:host/env store_u8
func storeByte(at uint64, value uint32)

//go:wasmimport extism:host/env store_u64
func storeWord(at, value uint64)

//go:wasmimport extism:host/env output_set
func outputSet(block, size uint64)

func init() { orders.WarmUp(handle) }

func handle(input []byte) ([]byte, error) {
	var order orders.Order
	if err := json.Unmarshal(input, &order); err != nil {
		return nil, err
	}
	invoice, err := orders.Bill(order)
	if err != nil {
		return nil, err
	}
	return json.Marshal(invoice)
}

//go:wasmexport bill
func bill() int32 {
	input, at := make([]byte, inputLength()), 0
	for ; at+8 <= len(input); at += 8 {
		binary.LittleEndian.PutUint64(input[at:], inputLoadWord(uint64(at)))
	}
	for ; at < len(input); at++ {
		input[at] = byte(inputLoadByte(uint64(at)))
	}
	output, err := handle(input)
	if err != nil {
		return 1
	}
	block := alloc(uint64(len(output)))
	for at = 0; at+8 <= len(output); at += 8 {
		storeWord(block+uint64(at), binary.LittleEndian.Uint64(output[at:]))
	}
	for ; at < len(output); at++ {
		storeByte(block+uint64(at), uint32(output[at]))
	}
	outputSet(block, uint64(len(output)))
	return 0
}

func main() {}
