package log

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"sort"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/spanseal/spanseal/host/internal/sign"
)

// Checked is a log, or an excerpt of one, that agrees with itself. Whether anyone
// trustworthy signed or dated it is still to be seen.
type Checked struct {
	Origin string
	Size   int64
	// Checkpoints are its own. The first of an excerpt's is that of its whole Size.
	Checkpoints []Checkpoint
	// Period is that of an excerpt, and PeriodNote the signed word for it.
	Period     Period
	PeriodNote []byte
	// First is the index at which an excerpt's period begins, and End that at which
	// the next would.
	First, End int64

	rootAt func(size int64) (tlog.Hash, error)
	dates  []date
}

type date struct {
	index int64
	time  time.Time
}

// ErrUnproven means that an excerpt shows nothing either way about a checkpoint.
var ErrUnproven = errors.New("the export has no proof")

// Continues reports whether the log begins as it did at a checkpoint. Its error is
// [ErrRewritten] or [ErrUnproven].
func (c *Checked) Continues(earlier Checkpoint) error {
	if earlier.Origin != c.Origin {
		return fmt.Errorf("%w, or is another one: %s is a checkpoint of %.80q", ErrRewritten, earlier.Name, earlier.Origin)
	}
	err := continues(earlier, c.Size, c.rootAt)
	if errors.Is(err, ErrUnproven) {
		return fmt.Errorf("%w that its log continues %s", err, earlier.Name)
	}
	return err
}

// clockSlack is how far two clocks may be apart, and still agree.
const clockSlack = 5 * time.Minute

// AgreesWithClock holds the entries' times to that of a checkpoint's stamp: the
// entries under it were made by then, and the others afterwards.
func (c *Checked) AgreesWithClock(checkpoint Checkpoint, stamped time.Time) error {
	misdated := func(d date, relation string) error {
		return fmt.Errorf("entry %d is dated %s, but was made %s %s was time-stamped at %s",
			d.index, d.time.Format(time.RFC3339), relation, checkpoint.Name, stamped.UTC().Format(time.RFC3339))
	}
	next := sort.Search(len(c.dates), func(i int) bool { return c.dates[i].index >= checkpoint.Tree.N })
	if next > 0 && c.dates[next-1].time.After(stamped.Add(clockSlack)) {
		return misdated(c.dates[next-1], "before")
	}
	if next < len(c.dates) && c.dates[next].time.Before(stamped.Add(-clockSlack)) {
		return misdated(c.dates[next], "after")
	}
	return nil
}

