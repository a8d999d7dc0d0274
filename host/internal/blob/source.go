package blob

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/spanseal/spanseal/host/record"
)

type sourceFunc func(record.Digest) (Blob, error)

func (open sourceFunc) Open(digest record.Digest) (Blob, error) { return open(digest) }

// FromRun returns the blobs of a run, whose files must be [io.ReaderAt].
// It does not hash them: that is the job of verification, which comes first.
func FromRun(run fs.FS) Source {
	return sourceFunc(func(digest record.Digest) (Blob, error) {
		if !digest.Valid() {
			return nil, missing(digest)
		}
		return openFile(run, record.BlobPath(digest), digest)
	})
}

// FromMap returns the blobs in a map. It sees later additions, which must not
// be concurrent with Open.
func FromMap(blobs record.Blobs) Source {
	return sourceFunc(func(digest record.Digest) (Blob, error) {
		data, ok := blobs[digest]
		if !ok {
			return nil, missing(digest)
		}
		return &memory{bytes.NewReader(data), func() record.Digest { return digest }}, nil
	})
}

// Chain returns a source that asks each in turn until one has the blob.
func Chain(sources ...Source) Source {
	return sourceFunc(func(digest record.Digest) (Blob, error) {
		for _, source := range sources {
			if found, err := source.Open(digest); !errors.Is(err, fs.ErrNotExist) {
				return found, err
			}
		}
		return nil, missing(digest)
	})
}

// Reader returns a reader of a source's whole blobs.
func Reader(source Source) record.BlobReader { return reader{source} }

type reader struct{ source Source }

func (r reader) ReadBlob(digest record.Digest) ([]byte, error) {
	found, err := r.source.Open(digest)
	if err != nil {
		return nil, err
	}
	return ReadAll(found)
}
