package record

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Format is the version of the run format in which new runs are sealed.
const Format = 2

// Digest is a SHA-256 in lower-case hex.
type Digest string

// Sum returns the digest of data.
func Sum(data []byte) Digest {
	sum := sha256.Sum256(data)
	return inHex(sum[:])
}

func inHex(sum []byte) Digest { return Digest(hex.AppendEncode(make([]byte, 0, 2*sha256.Size), sum)) } // one allocation

// Valid reports whether d is well formed, and so safe as a file name.
func (d Digest) Valid() bool {
	return len(d) == 2*sha256.Size && strings.Trim(string(d), "0123456789abcdef") == ""
}

// contentID returns "<kind>_v1_" and the digest of a model's canonical JSON.
func contentID(kind string, model any) string { return kind + "_v1_" + string(digestOf(model)) }

// digestOf returns the digest of a model's canonical JSON.
func digestOf(model any) Digest {
	sum := sha256.New()
	mustEncode(sum, model)
	return inHex(sum.Sum(nil))
}

// RunIDPrefix starts every run's id.
const RunIDPrefix = "run_v1_"