// Check visits and hashes every entry of a whole log, and holds it to the
// checkpoints that were kept with it. It trusts no stored hash.
func (v View) Check(kept []Kept, visit func(Entry)) (*Checked, error) {
	var tree hashes
	c := &Checked{rootAt: func(size int64) (tlog.Hash, error) { return tlog.TreeHash(size, tree) }}
	for leaf, err := range v.leaves(0, nil) {
		if err == nil {
			err = tree.add(leaf.Index, leaf.text)
		}
		if err != nil {
			return nil, err
		}
		c.Origin, c.Size, c.dates = origin(tree[0]), leaf.Index+1, append(c.dates, date{leaf.Index, leaf.Time})
		visit(leaf.Entry)
	}
	for _, k := range kept {
		if err := c.adopt(k.Read()); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// adopt takes a checkpoint that came with the log.
func (c *Checked) adopt(checkpoint Checkpoint, err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	c.Checkpoints = append(c.Checkpoints, checkpoint)
	if err = c.Continues(checkpoint); errors.Is(err, ErrUnproven) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// Check holds every entry of an excerpt to its checkpoint, and visits it. The
// entries of the period must be unbroken, and reach past both its ends or as far
// as the log does.
func (x Excerpt) Check(visit func(entry Entry, inPeriod bool)) (*Checked, error) {
	head, err := x.checkpoint(checkpointFile)
	if err != nil {
		return nil, damaged("%v", err)
	}
	c := &Checked{Origin: head.Origin, Size: head.Tree.N, Checkpoints: []Checkpoint{head}, PeriodNote: x[periodFile]}
	if c.Period, err = x.period(head); err != nil {
		return nil, err
	}
	proofs, err := x.proofs(head.Tree)
	if err != nil {
		return nil, err
	}
	c.rootAt = func(size int64) (tlog.Hash, error) {
		proof, found := proofs[size-1]
		switch {
		case size == head.Tree.N:
			return head.Tree.Hash, nil
		case !found:
			return tlog.Hash{}, ErrUnproven
		}
		return proof.rootSoFar(head.Tree.N), nil
	}
	if err := c.readPeriod(x[EntriesFile], proofs, visit); err != nil {
		return nil, err
	}
	for _, name := range x.Names() {
		if strings.HasSuffix(name, keptSuffix) {
			if err := c.adopt(x.checkpoint(name)); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func (x Excerpt) checkpoint(name string) (Checkpoint, error) {
	return ParseCheckpoint("log/"+name, x[name], x[name+StampSuffix])
}

func (x Excerpt) period(head Checkpoint) (period Period, err error) {
	text, _ := sign.NoteText(x[periodFile]) // any failure leaves too few lines
	if lines := strings.Split(text, "\n"); len(lines) > 3 {
		err = errors.Join(period.Since.UnmarshalText([]byte(lines[1])), period.Until.UnmarshalText([]byte(lines[2])))
	}
	if err != nil || text != period.text(head) || !period.Since.Before(period.Until) {
		return period, damaged("the export's period is not that of its checkpoint")
	}
	return period, nil
}

// proofs returns them by index, once each has been checked.
func (x Excerpt) proofs(tree tlog.Tree) (map[int64]Proof, error) {
	proofs := map[int64]Proof{}
	for line := range bytes.Lines(x[proofsFile]) {
		var proof Proof
		if len(line) > MaxLine || json.Unmarshal(line, &proof) != nil {
			return nil, damaged("%.60q is not a proof", line)
		}
		if tlog.CheckRecord(proof.Path, tree.N, tree.Hash, proof.Index, proof.Leaf) != nil {
			return nil, damaged("the proof of entry %d does not lead to the checkpoint", proof.Index)
		}
		proofs[proof.Index] = proof
	}
	return proofs, nil
}

// rootSoFar returns the root that a tree of this size had when the proven entry was
// its last: the entry's hash, joined with those of its path that lie to its left.
func (p Proof) rootSoFar(size int64) tlog.Hash {
	root, path := p.Leaf, p.Path
	for node, last := p.Index, size-1; node > 0; node, last = node/2, last/2 {
		switch {
		case node%2 == 1:
			root, path = tlog.NodeHash(path[0], root), path[1:]
		case node < last:
			path = path[1:]
		}
	}
	return root
}

func (c *Checked) readPeriod(text []byte, proofs map[int64]Proof, visit func(Entry, bool)) error {
	previous, whole := Entry{Index: -1}, false
	for line := range bytes.Lines(text) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		entry, err := Parse(line)
		switch begins := previous.Index < 0 && entry.Time.Before(c.Period.Since); {
		case err != nil:
			return err
		case proofs[entry.Index].Leaf != tlog.RecordHash(line):
			return damaged("entry %d is not the one under the checkpoint", entry.Index)
		case entry.Index <= previous.Index || entry.Time.Before(previous.Time):
			return damaged("entry %d is out of order", entry.Index)
		case entry.Index > previous.Index+1 && !whole && !begins:
			return damaged("entry %d is left out", entry.Index-1)
		}
		if entry.Time.Before(c.Period.Since) {
			c.First = entry.Index + 1
		}
		if entry.Time.Before(c.Period.Until) {
			c.End = entry.Index + 1
		}
		whole = entry.Index == c.Size-1 || !entry.Time.Before(c.Period.Until)
		previous, c.dates = entry, append(c.dates, date{entry.Index, entry.Time})
		visit(entry, c.Period.Has(entry))
	}
	if !whole {
		return damaged("entry %d is left out", previous.Index+1)
	}
	return nil
}

// Entries yields those of the excerpt's period that a query selects, once the
// excerpt has been checked.
func (x Excerpt) Entries(query Query) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		var entries []Entry
		_, err := x.Check(func(entry Entry, inPeriod bool) {
			if inPeriod && query.Selects(entry) {
				entries = append(entries, entry)
			}
		})
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}
