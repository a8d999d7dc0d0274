package runs

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// run is what a lister knows of one, however often it was asked for.
type run struct {
	id                        string
	present, removed, damaged atomic.Bool
	// words is nil until a search has needed it.
	words atomic.Pointer[words]
	// logged is set once an asking names the run.
	logged bool
	// askedAs has the facts of those askings, once each. It is only appended to.
	askedAs []unique.Handle[facts]
}

// asking is one row of a listing.
type asking struct {
	place
	run      *run
	manifest record.Digest
	facts    unique.Handle[facts]
}

// facts are the parts of an asking that many others have too.
type facts struct {
	caller, corpusName, preset string
	mode                       record.Mode
	outcome                    record.Outcome
	corpus                     record.Digest
	// modules has a space before each digest.
	modules string
	// supplied means that the documents came with the question, and so had no name.
	supplied bool
}

func newAsking(entry log.Entry) *asking {
	var modules strings.Builder
	for _, module := range entry.Modules {
		modules.WriteString(" " + string(module))
	}
	supplied := entry.Corpus == "" && entry.CorpusDigest != "" && !entry.Imported
	return &asking{
		place: place{entry.Time, entry.Index, entry.RunID}, manifest: entry.Manifest,
		facts: unique.Make(facts{entry.Caller, entry.Corpus, entry.Preset, entry.Mode, entry.Outcome, entry.CorpusDigest, modules.String(), supplied}),
	}
}

// place orders askings, and is the cursor of a page.
type place struct {
	time  time.Time
	index int64 // unlogged if the log lacks the run
	id    string
}

const (
	unlogged     = -1
	cursorFormat = "%d.%d.%d.%s"
)

func (p place) compare(other place) int {
	return cmp.Or(p.time.Compare(other.time), cmp.Compare(p.index, other.index), strings.Compare(p.id, other.id))
}

func (p place) cursor() string {
	return fmt.Sprintf(cursorFormat, p.time.Unix(), p.time.Nanosecond(), p.index, p.id)
}

// before returns the askings that are older than a cursor, whose own may have gone.
func before(askings []*asking, cursor string) ([]*asking, error) {
	if cursor == "" {
		return askings, nil
	}
	var at place
	var seconds, nanos int64
	if _, err := fmt.Sscanf(cursor, cursorFormat, &seconds, &nanos, &at.index, &at.id); err != nil || !store.ValidID(at.id) {
		return nil, fmt.Errorf("%w: %.100q is not a cursor from an earlier page", ErrQuery, cursor)
	}
	at.time = time.Unix(seconds, nanos)
	end, _ := slices.BinarySearchFunc(askings, at, func(a *asking, at place) int { return a.compare(at) })
	return askings[:end], nil
}

// relistAfter is how long the log alone is trusted to say which runs there are,
// and so how long new runs can hide a folder that was copied in by hand.
const relistAfter = time.Minute

// history is the askings of a folder. The log says who asked and when, and the
// folder which runs are there. Listing that is slow, so it is done only when the
// log does not explain a change.
type history struct {
	mu   sync.Mutex
	runs map[string]*run
	// logged and byHand are only appended to or replaced, since pages are read
	// without the lock. all is the two together, oldest first.
	logged, byHand, all []*asking

	// The log has been read up to offset, and last is the line before that.
	offset int64
	last   []byte
	// listed is when the folder was last read, and changed its time as last seen.
	listed, changed time.Time
	// exact means that the last listing is the folder's, and any change would show.
	exact bool
}

// refresh returns all askings, oldest first.
func (h *history) refresh(s *store.Store) ([]*asking, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	changed, err := s.RunsChanged()
	if err != nil {
		return nil, err
	}
	grew, err := h.follow(s)
	if err != nil {
		return nil, err
	}
	moved, recent := !changed.Equal(h.changed), time.Since(h.listed) < relistAfter
	h.exact = h.exact && !moved
	relist := (moved && !grew) || (!recent && !h.exact)
	if relist {
		if err := h.relist(s, changed); err != nil {
			return nil, err
		}
	}
	h.changed = changed
	if grew || relist {
		h.merge()
	}
	return h.all, nil
}

