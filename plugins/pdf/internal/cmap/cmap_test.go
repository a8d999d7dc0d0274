package cmap

import (
	"testing"
	"unicode/utf8"
)

const sample = `/Base usecmap 2 begincodespacerange <00> <7F> <8000> <FFFF> endcodespacerange
	2 beginbfrange <8000> <80FF> <0410> <01> <02> [<00660069> <D83DDE00>] endbfrange
	1 beginbfchar <8005> <0401> endbfchar 1 begincidrange <9000> <90FF> 7 endcidrange`

func TestAMapGivesSizesTextsAndIDs(t *testing.T) {
	m := Parse([]byte(sample))
	for code, want := range map[uint32]string{1: "fi", 2: "😀", 3: "", 0x8001: "Б", 0x8005: "Ё", 0x8006: "Ж"} {
		if got, _ := m.Text(code); got != want {
			t.Errorf("%X is %q, want %q", code, got, want)
		}
	}
	if m.CodeSize([]byte("ab")) != 1 || m.CodeSize([]byte("\x80b")) != 2 || m.ID(0x9002) != 9 || m.ID(0xA000) != 0xA000 || m.Uses != "Base" {
		t.Errorf("%+v", m)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample), []byte("\x80\x01"))
	f.Fuzz(func(t *testing.T, data, shown []byte) {
		m := Parse(data)
		size := m.CodeSize(shown)
		if text, _ := m.Text(Code(shown[:size])); !utf8.ValidString(text) || size == 0 && len(shown) > 0 {
			t.Fatalf("a code of %d bytes gives %q", size, text)
		}
	})
}
