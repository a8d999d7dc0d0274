package corpus

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// Source says where a corpus is.
type Source struct {
	// Path is a JSON Lines file, a document, or a folder of those.
	Path string
	// Include and Exclude are globs over the relative paths in a folder.
	Include, Exclude []string
	// Skip lists folders that are never read: the artifacts and the cache.
	Skip []string
	// Encoding, if set, names that of the text files that are not UTF-8.
	Encoding string
}

// Options say where a snapshot is kept and how it is made.
type Options struct {
	Blobs *blob.Store
	// CacheDir, if set, remembers the snapshot that each content gave.
	CacheDir string
	// Extractors may be nil. Then only text, Markdown and JSON Lines are read,
	// and nothing has an outline.
	Extractors Chooser
	// Progress, if set, is told how many bytes of files are read, one call at a
	// time. It is not called for a snapshot that is in the cache.
	Progress func(done, total int64)
}

// Pin takes a snapshot of a corpus, and keeps its blobs in the store.
func Pin(ctx context.Context, source Source, options Options) (*Snapshot, error) {
	encoding, err := formats.EncodingNamed(source.Encoding)
	if err != nil {
		return nil, err
	}
	found, err := folder.List(source.Path, source.Include, source.Exclude, source.Skip)
	if err != nil {
		return nil, err
	}
	extractors := newChoices(options.Extractors)
	if found, err = readable(ctx, found, extractors); err != nil {
		return nil, err
	}
	cached := newCache(options.CacheDir, source, found, extractors)
	if snapshot := cached.load(ctx, options.Blobs); snapshot != nil {
		return snapshot, nil
	}

	c := converter{choose: chooseAmong(extractors, source.Exclude), encoding: encoding, earlier: cached.earlier(options.Blobs)}
	r := newReader(found, c, cached, options, nil)
	defer r.close()
	err = r.readAll(ctx)
	if err == nil && r.tainted.Load() {
		// Documents cannot be taken back, so it starts again without their files.
		r = newReader(found, c, cached, options, r.otherData)
		defer r.close()
		err = r.readAll(ctx)
	}
	if err != nil {
		if ctx.Err() != nil {
			r.keepPartial(ctx)
		}
		return nil, err
	}
	snapshot, err := r.snapshot(ctx)
	if err == nil {
		cached.save(cached.byFiles, r.contents, snapshot.Digest())
		cached.save(cached.byPlace, r.contents, snapshot.Digest())
	}
	return snapshot, err
}

// chooseAmong returns a [converter]'s way to choose. The exclude globs of a
// folder apply to attachments too.
func chooseAmong(extractors *choices, exclude []string) func(context.Context, string, int) (choice, error) {
	excluded := folder.Matcher(exclude)
	return func(ctx context.Context, id string, depth int) (choice, error) {
		switch {
		case depth > 0 && (excluded(id) || excluded(withoutRepeats(id))):
			return choice{unread: record.UnreadExcluded}, nil
		case formats.Of(id) == formats.JSONLines: // attached, so its ids are a stranger's
			return choice{unread: record.UnreadUnsupported}, nil
		}
		return extractors.get(ctx, formats.Extension(id))
	}
}

// readable moves to Unread the files that are not worth opening.
func readable(ctx context.Context, found folder.Listing, extractors *choices) (folder.Listing, error) {
	files := found.Files[:0]
	for _, file := range found.Files {
		var code record.UnreadCode
		format := formats.Of(file.Name)
		if format != formats.JSONLines && !format.IsProse() {
			chosen, err := extractors.get(ctx, formats.Extension(file.Name))
			if err != nil {
				return found, err
			}
			if !isSheet(file.Name) || chosen.unread != record.UnreadUnsupported {
				code = chosen.unread
			}
		}
		if code == "" && format != formats.JSONLines && file.Size > formats.MaxDocument {
			code = record.UnreadTooLarge
		}
		if code == "" {
			files = append(files, file)
		} else {
			found.Unread = append(found.Unread, record.Unread{Path: file.Name, Code: code})
		}
	}
	found.Files = files
	return found, nil
}

// PinDocuments pins documents that are in memory. It ignores their Size, and
// uses no cache.
func PinDocuments(ctx context.Context, documents []Document, options Options) (*Snapshot, error) {
	b := newBuilder()
	defer b.close()
	c := converter{choose: chooseAmong(newChoices(options.Extractors), nil)}
	describe := func(from origin) string { return fmt.Sprintf("document %d", from.file+1) }
	err := parallel.Each(ctx, parallel.UpTo(len(documents)), func(i int) error {
		from := origin{file: int32(i)}
		valid, err := validate(documents[i])
		if err == nil {
			err = c.supply(ctx, b, valid, from)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", describe(from), err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.finish(ctx, options.Blobs, "", describe)
}

func validate(d Document) (valid formats.Document, err error) {
	valid = formats.Document{ID: d.ID, Title: d.Title, Source: d.Source, Sections: d.Sections, Text: []byte(d.Text), Outline: d.Outline}
	switch {
	case d.ID == "":
		err = errors.New("it has no id")
	case !utf8.ValidString(d.ID) || !utf8.ValidString(d.Title) || !utf8.ValidString(d.Text):
		err = errors.New("its id, title or text is not UTF-8")
	case !inOrder(d.Sections, len(d.Text)):
		err = errors.New("its sections are not in order within its text")
	case !fits(valid.Outline, valid.Text):
		err = abi.ErrOutline
	case len(d.Metadata) > 0:
		valid.Metadata, err = formats.Metadata(d.Metadata)
	}
	return valid, err
}
