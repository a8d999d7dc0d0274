package font

import (
	"bytes"
	"os"
	"testing"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
)

// FuzzProgram holds that no font program makes its readers panic.
func FuzzProgram(f *testing.F) {
	data, err := os.ReadFile("../../testdata/cases/pdf-cff-encoding.pdf")
	if err != nil {
		f.Fatal(err)
	}
	file, err := object.Open(bytes.NewReader(data), len(data))
	if err != nil {
		f.Fatal(err)
	}
	compact, err := file.Page(1).Get("Resources").Get("Font").Get("M").Get("FontDescriptor").Get("FontFile3").Bytes()
	if err != nil || compactNames(compact)['='] != "slash" {
		f.Fatalf("the sample has the names %v, %v", compactNames(compact), err)
	}
	f.Add(compact)
	f.Add([]byte("dup 65 /f_i.alt put dup 66 /uni0041 put eexec"))
	f.Fuzz(func(t *testing.T, program []byte) {
		for _, names := range []map[byte]string{compactNames(program), type1Names(program)} {
			for _, name := range names {
				if text := glyphText(name); !utf8.ValidString(text) {
					t.Fatalf("%q is %q", name, text)
				}
			}
		}
	})
}
