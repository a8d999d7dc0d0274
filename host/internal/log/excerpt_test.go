package log

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	formats "github.com/transparency-dev/formats/log"
	notes "github.com/transparency-dev/formats/note"
	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func excerptOf(head *Head, key sign.PrivateKey, period Period, earlier ...Checkpoint) (Excerpt, error) {
	cutting, err := head.Cut(period)
	if err != nil {
		return nil, err
	}
	signed, err := head.Sign(key)
	if err != nil {
		return nil, err
	}
	return cutting.Finish(signed, key, earlier)
}

func linesOf(text []byte) [][]byte { return slices.Collect(bytes.Lines(bytes.Clone(text))) }

func TestAnotherImplementationAcceptsOurCheckpointsAndProofs(t *testing.T) {
	curve := filepath.Join(t.TempDir(), "curve")
	must.Get(exec.Command(testkit.Tool(t, "openssl"), "ecparam", "-name", "prime256v1", "-genkey", "-out", curve).Output())
	keys := []sign.PrivateKey{newKey(t), must.Get(sign.LoadPrivateKey(curve, nil))}
	l, theirs, size := open(t.TempDir()), testonly.New(rfc6962.DefaultHasher), 0
	var earlier []Checkpoint
	for round, next := range []int{1, 2, 7, 255, 256, 257, 512, 777, 1025} {
		for _, entry := range must.Get(l.Append(hourly(size, next)...)) {
			theirs.AppendData(must.Get(entry.line()))
		}
		size = next
		key, head := keys[round%2], must.Get(l.Head())
		x := must.Get(excerptOf(head, key, Period{hour(size / 4), hour(size/4 + 3)}, earlier...))
		must.Do(head.Close())

		ours := must.Get(x.checkpoint(checkpointFile))
		parsed, _, _, err := formats.ParseCheckpoint(ours.Note, ours.Origin, must.Get(notes.NewVerifier(key.Public.NoteKey(ours.Origin))))
		if err != nil || parsed.Size != theirs.Size() || !bytes.Equal(parsed.Hash, theirs.Hash()) {
			t.Fatalf("at %d entries, they read %+v and %v", size, parsed, err)
		}
		for line := range bytes.Lines(x[proofsFile]) {
			var p struct {
				Index uint64   `json:"index"`
				Path  [][]byte `json:"path"`
			}
			must.Do(json.Unmarshal(line, &p))
			must.Do(proof.VerifyInclusion(rfc6962.DefaultHasher, p.Index, parsed.Size, theirs.LeafHash(p.Index), p.Path, parsed.Hash))
		}
		checked := must.Get(x.Check(func(Entry, bool) {}))
		for _, old := range earlier {
			must.Do(checked.Continues(old))
			path := must.Get(theirs.ConsistencyProof(uint64(old.Tree.N), parsed.Size))
			must.Do(proof.VerifyConsistency(rfc6962.DefaultHasher, uint64(old.Tree.N), parsed.Size, path, old.Tree.Hash[:], parsed.Hash))
		}
		earlier = append(earlier, ours)
	}
}

// headOf is that of a short log in memory.
func headOf(text []byte) (head *Head, err error) {
	head = &Head{View: ViewOf(text), taken: epoch.AddDate(7900, 0, 0), blocks: map[int64]hashes{}}
	head.Tree.N = int64(bytes.Count(text, []byte("\n")))
	head.Tree.Hash, err = tlog.TreeHash(head.Tree.N, head)
	return head, err
}

// edit drops, changes, moves, repeats or back-dates one of the first so many lines.
func edit(r *rand.Rand, lines [][]byte, among int) [][]byte {
	i := r.IntN(among)
	switch r.IntN(6) {
	case 0:
		return slices.Delete(lines, i, i+1)
	case 1:
		return lines[:i]
	case 2:
		lines[i][r.IntN(len(lines[i])-1)] ^= 1 << r.IntN(7)
	case 3:
		j := (i + 1 + r.IntN(len(lines)-1)) % len(lines)
		lines[i], lines[j] = lines[j], lines[i]
	case 4:
		return slices.Insert(lines, i, lines[(i+1)%len(lines)])
	case 5:
		entry := must.Get(Parse(lines[i]))
		entry.Time = entry.Time.Add(-time.Duration(1+r.Int64N(int64(time.Hour))) << r.IntN(12))
		lines[i] = append(must.Get(entry.line()), '\n')
	}
	return lines
}

// cover renumbers and redates lines, as a forger would who wants them to be in order.
func cover(lines [][]byte) [][]byte {
	var previous time.Time
	for i, line := range lines {
		entry, err := Parse(line)
		if err != nil || entry.Validate() != nil {
			continue
		}
		if entry.Time.Before(previous) {
			entry.Time = previous.Add(time.Nanosecond)
		}
		entry.Index, previous = int64(i), entry.Time
		lines[i] = append(must.Get(entry.line()), '\n')
	}
	return lines
}

