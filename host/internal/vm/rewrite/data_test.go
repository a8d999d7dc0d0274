package rewrite

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/tetratelabs/wazero"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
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

// mergeData returns a module's memory and its data section as rewritten.
func mergeData(t rapid.TB, module []byte) []byte {
	rewritten, err := Rewrite(module)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := wasm.Decode(rewritten.Binary)
	if err != nil {
		t.Fatal(err)
	}
	merged := wasm.AppendSection([]byte(wasm.Header), wasm.SectionMemory, decoded.Section(wasm.SectionMemory))
	return wasm.AppendSection(merged, wasm.SectionData, decoded.Section(wasm.SectionData))
}

func TestMergeJoinsNeighbours(t *testing.T) {
	got := mergeData(t, withData([]int{103, 9000, 100}, [][]byte{{3}, {4}, {1, 2}}))
	if want := withData([]int{100, 9000}, [][]byte{{1, 2, 0, 3}, {4}}); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestMergeShrinksARealGoModule(t *testing.T) {
	segments := func(module []byte) int {
		decoded, err := wasm.Decode(module)
		if err != nil {
			t.Fatal(err)
		}
		return len(decoded.Data)
	}
	module, _ := builds.Module("lexical")
	if before, after := segments(module), segments(mergeData(t, module)); after > before/100 {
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
		if !bytes.Equal(memoryOf(mergeData(t, module)), memoryOf(module)) {
			t.Fatal("the memories differ")
		}
	})
}
