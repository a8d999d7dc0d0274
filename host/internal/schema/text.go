package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxDepth is how deeply arrays and objects may nest.
	MaxDepth = 128
	// maxDigits bounds a number's literal and its exponent, since exact
	// arithmetic costs by both.
	maxDigits = 4096
)

// checkText applies the rules that hold under every schema.
func checkText(text []byte) *Violation {
	if !jsontext.Value(text).IsValid() {
		return syntaxViolation(text)
	}
	depth := 0
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c == '"':
			i = stringEnd(text, i)
		case c == '-' || '0' <= c && c <= '9':
			end := scalarEnd(text, i)
			if !inRange(text[i:end]) {
				return &Violation{
					Pointer: pointerAt(text, i), Keyword: keywordRange,
					Message: fmt.Sprintf("the number %.40s is out of range", text[i:end]), Fix: "write it as a string",
				}
			}
			i = end
		case c == '[' || c == '{':
			depth++
			if depth > MaxDepth {
				return &Violation{Keyword: keywordDepth, Message: fmt.Sprintf("nested more than %d levels deep", MaxDepth)}
			}
			i++
		case c == ']' || c == '}':
			depth--
			i++
		default:
			i++
		}
	}
	return nil
}

// syntaxViolation has no pointer, which would be the JSON library's choice.
func syntaxViolation(text []byte) *Violation {
	violation := &Violation{Keyword: keywordSyntax, Message: "not JSON: more follows the first value"}
	_, err := jsontext.NewDecoder(bytes.NewBuffer(text)).ReadValue()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		violation.Message = fmt.Sprintf("not JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
		if errors.Is(err, jsontext.ErrDuplicateName) {
			violation.Message = "the key " + quote(syntax.JSONPointer.LastToken()) + " appears twice"
		}
	} else if errors.Is(err, io.EOF) {
		violation.Message = "not JSON: it is empty"
	}
	return violation
}

// inRange reports whether a number is written out in full, or else is within
// the range of a double.
func inRange(literal []byte) bool {
	if len(literal) > maxDigits {
		return false
	}
	for i, c := range literal {
		if c != 'e' && c != 'E' {
			continue
		}
		exponent, err := strconv.Atoi(string(literal[i+1:]))
		if err != nil || exponent < -maxDigits || exponent > maxDigits {
			return false
		}
		double, err := strconv.ParseFloat(string(literal), 64)
		return err == nil && (double != 0 || !bytes.ContainsAny(literal[:i], "123456789"))
	}
	return true
}

// pointerAt returns the pointer of the scalar that starts at offset.
func pointerAt(text []byte, offset int) string {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for decoder.InputOffset() <= int64(offset) {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
	}
	return string(decoder.StackPointer())
}

func quote(text string) string { return strconv.Quote(clip(text)) }
