// Package syntax splits PDF into tokens. Objects, page content, character maps
// and the clear part of Type 1 fonts are all written in this one syntax.
package syntax

import (
	"bytes"
	"slices"
	"strings"
)

// Kind says what a [Token] is.
type Kind uint8

// Kinds of token.
const (
	End Kind = iota
	Number
	String
	Name
	// Bracket opens or closes an array or a dictionary.
	Bracket
	// Word is an operator or a keyword.
	Word
)

// Token is one piece of syntax. It holds no pointer, which makes lists of them
// cheap; [Scanner.Text] gives its bytes.
type Token struct {
	Number     float64
	start, end int32
	Kind       Kind
	// escaped says that start and end are in Scanner.decoded.
	escaped bool
}

// Scanner reads tokens. It never fails: what makes no sense is a word.
type Scanner struct {
	Data []byte
	At   int
	// Operands are the tokens before the latest operator. Brackets stay flat.
	Operands []Token
	decoded  []byte
}

// maxOperands is above the longest list of a character map.
const maxOperands = 1 << 18

var (
	spaces     = byteSet("\x00\t\n\f\r ")
	delimiters = byteSet("\x00\t\n\f\r ()<>[]{}/%")
	inLiteral  = byteSet(`()\`)
)

func byteSet(members string) (set [256]bool) {
	for _, b := range []byte(members) {
		set[b] = true
	}
	return set
}

// IsSpace reports whether a byte is white space.
func IsSpace(c byte) bool { return spaces[c] }

// Text returns a token's bytes without escapes. They are good until the next
// call of [Scanner.Operator].
func (s *Scanner) Text(t Token) []byte {
	if t.escaped {
		return s.decoded[t.start:t.end]
	}
	return s.Data[t.start:t.end]
}

// Is reports whether a token is that word or bracket.
func (s *Scanner) Is(t Token, word string) bool {
	return t.Kind >= Bracket && string(s.Text(t)) == word
}

// Operator reads up to the next word and returns it, or nil at the end.
func (s *Scanner) Operator() []byte {
	s.Operands, s.decoded = s.Operands[:0], s.decoded[:0]
	for {
		s.scan(maxOperands)
		last := len(s.Operands) - 1
		t := s.Operands[last]
		s.Operands = s.Operands[:last]
		if t.Kind == End {
			return nil
		}
		if t.Kind != Word { // an operand too many
			continue
		}
		word := s.Data[t.start:t.end]
		if len(word) < 4 || string(word) != "true" && string(word) != "false" && string(word) != "null" {
			return word
		}
	}
}

// Next returns one token.
func (s *Scanner) Next() Token {
	s.Operands = s.Operands[:0]
	s.scan(1)
	return s.Operands[0]
}

// scan adds tokens to the operands, up to the first word or the end, or until
// there are limit of them. Most of a page's bytes pass through this one loop,
// since a call for each token is costly in WebAssembly.
func (s *Scanner) scan(limit int) {
	data, at := s.Data, s.At
	for {
		for at < len(data) && spaces[data[at]] {
			at++
		}
		if at >= len(data) {
			s.Operands, s.At = append(s.Operands, Token{}), len(data)
			return
		}
		kind, start, c := Word, at, data[at]
		number, escaped := 0.0, false
		end := 0
		at++
		switch {
		case c-'0' <= 9 || c == '-' || c == '.' || c == '+':
			scale, step := 1.0, 1.0
			for at = start; at < len(data); at++ {
				if digit := data[at] - '0'; digit <= 9 {
					number, scale = number*10+float64(digit), scale*step
				} else if data[at] == '.' {
					step = 10
				} else if data[at] != '-' && data[at] != '+' {
					break
				}
			}
			if c == '-' {
				scale = -scale
			}
			kind, number, end = Number, number/scale, at
		case c == '(':
			for at < len(data) && !inLiteral[data[at]] {
				at++
			}
			kind, start, end = String, start+1, at
			if at < len(data) && data[at] == ')' {
				at++
				break
			}
			at, start = start, len(s.decoded)
			at = s.literal(at)
			escaped, end = true, len(s.decoded)
		case !delimiters[c] || c == '/':
			for at < len(data) && !delimiters[data[at]] {
				escaped = escaped || c == '/' && data[at] == '#'
				at++
			}
			end = at
			if c == '/' {
				kind, start = Name, start+1
			}
			if escaped {
				start, end = s.name(data[start:end])
			}
		case c == '<' && at < len(data) && data[at] != '<':
			start = len(s.decoded)
			at = s.hexadecimal(at)
			kind, escaped, end = String, true, len(s.decoded)
		case c == '%':
			for at < len(data) && data[at] != '\n' && data[at] != '\r' {
				at++
			}
			continue
		default:
			if (c == '<' || c == '>') && at < len(data) && data[at] == c {
				at++
			}
			kind, end = Bracket, at
		}
		s.Operands = append(s.Operands, Token{})
		t := &s.Operands[len(s.Operands)-1]
		t.Number, t.start, t.end, t.Kind, t.escaped = number, int32(start), int32(end), kind, escaped
		if kind == Word || len(s.Operands) >= limit {
			s.At = at
			return
		}
	}
}

// hexDigits holds one more than each digit's value.
var hexDigits = func() (values [256]byte) {
	for i := range byte(16) {
		values["0123456789abcdef"[i]], values["0123456789ABCDEF"[i]] = i+1, i+1
	}
	return values
}()

func (s *Scanner) name(name []byte) (start, end int) {
	start = len(s.decoded)
	for i := 0; i < len(name); i++ {
		c := name[i]
		if c == '#' && i+2 < len(name) && hexDigits[name[i+1]] > 0 && hexDigits[name[i+2]] > 0 {
			c = (hexDigits[name[i+1]]-1)<<4 | (hexDigits[name[i+2]] - 1)
			i += 2
		}
		s.decoded = append(s.decoded, c)
	}
	return start, len(s.decoded)
}

// hexadecimal and literal decode the string whose content starts at a place,
// and return the place after it.
func (s *Scanner) hexadecimal(at int) int {
	data, decoded, high := s.Data, s.decoded, true
	for ; at < len(data) && data[at] != '>'; at++ {
		digit := hexDigits[data[at]]
		if digit == 0 {
			continue
		}
		if high {
			decoded = append(decoded, (digit-1)<<4)
		} else {
			decoded[len(decoded)-1] |= digit - 1
		}
		high = !high
	}
	s.decoded = decoded
	return min(at+1, len(data))
}

func (s *Scanner) literal(at int) int {
	for depth := 1; at < len(s.Data); {
		c := s.Data[at]
		at++
		switch c {
		case '\\':
			at = s.escape(at)
			continue
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			break
		}
		s.decoded = append(s.decoded, c)
	}
	return at
}

func (s *Scanner) escape(at int) int {
	if at == len(s.Data) {
		return at
	}
	c := s.Data[at]
	at++
	switch {
	case c-'0' < 8:
		c -= '0'
		for end := min(at+2, len(s.Data)); at < end && s.Data[at]-'0' < 8; at++ {
			c = c*8 + s.Data[at] - '0'
		}
	case c == '\r' && at < len(s.Data) && s.Data[at] == '\n':
		return at + 1
	case c == '\r' || c == '\n':
		return at
	default:
		if letter := strings.IndexByte("nrtbf", c); letter >= 0 {
			c = "\n\r\t\b\f"[letter]
		}
	}
	s.decoded = append(s.decoded, c)
	return at
}

// SkipImage passes the bytes of an inline image. Nothing gives their length, so
// they end at the first "EI" that stands alone and is followed by text.
func (s *Scanner) SkipImage() {
	for {
		i := bytes.Index(s.Data[s.At:], []byte("EI"))
		if i < 0 {
			s.At = len(s.Data)
			return
		}
		s.At += i + 2
		after := s.Data[s.At:min(s.At+8, len(s.Data))]
		binary := slices.ContainsFunc(after, func(c byte) bool { return c == 0 || c > '~' || c < ' ' && !spaces[c] })
		if !binary && (len(after) == 0 || spaces[after[0]]) {
			return
		}
	}
}
