package log

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sign"
)

// Excerpt is what a log says of a period, as files by name:
//
//	entries.jsonl  the period's entries; the one before and the one after, which
//	               show that none is left out; and later ones that explain them
//	proofs.jsonl   a [Proof] of each, and of the last entry of other checkpoints
//	checkpoint     what the proofs lead to
//	period         a signed note of when the period begins and ends
//	checkpoints/   earlier checkpoints with time stamps, which date the entries
type Excerpt map[string][]byte

const (
	proofsFile     = "proofs.jsonl"
	checkpointFile = "checkpoint"
	periodFile     = "period"
	periodTitle    = "spanseal period v1"
)

const (
	// MaxExcerpt bounds the bytes of an excerpt, and maxExcerptEntries its entries.
	MaxExcerpt        = 1 << 30
	maxExcerptEntries = 250_000
	// nearCheckpoints is how many kept checkpoints on each side of a period get a
	// proof unasked, since the auditor may hold one of them.
	nearCheckpoints = 64
)

var excerptFile = regexp.MustCompile(`^(entries\.jsonl|proofs\.jsonl|period|(checkpoint|checkpoints/\d{15}-[0-9a-f]{8}\.checkpoint)(\.tsr)?)$`)

// InExcerpt reports whether an excerpt may have a file of that name.
func InExcerpt(name string) bool { return excerptFile.MatchString(name) }

// Proof is the RFC 6962 audit path of an entry.
type Proof struct {
	Index int64            `json:"index"`
	Leaf  tlog.Hash        `json:"leaf"`
	Path  tlog.RecordProof `json:"path"`
}

// Period is a span of time, which includes Since and not Until.
type Period struct{ Since, Until time.Time }

// Has reports whether an entry belongs to the period.
func (p Period) Has(entry Entry) bool { return Query{Since: p.Since, Until: p.Until}.Selects(entry) }

func (p Period) text(head Checkpoint) string {
	return fmt.Sprintf("%s\n%s\n%s\n%s", periodTitle, p.Since.UTC().Format(time.RFC3339Nano), p.Until.UTC().Format(time.RFC3339Nano), head.text())
}

// Cutting is an excerpt in the making.
type Cutting struct {
	// Period ends no later than the head was taken.
	Period Period
	// Entries are those of the period.
	Entries []Entry

	head  *Head
	lines []byte
	// indexes are those of the lines, and offset is where the next one lies in the log.
	indexes []int64
	offset  int64
	// after is the entry that follows the period, if any does.
	after []Entry
}

// ErrPeriod means that a period cannot be exported as it is given.
var ErrPeriod = errors.New("invalid period")

// Cut takes the entries of a period. A zero Until is now.
func (h *Head) Cut(period Period) (c *Cutting, err error) {
	if period.Until.IsZero() || period.Until.After(h.taken) {
		period.Until = h.taken
	}
	if !period.Since.Before(period.Until) {
		return nil, fmt.Errorf("%w: it would begin at %s, which is not before its end at %s", ErrPeriod, period.Since.Format(time.RFC3339), period.Until.Format(time.RFC3339))
	}
	c = &Cutting{Period: period, head: h}
	if c.offset, err = h.search(Query{Since: period.Since}.begun); err == nil && c.offset > 0 {
		c.offset, err = h.lineStart(c.offset - 1)
	}
	if err != nil {
		return nil, err
	}
	for leaf, err := range h.leaves(c.offset, nil) {
		if err == nil {
			err = c.take(leaf)
		}
		if err != nil {
			return nil, err
		}
		c.offset += int64(len(leaf.text)) + 1
		if period.Has(leaf.Entry) {
			c.Entries = append(c.Entries, leaf.Entry)
		} else if !leaf.Time.Before(period.Until) {
			c.after = []Entry{leaf.Entry}
			break
		}
	}
	return c, nil
}