func TestEveryEditAfterACheckpointIsCaught(t *testing.T) {
	const size, fixed, edits = 12, 9, 10_000
	entries := hourly(0, size)
	for i := range entries {
		entries[i].Preset = ""
	}
	key, text := newKey(t), must.Get(extend(Entry{Index: -1}, entries))
	kept := must.Get(must.Get(headOf(bytes.Join(linesOf(text)[:fixed], nil))).Sign(key))
	period := Period{hour(1), hour(4)}
	sound := must.Get(excerptOf(must.Get(headOf(text)), key, period))
	against := func(checked *Checked, err error) error {
		if err != nil {
			return err
		}
		return checked.Continues(kept)
	}
	ofFolder := func(text []byte) error { return against(ViewOf(text).Check(nil, func(Entry) {})) }
	ofExport := func(x Excerpt) error { return against(x.Check(func(Entry, bool) {})) }
	must.Do(errors.Join(ofFolder(text), ofExport(sound), ofFolder(bytes.Join(cover(linesOf(text)), nil))))

	r, byCheckpoint := rand.New(rand.NewPCG(1, 2)), 0
	forge := func() []byte {
		for {
			// Covering undoes an edit of an index.
			if forged := bytes.Join(cover(edit(r, linesOf(text), fixed)), nil); !bytes.Equal(forged, text) {
				return forged
			}
		}
	}
	for i := range edits {
		var err error
		switch i % 4 {
		case 0: // anyone, in the folder
			err = ofFolder(bytes.Join(edit(r, linesOf(text), fixed), nil))
		case 1: // the operator, who covers the tracks
			err = ofFolder(forge())
		case 2: // anyone, in the export
			x, lines := maps.Clone(sound), linesOf(sound[EntriesFile])
			x[EntriesFile] = bytes.Join(edit(r, lines, len(lines)), nil)
			err = ofExport(x)
		case 3: // the operator, who signs and exports the new history
			head := must.Get(headOf(forge()))
			var x Excerpt
			if x, err = excerptOf(head, key, Period{}); err == nil {
				err = ofExport(x)
			}
		}
		if errors.Is(err, ErrRewritten) {
			byCheckpoint++
		} else if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrEmpty) {
			t.Fatalf("edit %d: %v", i, err)
		}
	}
	if byCheckpoint < edits/4 {
		t.Errorf("only %d edits were sound enough to need the checkpoint", byCheckpoint)
	}
}

func TestAnExcerptHasItsPeriodAndTheCheckpointsNearIt(t *testing.T) {
	l, key := open(t.TempDir()), newKey(t)
	var kept []Checkpoint
	for i := range nearCheckpoints + 6 {
		must.Get(l.Append(hourly(2*i, 2*i+2)...))
		kept = append(kept, must.Get(checkpoint(l, key)))
	}
	head := must.Get(l.Head())
	defer head.Close()
	for period, want := range map[Period]int{
		{}: 2 * len(kept), {hour(-9), hour(0)}: 0, {hour(3), hour(5)}: 4, {hour(3).Add(1), hour(4)}: 0, {Since: hour(len(kept))}: 0,
	} {
		got := 0
		for entry, err := range must.Get(excerptOf(head, key, period)).Entries(Query{}) {
			must.Get(entry, err)
			got++
		}
		if got != want {
			t.Errorf("%v has %d entries, not %d", period, got, want)
		}
	}
	if _, err := head.Cut(Period{hour(2), hour(1)}); !errors.Is(err, ErrPeriod) {
		t.Errorf("a period that ends first: %v", err)
	}

	late := Period{Since: hour(len(kept) - 1)}
	unasked := must.Get(must.Get(excerptOf(head, key, late)).Check(func(Entry, bool) {}))
	asked := must.Get(must.Get(excerptOf(head, key, late, kept[0])).Check(func(Entry, bool) {}))
	must.Do(errors.Join(unasked.Continues(kept[9]), asked.Continues(kept[0])))
	if err := unasked.Continues(kept[0]); !errors.Is(err, ErrUnproven) {
		t.Errorf("a checkpoint from long before: %v", err)
	}
}

func FuzzExcerpt(f *testing.F) {
	sound := must.Get(excerptOf(must.Get(headOf(must.Get(extend(Entry{Index: -1}, hourly(0, 2))))), newKey(f), Period{}))
	f.Add(sound[EntriesFile], sound[proofsFile], sound[checkpointFile], sound[periodFile])
	f.Fuzz(func(t *testing.T, entries, proofs, checkpoint, period []byte) {
		x := Excerpt{EntriesFile: entries, proofsFile: proofs, checkpointFile: checkpoint, periodFile: period}
		if _, err := x.Check(func(Entry, bool) {}); err != nil && !errors.Is(err, ErrDamaged) {
			t.Error(err)
		}
		for range ViewOf(entries).Entries(Query{From: 1}) { //nolint:revive // it must end, and not panic
		}
	})
}
