package syntax

import (
	"bytes"
	"compress/lzw"
	"compress/zlib"
	"encoding/ascii85"
	"encoding/hex"
	"fmt"
	"image"
	"image/png"
	"io"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
)

func decoded(dict, raw string) (string, bool) {
	w := newWriter()
	w.add(2, streamOf(dict, raw))
	f, _ := Open(w.close(""))
	content, whole := f.Stream(Ref(2))
	return string(content), whole
}

func through[W io.WriteCloser](encoder func(io.Writer) W, text string) string {
	var out strings.Builder
	w := encoder(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

// earlyLZW writes each byte as a code of its own, and widens codes a step early.
func earlyLZW(text string) string {
	bits, width := "100000000", 9
	for i, b := range []byte(text) {
		if bits += fmt.Sprintf("%0*b", width, b); 259+i == 1<<width {
			width++
		}
	}
	var out []byte
	for bits += fmt.Sprintf("%0*b0000000", width, 257); len(bits) >= 8; bits = bits[8:] {
		b, _ := strconv.ParseUint(bits[:8], 2, 8)
		out = append(out, byte(b))
	}
	return string(out)
}

func TestFiltersUndoTheirEncoders(t *testing.T) {
	lateLZW := func(w io.Writer) io.WriteCloser { return lzw.NewWriter(w, lzw.MSB, 8) }
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(string(rapid.SliceOfN(rapid.Byte(), 1, 40).Draw(t, "bytes"))+"endstream", rapid.IntRange(1, 30).Draw(t, "times"))
		for dict, raw := range map[string]string{
			"":                                    text,
			"/Filter/ASCIIHexDecode":              hex.EncodeToString([]byte(text)) + ">",
			"/Filter[/ASCII85Decode/FlateDecode]": through(ascii85.NewEncoder, through(zlib.NewWriter, text)) + "~>",
			"/Filter/LZWDecode":                   earlyLZW(text),
			"/Filter[/LZWDecode]/DecodeParms[<</EarlyChange 0>>]": through(lateLZW, text),
		} {
			if got, whole := decoded(dict, raw); got != text || !whole {
				t.Fatalf("%s gives %q, %v", dict, got, whole)
			}
		}
	})
}

func TestPredictorsAgreeWithPNG(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		picture := image.NewNRGBA(image.Rect(0, 0, 3, 20))
		picture.Pix = rapid.SliceOfN(rapid.ByteMax(254), 240, 240).Draw(t, "pixels")
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			t.Fatal(err)
		}
		_, rows, _ := strings.Cut(file.String(), "IDAT")
		if got, _ := decoded("/Filter/FlateDecode/DecodeParms<</Predictor 15/Colors 4/Columns 3>>", rows); got != string(picture.Pix) {
			t.Fatalf("got %x", got)
		}
	})
}

func TestOddStreams(t *testing.T) {
	const flate = "/Filter/FlateDecode"
	packed := through(zlib.NewWriter, "text")
	var flushed strings.Builder
	w := zlib.NewWriter(&flushed)
	_, _ = io.WriteString(w, "text")
	w.Flush()
	for name, c := range map[string]struct {
		dict, raw, want string
		whole           bool
	}{
		"runs":             {"/Filter/RunLengthDecode", "\x01ab\xFEc\x80junk", "abccc", true},
		"TIFF's predictor": {flate + "/DecodeParms<</Predictor 2/Columns 2>>", through(zlib.NewWriter, "a\x01x\x02"), "abxz", true},
		"empty":            {flate, "", "", true},
		"never closed":     {flate, flushed.String(), "text", true},
		"no checksum":      {flate, packed[:len(packed)-4], "text", true},
		"cut short":        {flate, flushed.String()[:flushed.Len()-2], "text", false},
		"a wrong checksum": {flate, packed[:len(packed)-1] + "?", "", false},
		"too long":         {flate, through(zlib.NewWriter, strings.Repeat(" ", MaxStream+1)), "", false},
		"a picture":        {"/Filter/DCTDecode", "text", "", false},
	} {
		if got, whole := decoded(c.dict, c.raw); got != c.want || whole != c.whole {
			t.Errorf("%s: got %.20q, %v", name, got, whole)
		}
	}
}
