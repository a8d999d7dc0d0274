// Package archive writes runs into one reproducible zip file, and reads such a
// file in place, trusting nothing in it.
package archive

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// The layout of an export. Blobs are at [record.BlobPath], as in a run.
const (
	indexFile     = "export.json"
	logDir        = "log/"
	runsDir       = "runs/"
	signaturesDir = "signatures/"
)

// The limits of an export, beside those of each run.
const (
	maxEntries        = 1_000_000
	maxIndex          = 64 << 20
	maxSignatureBytes = 128 << 20
)

// The formats of an export. Only that of a period has a log, and it may have no run.
const (
	runsFormat   = 1
	periodFormat = 2
)

type index struct {
	Format   int             `json:"format"`
	Withheld []record.Digest `json:"withheld"`
}

func (x index) text() ([]byte, error) {
	text, err := record.Marshal(x)
	return append(text, '\n'), err
}

// Run is a run on its way into or out of an export.
type Run struct {
	ID string
	// FS has the layout of a run folder.
	FS fs.FS
	// Withheld are blobs that its manifest lists and the export leaves out.
	Withheld []record.Digest
	// Erased are blobs that it lists and no longer has. Another run may bring them.
	Erased []record.Digest
}

// Contents are what an export holds.
type Contents struct {
	Runs       []Run
	Signatures []*sign.Envelope
	// Log is nil but in the export of a period.
	Log log.Excerpt
}

// item is an entry to be written, with the digest that it must have.
type item struct {
	open   func() (io.ReadCloser, error)
	digest record.Digest
}

func itemOf(data []byte) item {
	return item{func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }, record.Sum(data)}
}

// Write exports runs, with those of the signatures that cover any of them. A
// blob that one run withholds is withheld from all. The bytes depend only on
// the content, not on its order. A file that differs from its manifest is
// [blob.ErrDamaged]; after any error, what was written is not an export.
func Write(ctx context.Context, w io.Writer, contents Contents) error {
	items, err := gather(contents.Runs, contents.Log)
	if err != nil {
		return err
	}
	signatureBytes := 0
	for _, envelope := range contents.Signatures {
		if slices.ContainsFunc(envelope.Subjects, func(s sign.Subject) bool { return items[manifestPath(s.RunID)].open != nil }) {
			items[signaturesDir+envelope.FileName()] = itemOf(envelope.Bytes())
			signatureBytes += len(envelope.Bytes())
		}
	}
	if len(items) > maxEntries || signatureBytes > maxSignatureBytes {
		err := fmt.Errorf("the export is %w of %d files and %d MiB of signatures", store.ErrLimit, maxEntries, maxSignatureBytes>>20)
		return hint.Wrap(err, "export the runs in several parts")
	}
	out, buffer := zip.NewWriter(w), make([]byte, 128<<10)
	for _, name := range slices.Sorted(maps.Keys(items)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := items[name].write(out, name, buffer); err != nil {
			return fmt.Errorf("exporting %s: %w", name, err)
		}
	}
	return out.Close()
}

func manifestPath(id string) string { return entryName(id, record.ManifestFile) }

// entryName returns where an export keeps a file of a run.
func entryName(id, name string) string {
	if isBlob(name) {
		return name
	}
	return runsDir + id + "/" + name
}

func isBlob(name string) bool {
	digest, ok := strings.CutPrefix(name, record.BlobDir+"/")
	return ok && record.Digest(digest).Valid()
}

// gather returns the entries for the runs, the log and the index.
func gather(runs []Run, excerpt log.Excerpt) (map[string]item, error) {
	if len(runs) == 0 && excerpt == nil {
		return nil, errors.New("an export needs at least one run")
	}
	items := map[string]item{}
	for _, run := range runs {
		if err := run.addTo(items); err != nil {
			return nil, fmt.Errorf("exporting %.80q: %w", run.ID, err)
		}
	}
	contents := index{Format: runsFormat}
	for name, data := range excerpt {
		contents.Format, items[logDir+name] = periodFormat, itemOf(data)
	}
	for _, run := range runs {
		for _, digest := range run.Withheld {
			if name := record.BlobPath(digest); items[name].open != nil {
				delete(items, name)
				contents.Withheld = append(contents.Withheld, digest)
			}
		}
	}
	for _, run := range runs {
		for _, digest := range run.Erased {
			if items[record.BlobPath(digest)].open == nil {
				contents.Withheld = append(contents.Withheld, digest)
			}
		}
	}
	slices.Sort(contents.Withheld)
	contents.Withheld = slices.Compact(contents.Withheld)
	text, err := contents.text()
	if err == nil && len(text) > maxIndex {
		err = fmt.Errorf("the list of withheld blobs is %w of %d MiB", store.ErrLimit, maxIndex>>20)
	}
	items[indexFile] = itemOf(text)
	return items, err
}

func (r Run) addTo(items map[string]item) error {
	if !store.ValidID(r.ID) {
		return errors.New("not a run id")
	}
	manifest, text, err := store.ReadManifest(r.FS)
	if err != nil {
		return err
	}
	manifest.Files[record.ManifestFile] = record.Sum(text)
	for _, digest := range r.Erased {
		delete(manifest.Files, record.BlobPath(digest))
	}
	for name, digest := range manifest.Files {
		entry := entryName(r.ID, name)
		if isBlob(name) && name != record.BlobPath(digest) {
			return fmt.Errorf("%s: %w", name, blob.ErrDamaged)
		}
		if earlier, ok := items[entry]; ok && earlier.digest != digest {
			return fmt.Errorf("given twice, with different content in %s", name)
		}
		items[entry] = item{func() (io.ReadCloser, error) { return r.FS.Open(name) }, digest}
	}
	return nil
}

// write reads the content twice, as the header that precedes it has its CRC.
// Nothing is compressed: a compressor's output changes between versions, and
// could be neither read at random nor kept from expanding.
func (it item) write(out *zip.Writer, name string, buffer []byte) error {
	var size counter
	crc := crc32.NewIEEE()
	err := it.read(func(r io.Reader) error {
		digest, err := blob.Sum(io.TeeReader(r, io.MultiWriter(crc, &size)))
		if err == nil && digest != it.digest {
			err = blob.ErrDamaged
		}
		return err
	})
	if err != nil {
		return err
	}
	header := newHeader(name, uint64(size), crc.Sum32())
	body, err := out.CreateRaw(header)
	if err != nil {
		return err
	}
	return it.read(func(r io.Reader) error {
		crc.Reset()
		n, err := io.CopyBuffer(body, io.TeeReader(r, crc), buffer)
		if err == nil && (n != int64(size) || crc.Sum32() != header.CRC32) {
			err = blob.ErrDamaged
		}
		return err
	})
}

func newHeader(name string, size uint64, crc uint32) *zip.FileHeader {
	header := &zip.FileHeader{
		Name: name, Method: zip.Store, CreatorVersion: zipVersion, ReaderVersion: zipVersion,
		CRC32: crc, CompressedSize64: size, UncompressedSize64: size,
		ModifiedDate: firstZipDate, //nolint:staticcheck // CreateRaw ignores Modified
	}
	header.SetMode(entryMode)
	return header
}

func (it item) read(use func(io.Reader) error) error {
	r, err := it.open()
	if err != nil {
		return err
	}
	defer r.Close()
	return use(r)
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