// follow takes in the entries that the log has gained. It passes over lines that
// are damaged, which are for verification to report.
func (h *history) follow(s *store.Store) (grew bool, err error) {
	view, err := s.ViewLog()
	if err != nil {
		return false, err
	}
	defer view.Close()
	if h.runs == nil || !h.continues(view) {
		h.runs, h.logged, h.offset, h.last, h.listed, h.exact = map[string]*run{}, nil, 0, nil, time.Time{}, false
	}
	// Parsing is most of the work, so a block of lines is shared among the cores.
	const linesAtOnce = 4096
	var lines [][]byte
	for line, err := range view.Lines(h.offset) {
		if err != nil {
			return false, err
		}
		grew, lines = true, append(lines, bytes.Clone(line))
		if len(lines) == linesAtOnce {
			h.take(lines)
			lines = lines[:0]
		}
	}
	h.take(lines)
	return grew, nil
}

// continues reports whether the log is still the one that has been read.
func (h *history) continues(view log.View) bool {
	if h.offset == 0 {
		return true
	}
	found := make([]byte, len(h.last))
	_, err := view.ReadAt(found, h.offset-int64(len(found))-1)
	return err == nil && bytes.Equal(found, h.last)
}

func (h *history) take(lines [][]byte) {
	const linesForOneCore = 256
	parsed, _ := parallel.Map(slices.Chunk(lines, linesForOneCore), func(lines [][]byte) (entries []log.Entry, _ error) {
		for _, line := range lines {
			if entry, err := log.Parse(line); err == nil {
				entries = append(entries, entry)
			}
		}
		return entries, nil
	})
	for _, entries := range parsed {
		for _, entry := range entries {
			h.apply(entry)
		}
	}
	for _, line := range lines {
		h.offset, h.last = h.offset+int64(len(line))+1, line
	}
}

func (h *history) apply(entry log.Entry) {
	if (entry.Event != log.Asked && entry.Event != log.Removed) || !store.ValidID(entry.RunID) {
		return
	}
	run := h.run(entry.RunID)
	run.present.Store(entry.Event == log.Asked)
	run.removed.Store(entry.Event == log.Removed)
	// A run that is given again has just been verified, or replaced.
	run.damaged.Store(false)
	if entry.Event == log.Removed {
		run.words.Store(nil)
		return
	}
	asking := newAsking(entry)
	asking.run, run.logged = run, true
	h.logged = append(h.logged, asking)
	if !slices.Contains(run.askedAs, asking.facts) {
		run.askedAs = append(run.askedAs, asking.facts)
	}
}

func (h *history) run(id string) *run {
	if h.runs[id] == nil {
		h.runs[id] = &run{id: id}
	}
	return h.runs[id]
}

// find returns nil for a run that no listing has met.
func (h *history) find(id string) *run {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.runs[id]
}

// relist reads which runs the folder has. changed is its time just before.
func (h *history) relist(s *store.Store, changed time.Time) error {
	started, exact := time.Now(), disk.Settled(changed)
	ids, err := s.IDs()
	if err != nil {
		return err
	}
	h.listed, h.exact = started, exact
	for id, run := range h.runs {
		run.present.Store(ids[id])
	}
	known := map[string]*asking{}
	for _, asking := range h.byHand {
		known[asking.id] = asking
	}
	h.byHand = nil
	for id := range ids {
		run := h.run(id)
		run.present.Store(true)
		if run.logged {
			continue
		}
		if known[id] == nil {
			stored, _ := openFolder(s.RunDir(id)) // a page leaves out one that has gone
			known[id] = askingByHand(run, stored.FS, modified(s.RunDir(id)))
		}
		h.byHand = append(h.byHand, known[id])
	}
	return nil
}

// askingByHand stands for the asking of a run that the log lacks. It has no caller,
// and what else the run's folder does not say stays empty.
func askingByHand(run *run, folder fs.FS, when time.Time) *asking {
	var meta record.Meta
	if folder != nil {
		meta, _ = readMeta(folder)
	}
	entry := execute.Summarise(&record.Run{Meta: meta})
	entry.RunID, entry.Index, entry.Time, entry.Imported = run.id, unlogged, when, true
	asking := newAsking(entry)
	asking.run = run
	return asking
}

func (h *history) merge() {
	// A run is in its folder a moment before it is in the log.
	h.byHand = slices.DeleteFunc(slices.Clone(h.byHand), func(a *asking) bool { return a.run.logged })
	h.all = h.logged
	if len(h.byHand) > 0 {
		h.all = slices.Concat(h.logged, h.byHand)
		slices.SortFunc(h.all, func(a, b *asking) int { return a.compare(b.place) })
	}
}
