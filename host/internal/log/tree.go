package log

import (
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/spanseal/spanseal/host/internal/disk"
)

// The tree file keeps the hashes of whole blocks of entries, and all above them,
// in the order of [tlog.StoredHashIndex]. Hashes within a block are worked out
// from its lines. So an append rarely touches the file, a proof reads little of
// either, and the file can be deleted at any time.
const (
	blockHeight = 8
	blockSize   = 1 << blockHeight
)

// hashes holds a whole tree in memory, in the order of [tlog.StoredHashIndex].
type hashes []tlog.Hash

func (h hashes) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	found := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		if index >= int64(len(h)) {
			return nil, damaged("it has fewer entries than it had")
		}
		found[i] = h[index]
	}
	return found, nil
}

// add appends leaf number n.
func (h *hashes) add(n int64, line []byte) error {
	added, err := tlog.StoredHashes(n, line, h)
	*h = append(*h, added...)
	return err
}

// hashBlock returns the tree of one block, which may be unfinished.
func (v View) hashBlock(block int64) (tree hashes, err error) {
	offset, err := v.search(Query{From: block * blockSize}.begun)
	if err != nil {
		return nil, err
	}
	n := int64(0)
	for line, err := range v.Lines(offset) {
		if err == nil {
			err = tree.add(n, line)
		}
		if n++; err != nil || n == blockSize {
			return tree, err
		}
	}
	return tree, nil
}

// storedHashes reads the tree file.
type storedHashes struct{ *os.File }

func (s storedHashes) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	found := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		if _, err := s.ReadAt(found[i][:], index*tlog.HashSize); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// blocks returns how many blocks the file has in full, up to most. Each is flushed
// before the next is written, so a crash can have torn only the last.
func (s storedHashes) blocks(most int64) (int64, error) {
	size, err := s.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	blocks := min(most, size/tlog.HashSize)
	for tlog.StoredHashCount(blocks)*tlog.HashSize > size {
		blocks--
	}
	if blocks == 0 {
		return 0, nil
	}
	var indexes []int64
	for index := tlog.StoredHashCount(blocks - 1); index < tlog.StoredHashCount(blocks); index++ {
		indexes = append(indexes, index)
	}
	last, err := s.ReadHashes(indexes)
	if slices.Contains(last, tlog.Hash{}) {
		blocks--
	}
	return blocks, err
}

// growTree sees that the tree file has the first so many blocks, whose entries
// are durable. It keeps no more than keep of those that it has: any others date
// from before the entries were restored from a backup. The caller holds the lock.
func (l *Log) growTree(blocks, keep int64) (err error) {
	view, err := l.View()
	if err != nil {
		return err
	}
	defer view.Close()
	file, err := os.OpenFile(l.path(treeFile), os.O_RDWR|os.O_CREATE, disk.PrivateFile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	stored := storedHashes{file}
	block, err := stored.blocks(keep)
	for ; err == nil && block < blocks; block++ {
		err = stored.add(view, block)
	}
	return err
}

func (s storedHashes) add(view View, block int64) error {
	tree, err := view.hashBlock(block)
	if err != nil {
		return err
	}
	root, err := tlog.TreeHash(blockSize, tree)
	if err != nil {
		return err
	}
	added, err := tlog.StoredHashesForRecordHash(block, root, s)
	if err != nil {
		return err
	}
	var data []byte
	for _, hash := range added {
		data = append(data, hash[:]...)
	}
	if _, err := s.WriteAt(data, tlog.StoredHashCount(block)*tlog.HashSize); err != nil {
		return err
	}
	return s.Sync()
}

// Head is a log's durable entries at one moment, with their tree.
type Head struct {
	View
	// Tree has their number and their root.
	Tree tlog.Tree

	// taken is later than every entry, and no entry that is still to come is earlier.
	taken  time.Time
	kept   []Kept
	stored storedHashes
	blocks map[int64]hashes
}

// Head returns the log as it stands, for signing. The caller closes it.
func (l *Log) Head() (head *Head, err error) {
	head = &Head{View: ViewOf(nil), blocks: map[int64]hashes{}}
	err = l.exclusively(func() error {
		view, err := l.View()
		if err != nil {
			return err
		}
		head.View = view
		last, end, err := view.last()
		if err != nil {
			return err
		}
		head.SectionReader, head.Tree.N, head.taken = io.NewSectionReader(view, 0, end), last.Index+1, time.Now()
		if !head.taken.After(last.Time) {
			head.taken = last.Time.Add(time.Nanosecond)
		}
		if head.kept, err = l.Checkpoints(); err != nil || head.Tree.N == 0 {
			return err
		}
		// What another process has written but not yet flushed must not be signed.
		if err := l.syncer.Sync(l.path(EntriesFile)); err != nil {
			return err
		}
		if err := l.growTree(head.Tree.N/blockSize, head.Tree.N/blockSize); err != nil {
			return err
		}
		head.stored.File, err = os.Open(l.path(treeFile))
		return err
	})
	if err == nil && head.Tree.N > 0 {
		head.Tree.Hash, err = tlog.TreeHash(head.Tree.N, head)
	}
	if err != nil {
		return nil, errors.Join(err, head.Close())
	}
	return head, nil
}

// Ahead returns the log's own time, if that is well ahead of the clock.
func (h *Head) Ahead() (time.Time, bool) { return h.taken, time.Until(h.taken) > clockSlack }

// Close releases the head's files.
func (h *Head) Close() error {
	if h.stored.File != nil {
		_ = h.stored.Close() // it was only read
	}
	return h.View.Close()
}

// ReadHashes implements [tlog.HashReader].
func (h *Head) ReadHashes(indexes []int64) (found []tlog.Hash, err error) {
	for _, index := range indexes {
		var reader tlog.HashReader = h.stored
		level, n := tlog.SplitStoredHashIndex(index)
		if level >= blockHeight {
			index = tlog.StoredHashIndex(level-blockHeight, n)
		} else {
			perBlock := int64(blockSize >> level)
			block := n / perBlock
			if h.blocks[block] == nil {
				if h.blocks[block], err = h.hashBlock(block); err != nil {
					return nil, err
				}
			}
			reader, index = h.blocks[block], tlog.StoredHashIndex(level, n%perBlock)
		}
		hash, err := reader.ReadHashes([]int64{index})
		if err != nil {
			return nil, err
		}
		found = append(found, hash[0])
	}
	return found, nil
}
