package verify

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// inventory holds a folder's files to its manifest. Names and sizes come before
// digests, since a huge sparse file costs its maker nothing.
type inventory struct {
	*findings
	folder   fs.FS
	listed   record.Manifest
	hasher   *store.Hasher
	unhashed []store.File
}

// takeInventory holds the files that are there to those that are listed, by name.
func takeInventory(stored Stored, listed record.Manifest, hasher *store.Hasher, f *findings) (*inventory, error) {
	files, err := store.ListFiles(stored.FS)
	if err != nil {
		return nil, err
	}
	in := &inventory{findings: f, folder: stored.FS, listed: listed, hasher: hasher}
	missing := maps.Clone(listed.Files)
	for _, digest := range stored.Withheld {
		delete(missing, record.BlobPath(digest))
	}
	for _, file := range files {
		_, known := listed.Files[file.Path]
		delete(missing, file.Path)
		switch {
		case known && (file.Err == nil || Unavailable(file.Err)):
			in.unhashed = append(in.unhashed, file)
		case file.Err != nil:
			f.damage(manifest, "unreadable_file", file.Path, "%q cannot be read: %v", file.Path, file.Err)
		case file.Path != record.ManifestFile && file.Path != record.ErasureFile:
			f.damage(manifest, "extra_file", file.Path, "%q is not in the manifest", file.Path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(missing)) {
		f.damage(manifest, "missing_file", path, "%s is missing", path)
	}
	return in, nil
}

// checkOwn bounds every file but the blobs, and hashes those that will be parsed.
func (in *inventory) checkOwn(ctx context.Context) error {
	left := int64(record.MaxRunBytes)
	for _, file := range in.unhashed {
		if isBlob(file.Path) {
			continue
		}
		left -= file.Size
		if left < 0 {
			in.damage(manifest, "changed_file", file.Path, "%s has %d bytes, expected at most %d in all files but blobs", file.Path, file.Size, record.MaxRunBytes)
			return nil
		}
	}
	return in.hash(ctx, in.take(func(path string) bool { return !isBlob(path) && !isEvidence(path) }))
}

// checkEvidence hashes format 1's files of evidence. Opening one costs more than all else
// that is done with it, so those that have been read are hashed from memory.
func (in *inventory) checkEvidence(ctx context.Context, texts map[record.Digest]string) error {
	files := slices.DeleteFunc(in.take(isEvidence), func(file store.File) bool {
		digest := in.listed.Files[file.Path]
		text, read := texts[digest]
		return read && file.Path == record.EvidencePath(digest) && record.Sum([]byte(text)) == digest
	})
	return in.hash(ctx, files)
}

func isBlob(path string) bool     { return strings.HasPrefix(path, record.BlobDir+"/") }
func isEvidence(path string) bool { return strings.HasPrefix(path, record.EvidenceDir+"/") }

// checkBlobs hashes those of the blobs that are there and not yet hashed.
func (in *inventory) checkBlobs(ctx context.Context, blobs bounds) error {
	files := in.take(func(path string) bool { _, named := blobs[path]; return named })
	for _, file := range files {
		if most := blobs[file.Path]; file.Size > most {
			in.damage(manifest, "changed_file", file.Path, "%s has %d bytes, expected at most %d", file.Path, file.Size, most)
		}
	}
	if len(*in.findings) > 0 {
		return nil
	}
	return in.hash(ctx, files)
}

func (in *inventory) take(wanted func(path string) bool) (files []store.File) {
	in.unhashed = slices.DeleteFunc(in.unhashed, func(file store.File) bool {
		taken := wanted(file.Path)
		if taken {
			files = append(files, file)
		}
		return taken
	})
	return files
}

// hash fails only if it finds no damage, yet could not read every file.
func (in *inventory) hash(ctx context.Context, files []store.File) (unread error) {
	if err := in.hasher.Hash(ctx, in.folder, files); err != nil {
		return err
	}
	for _, file := range files {
		switch want := in.listed.Files[file.Path]; {
		case Unavailable(file.Err):
			unread = file.Err
		case file.Err != nil:
			in.damage(manifest, "unreadable_file", file.Path, "%q cannot be read: %v", file.Path, file.Err)
		case file.Digest != want:
			in.damage(manifest, "changed_file", file.Path, "%s has the SHA-256 %s, expected %s", file.Path, file.Digest, want)
		case strings.HasPrefix(file.Path, record.BlobDir) && file.Path != record.BlobPath(want),
			isEvidence(file.Path) && file.Path != record.EvidencePath(want):
			in.damage(contentHashes, "changed_file", file.Path, "%s has the SHA-256 %s, not the one in its name", file.Path, want)
		}
	}
	if len(*in.findings) > 0 {
		return nil
	}
	return unread
}

// bounds holds the most bytes that each blob may have, by its path.
type bounds map[string]int64

// maxUnsized bounds the blobs whose size a run does not record. The largest are
// a module, a granted folder's snapshot and the listing of a corpus.
const maxUnsized = 256 << 20

// allow keeps the larger bound of a blob that plays two parts.
func (b bounds) allow(digest record.Digest, size int64) {
	b[record.BlobPath(digest)] = max(b[record.BlobPath(digest)], size)
}

// describingBlobs are those that opening a descriptor's materials reads.
func describingBlobs(descriptor record.Descriptor) bounds {
	blobs := bounds{}
	for _, plugin := range descriptor.Plugins {
		blobs.allow(plugin.Description, contract.MaxDescription)
	}
	blobs.allow(descriptor.Corpus, maxUnsized)
	return blobs
}

// neededBlobs are all that a run must keep.
func neededBlobs(run *record.Run, materials rules.Materials) bounds {
	blobs := bounds{}
	for _, step := range run.Meta.Descriptor.Workflow.Steps {
		blobs.allow(step.Blob, store.MaxFileSize)
	}
	for call := range run.Trace.Calls() {
		for _, payload := range call.Payloads() {
			blobs.allow(payload.Blob, int64(payload.Size))
		}
		plugin, _ := run.Meta.Descriptor.Plugin(call.Function.Plugin())
		for _, created := range call.Created {
			blobs.allow(created, int64(min(plugin.Limits.Memory, store.MaxFileSize)))
		}
	}
	if materials.Corpus != nil {
		for _, shard := range materials.Corpus.Listing().AllShards() {
			blobs.allow(shard.Blob, int64(shard.Size))
		}
	}
	for _, digest := range materials.RunBlobs(run) {
		if _, sized := blobs[record.BlobPath(digest)]; !sized {
			blobs.allow(digest, maxUnsized)
		}
	}
	return blobs
}
