package sandbox

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/tetratelabs/wazero"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/host/internal/sandbox/wasm"
	"github.com/spanseal/spanseal/plugins/builds"
)

// withData returns a module with one page of memory and a segment at each address.
func withData(addresses []int, contents [][]byte) []byte {
	data := binary.AppendUvarint(nil, uint64(len(addresses)))
	for i, at := range addresses {
		data = wasm.End.Append(wasm.AppendSigned(wasm.I32Const.Append(append(data, 0)), int64(at)))
		data = wasm.AppendName(data, string(contents[i]))
	}
	return wasm.AppendSection(wasm.AppendSection([]byte(wasm.Header), wasm.SectionMemory, []byte{1, 0, 1}), wasm.SectionData, data)
}

func TestMergeJoinsNeighbours(t *testing.T) {
	wantEqual(t, "module",
		mergeData(withData([]int{103, 9000, 100}, [][]byte{{3}, {4}, {1, 2}})),
		withData([]int{100, 9000}, [][]byte{{1, 2, 0, 3}, {4}}))
}

func TestMergeShrinksARealGoModule(t *testing.T) {
	segments := func(module []byte) uint64 {
		decoded, err := wasm.Decode(module)
		if err != nil {
			t.Fatal(err)
		}
		count, _ := binary.Uvarint(decoded.Section(wasm.SectionData))
		return count
	}
	module, _ := builds.Module("lexical")
	if before, after := segments(module), segments(mergeData(module)); after > before/100 {
		t.Errorf("%d segments became %d", before, after)
	}
}

func TestMergedDataGivesTheSameMemory(t *testing.T) {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	memoryOf := func(module []byte) []byte {
		instance, err := runtime.Instantiate(t.Context(), module)
		if err != nil {
			return nil
		}
		defer instance.Close(t.Context())
		contents, _ := instance.Memory().Read(0, instance.Memory().Size())
		return contents
	}
	rapid.Check(t, func(t *rapid.T) {
		contents := rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 40)).Draw(t, "contents")
		at := rapid.SampledFrom([]int{0, 0, 60, 65000, -64}).Draw(t, "start")
		var addresses []int
		for _, content := range contents {
			at += rapid.IntRange(-1, 2*maxGap).Draw(t, "gap")
			addresses, at = append(addresses, at), at+len(content)
		}
		module := withData(addresses, contents)
		wantEqual(t, "the memories are equal", bytes.Equal(memoryOf(mergeData(module)), memoryOf(module)), true)
	})
}
