package plugin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// PruneDerived drops each cached call that was handed a blob which is not
// wanted, with the index or text that it made. Whoever needs one again computes
// it again. A preview deletes nothing.
//
// A piece of an index, such as an embedding, is handed its text and no blob, so
// nothing says which corpus it is of. All pieces go with any other call, or if
// thorough is set.
func PruneDerived(cacheDir string, wanted map[record.Digest]bool, thorough, preview bool) (calls int, swept blob.Swept, err error) {
	c := newDerivedCache(cacheDir)
	defer c.close()
	files, err := disk.ReadDir(c.calls.Dir)
	if err != nil {
		return 0, swept, err
	}
	kept, bytes := map[record.Digest]bool{}, int64(0)
	var pieces, unwanted []fs.DirEntry
	for _, file := range files {
		text, _ := os.ReadFile(filepath.Join(c.calls.Dir, file.Name())) // one that is unreadable is unwanted
		entry, ok := parseEntry(record.Digest(file.Name()), text)
		switch {
		case !ok || slices.ContainsFunc(entry.Call.Blobs, func(handed record.Digest) bool { return !wanted[handed] }):
			unwanted = append(unwanted, file)
		case len(entry.Call.Blobs) == 0:
			pieces = append(pieces, file)
		default:
			for _, created := range entry.Call.Created {
				kept[created] = true
			}
		}
	}
	if thorough || len(unwanted) > 0 {
		// Pieces go first, so that a crash leaves what calls for their removal.
		unwanted = append(pieces, unwanted...)
	}
	for _, file := range unwanted {
		info, err := file.Info()
		if err == nil && !preview {
			err = os.Remove(filepath.Join(c.calls.Dir, file.Name()))
		}
		if err == nil {
			calls, bytes = calls+1, bytes+info.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return calls, swept, err
		}
	}
	swept, err = c.store.Sweep(preview, func(stored []record.Digest) ([]record.Digest, error) {
		return slices.DeleteFunc(stored, func(digest record.Digest) bool { return kept[digest] }), nil
	})
	swept.Bytes += bytes
	return calls, swept, err
}
