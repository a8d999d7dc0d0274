package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxFilled bounds a filled template, which could otherwise double at each step.
const maxFilled = 64 << 20

// Fill replaces the references in the strings of a JSON template. A string
// that is one reference becomes the value itself; in a longer string a
// reference becomes text. Values keep their exact bytes.
func Fill(template string, lookup func(path []string) (value []byte, err error)) ([]byte, error) {
	var filled []byte
	copied := 0
	decoder := jsontext.NewDecoder(strings.NewReader(template))
	for {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
				return append(filled, template[copied:]...), nil
			} else if err != nil {
				return nil, err
			}
			continue
		}
		quoted, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); kind == '{' && length%2 == 1 {
			continue // a member's name
		}
		value, err := fillString(Text(quoted), lookup)
		if err != nil {
			return nil, err
		}
		end := int(decoder.InputOffset())
		filled, copied = append(append(filled, template[copied:end-len(quoted)]...), value...), end
		if len(filled) > maxFilled {
			return nil, errTooLarge
		}
	}
}

var errTooLarge = fmt.Errorf("the input would be over %d bytes", maxFilled)

func fillString(text string, lookup func([]string) ([]byte, error)) ([]byte, error) {
	var filled []byte
	for whole := true; len(filled) <= maxFilled; whole = false {
		before, rest, found := strings.Cut(text, "${")
		filled = append(filled, before...)
		if !found {
			return jsontext.AppendQuote(nil, filled)
		}
		if strings.HasSuffix(before, "$") {
			filled, text = append(filled, '{'), rest
			continue
		}
		reference, after, closed := strings.Cut(rest, "}")
		if !closed {
			return nil, fmt.Errorf("${%.40s lacks its closing brace", rest)
		}
		value, err := lookup(strings.Split(strings.TrimSpace(reference), "."))
		if err != nil || (whole && before == "" && after == "") {
			return value, err
		}
		filled, text = append(filled, Text(value)...), after
	}
	return nil, errTooLarge
}

// Text returns the content of a JSON string, and any other value as it is
// written.
func Text(value []byte) string {
	value = bytes.TrimSpace(value)
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	return string(value)
}

// Walk returns the value at a path of member names and array indexes.
func Walk(value jsontext.Value, path []string) ([]byte, bool) {
	for _, name := range path {
		var members map[string]jsontext.Value
		var items []jsontext.Value
		index, notIndex := strconv.Atoi(name)
		switch {
		case json.Unmarshal(value, &members) == nil && members[name] != nil:
			value = members[name]
		case notIndex == nil && json.Unmarshal(value, &items) == nil && 0 <= index && index < len(items):
			value = items[index]
		default:
			return nil, false
		}
	}
	return value, true
}
