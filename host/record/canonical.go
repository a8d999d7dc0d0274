package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spanseal/spanseal/host/internal/canonical"
)

// maxNesting bounds how deep canonical JSON may nest.
const maxNesting = 1000

// Canonicalize returns the RFC 8785 form of a JSON text, except that integer
// literals stay exact at any size. It refuses duplicate keys, invalid UTF-8,
// and numbers that the canonical form would change.
func Canonicalize(text []byte) ([]byte, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return canonical.Rewrite(bytes.Clone(text))
		}
		if err != nil {
			return nil, err
		}
		if decoder.StackDepth() > maxNesting {
			return nil, fmt.Errorf("nested more than %d deep", maxNesting)
		}
		if token.Kind() != '0' {
			continue
		}
		if err := checkNumber(token.String()); err != nil {
			return nil, fmt.Errorf("at %q: %w", decoder.StackPointer(), err)
		}
	}
}

// Marshal returns the canonical JSON of a Go value. Any encoded JSON inside
// it must have passed [Canonicalize] already.
func Marshal(value any) ([]byte, error) { return canonical.Marshal(value) }

// fullPrecision is how many digits programs print to name one double. Such a
// literal means that double, and RFC 8785's own examples rely on it.
const fullPrecision = 17

// checkNumber refuses a decimal that a double cannot carry.
func checkNumber(literal string) error {
	if !strings.ContainsAny(literal, ".eE") {
		return nil
	}
	value, err := strconv.ParseFloat(literal, 64)
	digits := significantDigits(literal)
	if err != nil || (value == 0 && digits != "") {
		return fmt.Errorf("the number %.40s is out of range", literal)
	}
	shortest := strconv.FormatFloat(value, 'g', -1, 64)
	const smallestNormal = 0x1p-1022
	if digits == significantDigits(shortest) || (len(digits) == fullPrecision && math.Abs(value) >= smallestNormal) {
		return nil
	}
	return fmt.Errorf("the number %.40s would change to %s; write it as a string", literal, shortest)
}

func significantDigits(literal string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(literal), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}
