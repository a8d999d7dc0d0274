// Package canonical writes JSON in the one form that is fit to be hashed or
// compared byte for byte: that of RFC 8785, except that integers stay exact at
// any size.
package canonical

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Marshal returns the canonical JSON of a Go value.
func Marshal(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Rewrite(text)
}

// Rewrite returns the canonical form of text, which it overwrites.
func Rewrite(text jsontext.Value) ([]byte, error) {
	if err := text.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
		return nil, err
	}
	return text, nil
}
