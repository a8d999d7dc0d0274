// Command encoder puts the words of its input through one layer of a made-up
// model, a token for each byte, and gives a digest of the result.
package main

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/tensor"
)

const width, heads = 64, 2

func noise(seed uint32, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		seed = seed*1664525 + 1013904223
		values[i] = float32(int32(seed)) / (1 << 32)
	}
	return values
}

func matrix(seed uint32, outputs int) tensor.Matrix {
	packed := tensor.Pack(noise(seed, width*outputs), noise(seed+1, outputs), width)
	return tensor.Matrix{Blob: guest.BlobOf(packed), Inputs: width, Outputs: outputs}
}

func encode(text string) (string, error) {
	var x []float32
	var lengths []int32
	for _, word := range strings.Fields(text) {
		lengths = append(lengths, int32(len(word)))
		for _, letter := range []byte(word) {
			x = append(x, noise(uint32(letter), width)...)
		}
	}
	qkv, mixed, y := make([]float32, 3*len(x)), make([]float32, len(x)), make([]float32, len(x))
	tensor.Linear(qkv, x, matrix(1, 3*width))
	tensor.Attention(mixed, qkv, lengths, heads)
	tensor.LinearGELU(y, mixed, matrix(3, width))
	norm := guest.BlobOf(tensor.PackNorm(noise(5, width), noise(6, width)))
	tensor.AddNorm(x, y, tensor.Norm{Blob: norm, Width: width, Epsilon: 1e-12})
	digest := sha256.New()
	err := binary.Write(digest, binary.LittleEndian, x)
	return hex.EncodeToString(digest.Sum(nil)), err
}

//go:wasmexport run
func run() int32 { return guest.Text(encode) }

func main() {}
