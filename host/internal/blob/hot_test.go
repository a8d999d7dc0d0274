//go:build unix

package blob

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestAMuchReadFileReadsAsBeforeEvenWhenCutShort(t *testing.T) {
	s, data := open(t, t.TempDir()), bytes.Repeat([]byte("0123456789a"), 20_000)
	digest := must.Get(s.Put(data))
	f, piece := must.Get(s.Open(digest)).(*file), make([]byte, 100)
	for at := range 2 * hotReads {
		if must.Get(f.ReadAt(piece, int64(at*7))); !bytes.Equal(piece, data[at*7:][:100]) {
			t.Fatalf("at %d it has %q", at*7, piece)
		}
	}
	if n, err := f.ReadAt(piece, f.Size()-10); f.hot == nil || n != 10 || !errors.Is(err, io.EOF) {
		t.Errorf("mapped: %t; at the end it reads %d bytes: %v", f.hot != nil, n, err)
	}
	must.Do(os.Chmod(s.path(digest), 0o600))
	must.Do(os.Truncate(s.path(digest), 0))
	if n, err := f.ReadAt(piece, 100_000); n != 0 || !errors.Is(err, io.EOF) {
		t.Errorf("cut short, it reads %d bytes: %v", n, err)
	}
	if f.release(); f.hot != nil {
		t.Error("it stays mapped")
	}
}
