package builds

import (
	"bytes"
	"testing"

	"github.com/spanseal/spanseal/abi"
)

func TestEveryNameHasADescribedModule(t *testing.T) {
	for _, name := range Names() {
		module, ok := Module(name)
		_, description, _ := bytes.Cut(module, []byte(abi.DescriptionSection+"{"))
		if !ok || !bytes.HasPrefix(module, []byte("\x00asm")) || !bytes.Contains(description, []byte(`"name":"`+name+`"`)) {
			t.Fatalf("%s is not a module that describes itself by that name", name)
		}
		if again, _ := Module(name); &again[0] != &module[0] {
			t.Errorf("%s was decompressed twice", name)
		}
	}
}

func TestUnknownNames(t *testing.T) {
	for _, name := range []string{"", "missing", "../builds/calc", "calc" + extension} {
		if _, ok := Module(name); ok {
			t.Errorf("there is a module named %q", name)
		}
	}
}

func BenchmarkDecompress(b *testing.B) {
	for _, name := range Names() {
		compressed, err := files.ReadFile(name + extension)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.SetBytes(int64(len(decompress(compressed))))
			}
		})
	}
}
