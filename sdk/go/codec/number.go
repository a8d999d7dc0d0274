package codec

import (
	"math"
	"strconv"
)

func isDigit(c byte) bool { return c-'0' < 10 }

func skipDigits(s string, at int) int {
	for at < len(s) && isDigit(s[at]) {
		at++
	}
	return at
}

// numberEnd returns where the JSON number at start ends, or start if there is none.
func numberEnd(s string, start int) int {
	at := start
	if at < len(s) && s[at] == '-' {
		at++
	}
	end := skipDigits(s, at)
	if end == at || s[at] == '0' && end > at+1 {
		return start
	}
	if end < len(s) && s[end] == '.' {
		at = end + 1
		end = skipDigits(s, at)
		if end == at {
			return start
		}
	}
	if end < len(s) && s[end]|0x20 == 'e' {
		at = end + 1
		if at < len(s) && (s[at] == '+' || s[at] == '-') {
			at++
		}
		end = skipDigits(s, at)
		if end == at {
			return start
		}
	}
	return end
}

// Number reads a number as it was written.
func (r *Reader) Number() Number {
	r.next()
	start := r.at
	r.at = numberEnd(r.text, start)
	if r.at == start {
		r.nullOr("a number")
		return ""
	}
	return Number(r.text[start:r.at])
}

// shortDecimal reads, in one pass, the commonest kind of number: digits that a
// float holds exactly, with no sign or exponent. Its value is digits / scale.
// For anything else the size is zero.
func shortDecimal(s string) (digits, scale int64, size int) {
	const longest = 15
	for ; size < len(s) && size <= longest; size++ {
		if c := s[size]; isDigit(c) {
			digits, scale = digits*10+int64(c-'0'), scale*10
		} else if c == '.' && scale == 0 && size > 0 {
			scale = 1
		} else {
			break
		}
	}
	if size > longest || scale == 1 || size < len(s) && s[size]|0x20 == 'e' || size > 1 && s[0] == '0' && s[1] != '.' {
		return 0, 0, 0
	}
	return digits, max(scale, 1), size
}

// Int reads an integer that fits so many bits.
func (r *Reader) Int(bits int) int64 {
	if digits, scale, size := shortDecimal(r.text[r.at:]); size > 0 && scale == 1 && bits == 64 {
		r.at += size
		return digits
	}
	text := r.Number()
	if text == "" {
		return 0
	}
	n, err := strconv.ParseInt(string(text), 10, bits)
	if err != nil {
		r.misfit(text, "an integer", bits)
	}
	return n
}

// Uint reads an integer without a sign that fits so many bits.
func (r *Reader) Uint(bits int) uint64 {
	text := r.Number()
	if text == "" {
		return 0
	}
	n, err := strconv.ParseUint(string(text), 10, bits)
	if err != nil {
		r.misfit(text, "an unsigned integer", bits)
	}
	return n
}

// Float reads a number as the nearest float of 32 or 64 bits.
func (r *Reader) Float(bits int) float64 {
	if digits, scale, size := shortDecimal(r.text[r.at:]); size > 0 && bits == 64 {
		r.at += size
		return float64(digits) / float64(scale) // both are exact, so this rounds once
	}
	text := r.Number()
	if text == "" {
		return 0
	}
	f, err := strconv.ParseFloat(string(text), bits)
	if err != nil {
		r.misfit(text, "a float", bits)
	}
	return f
}

func (r *Reader) misfit(text Number, expected string, bits int) {
	r.at -= len(text)
	r.Fail("expected " + expected + " of " + strconv.Itoa(bits) + " bits")
}

// Number writes a number as it stands; the empty one is 0.
func (w *Writer) Number(n Number) {
	if n == "" {
		n = "0"
	}
	if numberEnd(string(n), 0) != len(n) {
		w.fail(string(n) + " is not a number")
	}
	w.buf = append(append(w.buf, n...), ',')
}

// Int writes an integer.
func (w *Writer) Int(n int64) { w.buf = append(strconv.AppendInt(w.buf, n, 10), ',') }

// Uint writes an integer without a sign.
func (w *Writer) Uint(n uint64) { w.buf = append(strconv.AppendUint(w.buf, n, 10), ',') }

// Float writes the shortest number that reads back as f, a float of 32 or 64 bits.
func (w *Writer) Float(f float64, bits int) {
	format := byte('f')
	switch size := math.Abs(f); {
	case math.IsNaN(f) || size > math.MaxFloat64:
		w.fail("NaN and infinity cannot be written")
	case size >= 1e21 || size != 0 && size < 1e-6:
		format = 'e'
	}
	w.buf = append(strconv.AppendFloat(w.buf, f, format, -1, bits), ',')
}
