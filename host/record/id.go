// Package record holds the models of a run, their canonical JSON and their
// content ids. Models are values: nothing changes one after it has an id.
package record

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/go-json-experiment/json"
)

// Format is the version of the run format.
const Format = 1

// Digest is a SHA-256 in lower-case hex.
type Digest string

// Sum returns the digest of data.
func Sum(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest(hex.EncodeToString(sum[:]))
}

// Valid reports whether d is well formed, and so safe as a file name.
func (d Digest) Valid() bool {
	return len(d) == 2*sha256.Size && strings.Trim(string(d), "0123456789abcdef") == ""
}

// contentID returns "<kind>_v1_" and the digest of a model's canonical JSON.
func contentID(kind string, model any) string {
	return kind + "_v1_" + string(Sum(mustMarshal(model)))
}

// mustMarshal encodes a model. Text enters models only as valid UTF-8 and
// JSON only canonicalised, so a failure is a fault in the caller.
func mustMarshal(model any) []byte {
	text, err := Marshal(model)
	if err != nil {
		panic("record: model cannot be encoded: " + err.Error())
	}
	return text
}

// sortedContentID is contentID for a model whose plain encoding is canonical.
func sortedContentID(kind string, model any) string {
	text, err := json.Marshal(model)
	if err != nil {
		panic("record: model cannot be encoded: " + err.Error())
	}
	sum := sha256.Sum256(text)
	return kind + "_v1_" + string(hex.AppendEncode(make([]byte, 0, 2*sha256.Size), sum[:])) // one allocation
}

// RunIDPrefix starts every run's id.
const RunIDPrefix = "run_v1_"
