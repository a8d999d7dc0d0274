package contract

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/spanseal/spanseal/host/internal/memo"
)

// parsed holds contracts by the digests of their descriptions, since compiling
// schemas is slow.
var parsed = memo.New[string, *Contract](256)

// For is [Parse] for a description that this process may have met before. A nil
// description gives [Undescribed].
func For(description []byte) (*Contract, error) {
	if description == nil {
		return Undescribed(), nil
	}
	return parsed.Get(context.Background(), digestOf(description), func() (*Contract, error) { return Parse(description) })
}

// ForDigest is [For] that reads the description only if it must.
func ForDigest(digest string, read func() ([]byte, error)) (*Contract, error) {
	return parsed.Get(context.Background(), digest, func() (*Contract, error) {
		description, err := read()
		if err != nil {
			return nil, err
		}
		// Every later plugin with this digest will be held to these bytes.
		if digestOf(description) != digest {
			return nil, fmt.Errorf("blob %s does not match its digest", digest)
		}
		return Parse(description)
	})
}

func digestOf(description []byte) string { return fmt.Sprintf("%x", sha256.Sum256(description)) }
