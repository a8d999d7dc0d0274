package memory

import (
	"bytes"
	"testing"

	"github.com/tetratelabs/wazero/api"
)

// engine grows a memory as wazero does, and allows any size.
type engine struct {
	api.Memory
	linear *Linear
}

func (e *engine) Grow(pages uint32) (uint32, bool) {
	return 0, e.linear.Reallocate(uint64(e.linear.size+int(pages)*PageSize)) != nil
}
func (e *engine) Size() uint32    { return uint32(e.linear.size) }
func (*engine) Admit(uint64) bool { return true }
func (*engine) Abort(err error)   { panic(err) }

// Writes to every other page are more ranges than one scan returns, and the
// rounds go past the point at which private pages are given back.
func TestRestoreFindsScatteredWrites(t *testing.T) {
	const size, step = 16 * PageSize, 8 << 10
	want := append(bytes.Repeat([]byte("image"), size/10), make([]byte, size-size/10*5)...)
	for _, track := range []bool{true, false} {
		image, e := Capture(want, track), &engine{}
		defer image.Close()
		var err error
		if e.linear, err = New(PageSize, 4*size, 2*PageSize, e); err != nil {
			t.Fatal(err)
		}
		defer e.linear.Free()
		if err := e.linear.Adopt(image, e); err != nil {
			t.Fatal(err)
		}
		for round := range 600 {
			if !bytes.Equal(e.linear.Bytes(), want) {
				t.Fatalf("tracked %v: round %d did not start from the image", image.Tracked(), round)
			}
			e.Grow(uint32(round % 5))
			contents := e.linear.Bytes()
			if grown := contents[size:]; bytes.Count(grown, []byte{0}) != len(grown) {
				t.Fatalf("tracked %v: round %d grew into used pages", image.Tracked(), round)
			}
			for at := round * 1021 % step; at < len(contents); at += step {
				contents[at] = 0xff
			}
			if err := e.linear.Restore(image, uint64(len(contents)), e); err != nil {
				t.Fatal(err)
			}
		}
	}
}
