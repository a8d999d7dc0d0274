package pdf

import (
	"testing"
	"unicode/utf8"
)

// FuzzCMap holds that any map splits any string into codes, each with valid text.
func FuzzCMap(f *testing.F) {
	f.Add([]byte(`<00> <80> <8100> <FFFF> endcodespacerange <01> <0041> endbfchar
		<02> <05> <D83DDE00> <06> <07> [<0042> (\000C)] endbfrange <01> 3 endcidchar <8100> <81FF> 9 endcidrange`), []byte("\x01\x03\x07\x81\x05"))
	f.Fuzz(func(t *testing.T, data, shown []byte) {
		m := parseCMap(data)
		for len(shown) > 0 {
			size := m.codeSize(shown)
			if size < 1 || size > len(shown) {
				t.Fatalf("a code of %d bytes in %q", size, shown)
			}
			if text, _ := m.textOf(codeOf(shown[:size])); !utf8.ValidString(text) {
				t.Fatalf("text %q", text)
			}
			shown = shown[size:]
		}
	})
}
