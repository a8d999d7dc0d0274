package rewrite_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// floatProgram applies a binary instruction on f64 or v128 to two parameters.
func floatProgram(op wasm.Opcode) []byte {
	t := wasm.F64
	if op > 0xff {
		t = wasm.V128
	}
	return withSignature(t, t, "\x20\x00\x20\x01"+string(op.Append(nil)))
}

func withSignature(param, result wasm.ValueType, code string) []byte {
	signature := wasm.Signature{Params: []wasm.ValueType{param, param}, Results: []wasm.ValueType{result}}
	return build(sections{wasm.SectionType: string(signature.Append([]byte{1}))}, "\x00"+code)
}

// The specification's tests cover each instruction alone. These are results that
// pass through other instructions, where the rewriter leaves some tests out.
func TestNaNsInExpressions(t *testing.T) {
	const (
		odd, canonical   = 0xfff8_0000_0000_1234, 0x7ff8_0000_0000_0000
		a, b, add, mul   = "\x20\x00", "\x20\x01", "\xa0", "\xa2"
		one, add4, add2  = "\x44\x00\x00\x00\x00\x00\x00\xf0\x3f", "\xfd\xe4\x01", "\xfd\xf0\x01"
		sum              = a + b + add
		store, loadAgain = "\x39\x00\x00", "\x41\x00\x2b\x00\x00"
	)
	for _, m := range bothEngines(t) {
		for name, c := range map[string]struct {
			code string
			want uint64
		}{
			"untouched":        {a, odd},
			"chain":            {sum + a + mul, canonical},
			"negated":          {sum + "\x9a", canonical | 1<<63},
			"sign copied":      {one + sum + "\xa6", 0x3ff0 << 48},
			"reinterpreted":    {sum + "\xbd\xbf", canonical},
			"stored":           {"\x41\x00" + sum + store + loadAgain, canonical},
			"kept by a tee":    {sum + "\x22\x00" + b + mul + "\x1a" + a, canonical},
			"under a product":  {sum + a + b + mul + "\x1a", canonical},
			"under a compare":  {sum + a + b + "\x61\x1a", canonical},
			"under a set":      {sum + a + "\x21\x01" + a + b + mul + "\x21\x01", canonical},
			"carried by br_if": {sum + "\x41\x01\x0d\x00" + a + mul, canonical},
			"selected":         {sum + b + "\x41\x01\x1b", canonical},
			"first of many":    {sum + strings.Repeat(sum+"\x1a", 600), canonical},
			"a number of many": {one + one + add + strings.Repeat(sum+"\x1a", 600), 0x4000 << 48},
			"demoted and back": {a + "\xb6\xbb", canonical},
		} {
			if got, _ := m.call(withSignature(wasm.F64, wasm.F64, c.code), 10_000, odd, odd); got[0] != c.want {
				t.Errorf("%s: got %x, want %x", name, got[0], c.want)
			}
		}
		// As an f64, two canonical f32 NaNs are a number, which the next sum shows.
		zero := "\xfd\x0c" + string(make([]byte, 16))
		const odd32, canonical32 = 0xffc0_1234_ffc0_1234, 0x7fc0_0000_7fc0_0000
		got, _ := m.call(withSignature(wasm.V128, wasm.V128, a+b+add4+zero+add2), 100, odd32, odd32, 0, 0)
		if !slices.Equal(got, []uint64{canonical32, canonical32}) {
			t.Errorf("lanes read in another shape: got %x", got)
		}
	}
}
