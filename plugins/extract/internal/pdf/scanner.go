package pdf

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

type tokenKind int

const (
	numberToken tokenKind = iota
	stringToken
	nameToken
	// bracketToken opens or closes an array or dictionary, which stays flat.
	bracketToken
)

type token struct {
	kind   tokenKind
	number float64
	// text is a string's or name's bytes, unescaped, or the bracket.
	text []byte
}

// scanner reads the postfix syntax of content streams, character maps and the
// clear part of Type 1 fonts. It never fails: what makes no sense is skipped.
type scanner struct {
	data     []byte
	at       int
	operands []token
	decoded  []byte // holds the operands' strings
}

// maxOperands is above the longest list of a character map.
const maxOperands = 1 << 18

var spaces, delimiters = byteSet("\x00\t\n\f\r "), byteSet("\x00\t\n\f\r ()<>[]{}/%")

func byteSet(members string) (set [256]bool) {
	for _, b := range []byte(members) {
		set[b] = true
	}
	return set
}

// next returns the next operator, or nil at the end. Its operands are good
// until the call after.
func (s *scanner) next() []byte {
	s.operands, s.decoded = s.operands[:0], s.decoded[:0]
	for s.at < len(s.data) {
		start, c := s.at, s.data[s.at]
		s.at++
		var t token
		switch {
		case spaces[c]:
			continue
		case c == '%':
			for s.at < len(s.data) && s.data[s.at] != '\n' && s.data[s.at] != '\r' {
				s.at++
			}
			continue
		case c == '(':
			t = token{kind: stringToken, text: s.literal()}
		case c == '<' && s.at < len(s.data) && s.data[s.at] != '<':
			t = token{kind: stringToken, text: s.hexadecimal()}
		case c == '/':
			t = token{kind: nameToken, text: unescapeName(s.word(s.at))}
		case delimiters[c]:
			if c == '<' && s.at < len(s.data) {
				s.at++
			}
			t = token{kind: bracketToken, text: s.data[start : start+1]}
		case c-'0' <= 9 || c == '-' || c == '+' || c == '.':
			t.number = parseNumber(s.word(start))
		default:
			if word := s.word(start); string(word) != "true" && string(word) != "false" && string(word) != "null" {
				return word
			}
		}
		if len(s.operands) < maxOperands {
			s.operands = append(s.operands, t)
		}
	}
	return nil
}

func (s *scanner) word(start int) []byte {
	end := s.at
	for end < len(s.data) && !delimiters[s.data[end]] {
		end++
	}
	s.at = end
	return s.data[start:end]
}

func parseNumber(word []byte) float64 {
	value, scale, fraction := 0.0, 1.0, false
	for _, c := range word {
		if c-'0' <= 9 {
			value = value*10 + float64(c-'0')
			if fraction {
				scale *= 10
			}
		}
		fraction = fraction || c == '.'
	}
	if word[0] == '-' {
		return -value / scale
	}
	return value / scale
}

func hexDigit(c byte) (value byte, ok bool) {
	if c-'0' <= 9 {
		return c - '0', true
	}
	return c | 0x20 - 'a' + 10, c|0x20-'a' < 6
}

func unescapeName(name []byte) []byte {
	if bytes.IndexByte(name, '#') < 0 {
		return name
	}
	plain, _ := types.DecodeName(string(name)) // a malformed name finds nothing
	return []byte(plain)
}

func (s *scanner) hexadecimal() []byte {
	start, high := len(s.decoded), true
	for ; s.at < len(s.data) && s.data[s.at] != '>'; s.at++ {
		if digit, ok := hexDigit(s.data[s.at]); ok {
			if high {
				s.decoded = append(s.decoded, digit<<4)
			} else {
				s.decoded[len(s.decoded)-1] |= digit
			}
			high = !high
		}
	}
	s.at = min(s.at+1, len(s.data))
	return s.decoded[start:]
}

func (s *scanner) literal() []byte {
	start := len(s.decoded)
	for depth := 1; s.at < len(s.data); {
		c := s.data[s.at]
		s.at++
		switch c {
		case '\\':
			s.escape()
			continue
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return s.decoded[start:]
			}
		}
		s.decoded = append(s.decoded, c)
	}
	return s.decoded[start:]
}

func (s *scanner) escape() {
	if s.at == len(s.data) {
		return
	}
	c := s.data[s.at]
	s.at++
	switch letter := strings.IndexByte("nrtbf", c); {
	case letter >= 0:
		c = "\n\r\t\b\f"[letter]
	case c-'0' < 8:
		c -= '0'
		for end := min(s.at+2, len(s.data)); s.at < end && s.data[s.at]-'0' < 8; s.at++ {
			c = c*8 + s.data[s.at] - '0'
		}
	case c == '\r' || c == '\n':
		if c == '\r' && s.at < len(s.data) && s.data[s.at] == '\n' {
			s.at++
		}
		return
	}
	s.decoded = append(s.decoded, c)
}

// skipImage passes the bytes of an inline image. Nothing gives their length, so
// they end at the first "EI" that stands alone and is followed by text.
func (s *scanner) skipImage() {
	for {
		i := bytes.Index(s.data[s.at:], []byte("EI"))
		if i < 0 {
			s.at = len(s.data)
			return
		}
		s.at += i + 2
		after := s.data[s.at:min(s.at+8, len(s.data))]
		binary := slices.ContainsFunc(after, func(c byte) bool { return c == 0 || c > '~' || c < ' ' && !spaces[c] })
		if !binary && (len(after) == 0 || spaces[after[0]]) {
			return
		}
	}
}
