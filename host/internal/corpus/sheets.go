package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// A page's style sheets decide which of its words show, so its extractor may ask
// for them. It is handed no other kind of file: a run keeps what it was handed,
// and a page could name any.
//
// These bounds decide what a corpus records, so they change only with its format.
const (
	maxSheetSize = 8 << 20
	maxLinks     = 64
	// maxLinkRounds is how deep sheets may import one another.
	maxLinkRounds = 4
)

func isSheet(id string) bool { return formats.Extension(id) == ".css" }

// linker returns the sheet that has an id, for the file that links to it, or nil
// if the corpus has none.
type linker func(from, id string) ([]byte, error)

// link adds those of the named sheets that the corpus has to what the extractor
// is handed, and reports whether any is new.
func (e *extraction) link(names []string, open linker) (more bool, err error) {
	for _, name := range names {
		id := path.Join(path.Dir(e.Path), name)
		if path.IsAbs(name) {
			id = path.Clean(name)[1:]
		}
		if e.Links[id] != "" || len(e.Links) == maxLinks {
			continue
		}
		content, err := open(e.Path, id)
		if err != nil {
			return false, err
		}
		if len(content) == 0 {
			continue
		}
		if e.Links == nil {
			e.Links = map[string]record.Digest{}
		}
		e.Links[id], more = record.Sum(content), true
		e.handed = append(e.handed, content)
		e.links = append(e.links, abi.Part{Name: name, File: len(e.handed) - 1})
	}
	return more, nil
}

// sheets are the style sheets among a reader's files. Each is kept once among the
// originals, if any page links to it.
type sheets struct {
	*reader
	byID map[string]*sheet
}

type sheet struct {
	number int
	mu     sync.Mutex
	// opened says that the reader has its fingerprint, and used that it is kept.
	opened, used bool
}

// findSheets leaves out those that a plugin of the project reads as documents.
func (r *reader) findSheets(ctx context.Context) (sheets, error) {
	found := sheets{r, map[string]*sheet{}}
	for i, file := range r.found.Files {
		if !isSheet(file.Name) {
			continue
		}
		chosen, err := r.converter.choose(ctx, file.Name, 0)
		if err != nil {
			return found, err
		}
		if chosen.extractor == nil {
			found.byID[file.Name] = &sheet{number: i}
		}
	}
	return found, nil
}

// open is a [linker]. It reads the file for each page, since all the sheets of a
// corpus may not fit in memory.
func (s sheets) open(_, id string) ([]byte, error) {
	found := s.byID[id]
	if found == nil || s.found.Files[found.number].Size > maxSheetSize {
		return nil, nil
	}
	content, read := s.readSheet(found.number)
	found.mu.Lock()
	defer found.mu.Unlock()
	if found.opened {
		if read != s.contents[found.number] {
			return nil, hint.Wrap(fmt.Errorf("%s changed while it was being read", id), "try again")
		}
		return content, nil
	}
	found.opened, found.used, s.contents[found.number] = true, len(content) > 0, read
	if !found.used {
		return nil, nil
	}
	return content, s.originals.add(split(abi.ShardEntry{ID: id, Text: content}), origin{file: int32(found.number)})
}

// readSheet returns nothing for one that cannot be read.
func (s sheets) readSheet(number int) ([]byte, fingerprint) {
	listed := s.found.Files[number]
	file, err := disk.Open(listed.Path)
	if err != nil {
		return nil, fingerprint{}
	}
	defer file.Close()
	state := s.cache.newHash()
	content, err := io.ReadAll(io.TeeReader(io.LimitReader(file, listed.Size), state))
	if err != nil {
		return nil, fingerprint{}
	}
	return content, fingerprint(state.Sum(nil))
}

// leaveUnused lists as unread those that no page was handed.
func (s sheets) leaveUnused() {
	for id, found := range s.byID {
		file := s.found.Files[found.number]
		if !found.opened {
			s.contents[found.number] = s.cache.fingerprint(file)
		}
		if !found.used {
			s.leave(record.Unread{Path: id, Code: record.UnreadUnsupported})
		}
		s.advance(file.Size)
	}
}

// linked is a [linker] that gives a file just the sheets that it had.
func (r replayer) linked(from, id string) ([]byte, error) {
	if file, _ := extractionOf(r.files, from); file.Links[id] == "" {
		return nil, nil
	}
	kept, err := r.sheet(id)
	if err != nil {
		return nil, err
	}
	return kept.whole()
}

func (s *Snapshot) sheet(id string) (parts, error) {
	kept, err := s.originals.find(id)
	if errors.Is(err, ErrNoDocument) || err == nil && (!isSheet(id) || kept.size() > maxSheetSize) {
		return nil, malformed("the style sheet %.200q is missing, or is none", id)
	}
	return kept, err
}

// checkSheets returns how many the files link to. Each must be among the originals.
func (s *Snapshot) checkSheets(files []record.Extraction) (int, error) {
	seen := map[string]record.Digest{}
	for _, file := range files {
		for id, digest := range file.Links {
			if seen[id] == "" {
				kept, err := s.sheet(id)
				if err != nil {
					return 0, err
				}
				content, err := kept.whole()
				if err != nil {
					return 0, err
				}
				seen[id] = record.Sum(content)
			}
			if _, extracted := extractionOf(files, id); extracted || seen[id] != digest {
				return 0, malformed("the style sheet %.200q is not the one that %.200q was read with", id, file.Path)
			}
		}
	}
	return len(seen), nil
}
