package compiler

import (
	"testing"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

func TestOnlyPlainDataLeavesAStub(t *testing.T) {
	const onePage, counted = "\x05\x03\x01\x00\x01", "\x0c\x01\x01"
	at := func(address int64, content string) string {
		return string(wasm.AppendName(append(wasm.AppendSigned([]byte("\x00\x41"), address), 0x0b), content))
	}
	for name, test := range map[string]struct{ sections, data, want string }{
		"the later of two wins": {onePage, "\x02" + at(1, "abc") + at(2, "X"), ".aXc."},
		"past the memory's end": {onePage, "\x02" + at(1, "abc") + at(65_535, "yz"), "....."},
		"at a negative address": {onePage, "\x02" + at(1, "abc") + at(-1, "z"), "....."},
		"passive":               {onePage, "\x02" + at(1, "abc") + "\x01\x01z", "....."},
		"code may name it":      {onePage + counted, "\x01" + at(1, "abc"), "....."},
		"in an imported memory": {"\x02\x08\x01\x01a\x01b\x02\x00\x01", "\x01" + at(1, "abc"), "....."},
	} {
		module := wasm.AppendSection([]byte(wasm.Header+test.sections), wasm.SectionData, []byte(test.data))
		if _, err := wasm.Decode(module); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		memory := []byte(".....")
		separableData(module).Fill(memory)
		if string(memory) != test.want {
			t.Errorf("%s: the memory is %q, want %q", name, memory, test.want)
		}
	}
}
