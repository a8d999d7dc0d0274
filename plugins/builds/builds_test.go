package builds

import (
	"bytes"
	"crypto/sha256"
	"fmt"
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
	for _, name := range []string{"", "missing", "../builds/calc", "calc.interface"} {
		if _, ok := Module(name); ok {
			t.Errorf("there is a module named %q", name)
		}
	}
}

// A host takes the digest on trust, and pins and caches by it.
func TestDigestsAreThoseOfTheModules(t *testing.T) {
	for _, name := range Names() {
		if build := Named(name); WithDigest(fmt.Sprintf("%x", sha256.Sum256(build.Module()))) != build {
			t.Errorf("%s.interface is not that of its module; run make plugins ONLY=%[1]s and commit both files", name)
		}
	}
}