func (c *Cutting) take(leaf leaf) error {
	// The proofs take up to twice the room of the lines.
	if len(c.indexes) == maxExcerptEntries || len(c.lines) > MaxExcerpt/3 {
		return hint.Wrap(fmt.Errorf("%w: it is over the limit of %d entries or %d MiB", ErrPeriod, maxExcerptEntries, MaxExcerpt/3>>20), "export it in several parts")
	}
	c.lines, c.indexes = append(append(c.lines, leaf.text...), '\n'), append(c.indexes, leaf.Index)
	return nil
}

// Explain adds those entries after the period that are wanted, until done.
func (c *Cutting) Explain(wanted func(Entry) bool, done func() bool) error {
	for _, taken := range c.after {
		wanted(taken)
	}
	for leaf, err := range c.head.leaves(c.offset, nil) {
		if done() {
			break
		}
		if err == nil && wanted(leaf.Entry) {
			err = c.take(leaf)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Finish ties the entries to signed, which is the head's checkpoint, and ties that
// to the earlier checkpoints.
func (c *Cutting) Finish(signed Checkpoint, key sign.PrivateKey, earlier []Checkpoint) (x Excerpt, err error) {
	x = Excerpt{EntriesFile: c.lines}
	x.add(checkpointFile, signed)
	if x[periodFile], err = key.SignNote(signed.Origin, c.Period.text(signed)); err != nil {
		return nil, err
	}
	proven := slices.Clone(c.indexes)
	for _, checkpoint := range earlier {
		if err := c.head.continues(checkpoint); err != nil {
			return nil, err
		}
		proven = append(proven, checkpoint.Tree.N-1)
	}
	near, err := c.addCheckpoints(x)
	if err != nil {
		return nil, err
	}
	if x[proofsFile], err = c.head.prove(append(proven, near...)); err != nil {
		return nil, err
	}
	// The tree file may hold what the entries were, and not what they are.
	if _, err := x.Check(func(Entry, bool) {}); err != nil {
		return nil, err
	}
	return x, nil
}

func (x Excerpt) add(name string, c Checkpoint) {
	x[name] = c.Note
	if c.Stamp != nil {
		x[name+StampSuffix] = c.Stamp
	}
}

// addCheckpoints adds the kept checkpoints that date the period: those within it,
// and the nearest on each side. It returns the last index of each one near it.
func (c *Cutting) addCheckpoints(x Excerpt) (indexes []int64, err error) {
	kept := c.head.kept
	place := func(index int64) int { return sort.Search(len(kept), func(i int) bool { return kept[i].Size > index }) }
	first, end := place(c.indexes[0]), place(c.indexes[min(len(c.Entries), len(c.indexes)-1)])
	before, after := slices.Clone(kept[max(first-nearCheckpoints, 0):first]), kept[end:min(end+nearCheckpoints, len(kept))]
	slices.Reverse(before)
	for _, near := range slices.Concat(before, kept[first:end], after) {
		indexes = append(indexes, near.Size-1)
	}
	return indexes, errors.Join(x.addStamped(before, 1), x.addStamped(kept[first:end], len(kept)), x.addStamped(after, 1))
}

// addStamped adds the first so many checkpoints that have a time stamp.
func (x Excerpt) addStamped(kept []Kept, most int) error {
	for i := 0; i < len(kept) && most > 0; i++ {
		checkpoint, err := kept[i].Read()
		if err != nil {
			return err
		}
		if checkpoint.Stamp != nil {
			x.add(checkpointsDir+"/"+checkpoint.keptName(), checkpoint)
			most--
		}
	}
	return nil
}

// prove returns the lines of proofs.jsonl.
func (h *Head) prove(indexes []int64) (text []byte, err error) {
	slices.Sort(indexes)
	for _, index := range slices.Compact(indexes) {
		leaf, err := h.ReadHashes([]int64{tlog.StoredHashIndex(0, index)})
		if err != nil {
			return nil, err
		}
		path, err := tlog.ProveRecord(h.Tree.N, index, h)
		if err != nil {
			return nil, err
		}
		line, err := json.Marshal(Proof{index, leaf[0], path})
		if err != nil {
			return nil, err
		}
		text = append(append(text, line...), '\n')
	}
	return text, nil
}

// Names returns those of the excerpt's files, in order.
func (x Excerpt) Names() []string { return slices.Sorted(maps.Keys(x)) }
