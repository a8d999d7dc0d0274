package plugin

import (
	"fmt"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

// checkedReader trusts a source for nothing.
type checkedReader struct {
	source blob.Source
	room   int64
	// hashed holds the blobs whose digests this process has worked out itself.
	hashed record.Blobs
	// profile, unless zero, is the plugin's, which this process has worked out too.
	// That takes a pass over all of its code.
	profile int
}

func (r *checkedReader) read(what string, digest record.Digest, limit int64) ([]byte, error) {
	found, err := r.source.Open(digest)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	limit = min(limit, r.room)
	if found.Size() > limit {
		return nil, fmt.Errorf("%s %s has %d bytes, and the limit is %d", what, digest, found.Size(), limit)
	}
	r.room -= found.Size()
	if data, ok := r.hashed[digest]; ok {
		return data, nil
	}
	data, err := blob.ReadAll(found)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	if record.Sum(data) != digest {
		return nil, fmt.Errorf("%s %s: %w", what, digest, blob.ErrDamaged)
	}
	return data, nil
}

// module leaves a module unread if this program embeds the very same one.
func (r *checkedReader) module(digest record.Digest) (sandbox.Packed, error) {
	if build := builds.WithDigest(string(digest)); build != nil {
		return sandbox.Packed{Digest: build.Digest, Interface: build.Interface, Unpack: build.Module}, nil
	}
	module, err := r.read("module", digest, wasm.MaxModuleSize)
	return sandbox.Packed{Digest: string(digest), Interface: module}, err
}
