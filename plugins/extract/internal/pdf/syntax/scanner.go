package syntax

import (
	"bytes"
	"slices"
	"strings"
)

// Kind is what an operand is.
type Kind int

// The kinds of operand.
const (
	NumberToken Kind = iota
	StringToken
	NameToken
	// BracketToken opens or closes an array or dictionary, which stays flat.
	BracketToken
)

// Token is an operand.
type Token struct {
	Kind   Kind
	Number float64
	// Text is a string's or name's bytes, unescaped, or the bracket.
	Text []byte
}

// Scanner reads the postfix syntax of content streams, character maps and the
// clear part of Type 1 fonts. It never fails: what makes no sense is skipped.
type Scanner struct {
	// Operands are those of the latest operator.
	Operands []Token

	data    []byte
	at      int
	decoded []byte // holds the operands' strings
}

// NewScanner returns a scanner at the start of data.
func NewScanner(data []byte) *Scanner { return &Scanner{data: data} }

// maxOperands is above the longest list of a character map.
const maxOperands = 1 << 18

var spaces, delimiters = byteSet("\x00\t\n\f\r "), byteSet("\x00\t\n\f\r ()<>[]{}/%")

func byteSet(members string) (set [256]bool) {
	for _, b := range []byte(members) {
		set[b] = true
	}
	return set
}

// Next returns the next operator, or nil at the end. Its operands are good
// until the call after.
func (s *Scanner) Next() []byte {
	s.Operands, s.decoded = s.Operands[:0], s.decoded[:0]
	for s.at < len(s.data) {
		start, c := s.at, s.data[s.at]
		s.at++
		var t Token
		switch {
		case spaces[c]:
			continue
		case c == '%':
			s.skipComment()
			continue
		case c == '(':
			t = Token{Kind: StringToken, Text: s.literal()}
		case c == '<' && s.at < len(s.data) && s.data[s.at] != '<':
			t = Token{Kind: StringToken, Text: s.hexadecimal()}
		case c == '/':
			t = Token{Kind: NameToken, Text: unescapeName(s.word(s.at))}
		case delimiters[c]:
			if c == '<' && s.at < len(s.data) {
				s.at++
			}
			t = Token{Kind: BracketToken, Text: s.data[start : start+1]}
		case startsNumber(c):
			t.Number = parseNumber(s.word(start))
		default:
			if word := s.word(start); string(word) != "true" && string(word) != "false" && string(word) != "null" {
				return word
			}
		}
		if len(s.Operands) < maxOperands {
			s.Operands = append(s.Operands, t)
		}
	}
	return nil
}

func (s *Scanner) skipComment() {
	for s.at < len(s.data) && s.data[s.at] != '\n' && s.data[s.at] != '\r' {
		s.at++
	}
}

func (s *Scanner) word(start int) []byte {
	end := s.at
	for end < len(s.data) && !delimiters[s.data[end]] {
		end++
	}
	s.at = end
	return s.data[start:end]
}

func startsNumber(c byte) bool { return c-'0' <= 9 || c == '-' || c == '+' || c == '.' }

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
	var plain []byte
	for i := 0; i < len(name); i++ {
		c := name[i]
		if c == '#' && i+2 < len(name) {
			high, first := hexDigit(name[i+1])
			if low, second := hexDigit(name[i+2]); first && second {
				c, i = high<<4|low, i+2
			}
		}
		plain = append(plain, c)
	}
	return plain
}

func (s *Scanner) hexadecimal() []byte {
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

func (s *Scanner) literal() []byte {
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

func (s *Scanner) escape() {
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

// SkipImage passes the bytes of an inline image. Nothing gives their length, so
// they end at the first "EI" that stands alone and is followed by text.
func (s *Scanner) SkipImage() {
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
