// Command embed lets a benchmark time the plugin's embedder alone. It takes
// lines of text, and gives their vectors as little-endian floats.
package main

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

//go:wasmexport embed
func embed() int32 {
	return guest.Bytes(func(lines []byte) (output []byte, err error) {
		embedder, err := model.Open(model.Embedder)
		if err != nil {
			return nil, err
		}
		return binary.Append(nil, binary.LittleEndian, slices.Concat(embedder.Embed(strings.Split(string(lines), "\n"))...))
	})
}

func main() {}
