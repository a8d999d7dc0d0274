package codec

import (
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// plainEnd returns where the run of bytes from at ends that stand for
// themselves in a JSON string, and whether the run is valid UTF-8. It tests
// eight bytes at a time, because a loop's own cost is high in WebAssembly.
func plainEnd(s string, at int) (end int, valid bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	for end = at; end+8 <= len(s); end += 8 {
		b := s[end : end+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// The lowest high bit marks the first control, quote or backslash.
		if stops := ((word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) &^ word & highs; stops != 0 {
			end += bits.TrailingZeros64(stops) >> 3
			return end, (seen|word&(stops^(stops-1)))&highs == 0 || utf8.ValidString(s[at:end])
		}
		seen |= word
	}
	for ; end < len(s) && s[end] >= ' ' && s[end] != '"' && s[end] != '\\'; end++ {
		seen |= uint64(s[end])
	}
	return end, seen&highs == 0 || utf8.ValidString(s[at:end])
}

// Text reads a string.
func (r *Reader) Text() string {
	if r.next() != '"' {
		r.nullOr("a string")
		return ""
	}
	start := r.at + 1
	end, valid := plainEnd(r.text, start)
	if valid && end < len(r.text) && r.text[end] == '"' {
		r.at = end + 1
		return r.text[start:end]
	}
	return r.escapedText(start, end, valid)
}

// escapedText reads the rest of a string whose first plain run is known.
func (r *Reader) escapedText(start, end int, valid bool) string {
	text := make([]byte, 0, end-start+32)
	for {
		text = append(text, r.text[start:end]...)
		r.at = end
		switch {
		case !valid:
			r.Fail("invalid UTF-8 in the string that ends")
			return ""
		case end == len(r.text) || r.text[end] < ' ':
			r.Fail("expected the string's closing quote")
			return ""
		case r.text[end] == '"':
			r.at++
			return unsafe.String(unsafe.SliceData(text), len(text))
		}
		c, size := unescape(r.text[end:])
		if size == 0 {
			r.Fail("invalid escape")
			return ""
		}
		text = utf8.AppendRune(text, c)
		start = end + size
		end, valid = plainEnd(r.text, start)
	}
}

// The characters that have a short escape, and the letter of each.
const (
	escaped       = "\"\\\n\t\r\b\f/"
	escapeLetters = `"\ntrbf/`
)

// unescape returns the character of the escape that starts s, and the
// escape's size, which is zero if it is invalid.
func unescape(s string) (c rune, size int) {
	for i := 0; i < len(escapeLetters) && len(s) > 1; i++ {
		if s[1] == escapeLetters[i] {
			return rune(escaped[i]), 2
		}
	}
	c = codeUnit(s)
	if c < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(c) {
		return c, 6
	}
	c = utf16.DecodeRune(c, codeUnit(s[6:]))
	if c == utf8.RuneError {
		return 0, 0
	}
	return c, 12
}

// codeUnit returns the value of the \uXXXX that starts s, or -1.
func codeUnit(s string) (unit rune) {
	if len(s) < 6 || s[:2] != `\u` {
		return -1
	}
	for _, c := range []byte(s[2:6]) {
		switch {
		case isDigit(c):
			unit = unit<<4 | rune(c-'0')
		case c|0x20-'a' < 6:
			unit = unit<<4 | rune(c|0x20-'a'+10)
		default:
			return -1
		}
	}
	return unit
}

// Text writes a string.
func (w *Writer) Text(s string) {
	buf := append(w.buf, '"')
	for at := 0; ; {
		end, valid := plainEnd(s, at)
		if !valid {
			w.fail("a string is not valid UTF-8")
		}
		buf = append(buf, s[at:end]...)
		if end == len(s) {
			break
		}
		buf, at = appendEscape(buf, s[end]), end+1
	}
	w.buf = append(buf, '"', ',')
}

func appendEscape(buf []byte, c byte) []byte {
	for i := range len(escaped) {
		if c == escaped[i] {
			return append(buf, '\\', escapeLetters[i])
		}
	}
	const hex = "0123456789abcdef"
	return append(buf, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
}
