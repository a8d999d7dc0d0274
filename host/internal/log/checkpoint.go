package log

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// OriginPrefix begins the name of every log, and so every checkpoint.
	OriginPrefix = "spanseal/"
	// StampSuffix is added to the name of a checkpoint's file, to name its time stamp.
	StampSuffix = ".tsr"

	keptSuffix = ".checkpoint"
	maxNote    = 64 << 10
)

// Checkpoint is a signed word for the first so many entries of a log: a C2SP
// tlog-checkpoint. Parsing one checks neither its signature nor its stamp.
type Checkpoint struct {
	// Name says where it came from, for messages.
	Name string
	// Origin names the log.
	Origin string
	Tree   tlog.Tree
	// Note is the signed text, and Stamp, if it has one, an RFC 3161 reply that dates it.
	Note, Stamp []byte
}

// origin names a log by its first entry, which is salted and never changes.
func origin(first tlog.Hash) string { return OriginPrefix + hex.EncodeToString(first[:16]) }

func (c Checkpoint) text() string {
	return fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Tree.N, c.Tree.Hash)
}

// ParseCheckpoint reads one that came from name.
func ParseCheckpoint(name string, note, stamp []byte) (Checkpoint, error) {
	c := Checkpoint{Name: name, Note: note, Stamp: stamp}
	text, _ := sign.NoteText(note) // any failure leaves too few lines
	if lines := strings.Split(text, "\n"); len(lines) > 3 {
		// A failure here shows when the text is written back.
		c.Origin = lines[0]
		c.Tree.N, _ = strconv.ParseInt(lines[1], 10, 62)
		c.Tree.Hash, _ = tlog.ParseHash(lines[2])
	}
	if c.Tree.N <= 0 || text != c.text() {
		return Checkpoint{}, fmt.Errorf("%s is not a checkpoint", name)
	}
	return c, nil
}

// ReadCheckpoint reads a checkpoint's file, and any time stamp beside it.
func ReadCheckpoint(path string) (Checkpoint, error) {
	note, err := sign.ReadText(path, maxNote)
	if err != nil {
		return Checkpoint{}, err
	}
	stamp, err := disk.ReadHead(path+StampSuffix, sign.MaxStamp)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Checkpoint{}, err
	}
	return ParseCheckpoint(path, note, stamp)
}

// WriteFile writes the checkpoint durably, with its time stamp beside it.
func (c Checkpoint) WriteFile(path string) error {
	// The stamp of what was there before would not fit.
	if err := os.Remove(path + StampSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := replace(path, c.Note); err != nil || c.Stamp == nil {
		return err
	}
	return replace(path+StampSuffix, c.Stamp)
}

// replace writes a file whole or not at all.
func replace(path string, data []byte) error {
	var syncer disk.Syncer
	draft := filepath.Join(filepath.Dir(path), ".spanseal-"+rand.Text())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, data, 0o644); err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	if err := syncer.Sync(draft); err != nil {
		return err
	}
	if err := disk.Replace(draft, path); err != nil {
		return err
	}
	return syncer.Sync(filepath.Dir(path))
}

// ErrEmpty means that a log has nothing to sign.
var ErrEmpty = errors.New("the log has no entry yet")

// Sign returns the checkpoint of the head. It refuses a log that has departed from
// its last kept checkpoint, since a key that signs two histories proves nothing.
func (h *Head) Sign(key sign.PrivateKey) (c Checkpoint, err error) {
	if len(h.kept) > 0 {
		last, err := h.kept[len(h.kept)-1].Read()
		if err == nil {
			err = h.continues(last)
		}
		if err != nil {
			return c, hint.Wrap(err, "restore the log's folder from a backup; to sign it as it is, move its checkpoints away and tell whoever holds one")
		}
	}
	if h.Tree.N == 0 {
		return c, hint.Wrap(ErrEmpty, "Options.ArtifactsDir says where to look")
	}
	first, err := tlog.TreeHash(1, h)
	if err != nil {
		return c, err
	}
	c = Checkpoint{Origin: origin(first), Tree: h.Tree}
	c.Note, err = key.SignNote(c.Origin, c.text())
	return c, err
}

func (h *Head) continues(earlier Checkpoint) error {
	return continues(earlier, h.Tree.N, func(size int64) (tlog.Hash, error) { return tlog.TreeHash(size, h) })
}

// ErrRewritten means that a log does not begin as it did at a checkpoint.
var ErrRewritten = errors.New("the log has been rewritten")

// continues holds a log of some size to an earlier checkpoint.
func continues(earlier Checkpoint, size int64, rootAt func(size int64) (tlog.Hash, error)) error {
	if earlier.Tree.N > size {
		return fmt.Errorf("%w, or this is an older copy: it has %d entries, and had %d at %s", ErrRewritten, size, earlier.Tree.N, earlier.Name)
	}
	root, err := rootAt(earlier.Tree.N)
	if err == nil && root != earlier.Tree.Hash {
		return fmt.Errorf("%w: its first %d entries are not those of %s", ErrRewritten, earlier.Tree.N, earlier.Name)
	}
	return err
}

// Keep stores a checkpoint with the log. If the same one is there with a time
// stamp, that stays, as the earlier one shows more.
func (l *Log) Keep(c Checkpoint) error {
	return l.exclusively(func() error {
		path := l.path(checkpointsDir, c.keptName())
		if kept, err := ReadCheckpoint(path); err == nil && (kept.Stamp != nil || c.Stamp == nil) {
			return nil
		}
		if err := os.MkdirAll(l.path(checkpointsDir), disk.PrivateDir); err != nil {
			return err
		}
		if err := c.WriteFile(path); err != nil {
			return err
		}
		return l.syncer.Sync(l.dir)
	})
}

// keptName sorts by size.
func (c Checkpoint) keptName() string {
	return fmt.Sprintf("%015d-%.8s%s", c.Tree.N, record.Sum(c.Note), keptSuffix)
}

// Kept is a checkpoint that is stored with a log.
type Kept struct {
	Size int64
	path string
}

// Read opens it.
func (k Kept) Read() (Checkpoint, error) { return ReadCheckpoint(k.path) }

// Checkpoints lists those that are stored with the log, smallest first.
func (l *Log) Checkpoints() (kept []Kept, err error) {
	files, err := disk.ReadDir(l.path(checkpointsDir))
	for _, file := range files {
		digits, _, _ := strings.Cut(file.Name(), "-")
		if size, err := strconv.ParseInt(digits, 10, 64); err == nil && strings.HasSuffix(file.Name(), keptSuffix) {
			kept = append(kept, Kept{size, l.path(checkpointsDir, file.Name())})
		}
	}
	slices.SortFunc(kept, func(a, b Kept) int { return strings.Compare(a.path, b.path) })
	return kept, err
}
