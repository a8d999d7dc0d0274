package log

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

// View is a log's lines as they were at one moment. An unfinished last line is
// being written, or was never relied on, and is not part of it.
type View struct {
	*io.SectionReader
	close func() error
	// index is the path of the log's index file, if it may have one.
	index string
}

// ViewOf returns a view of lines in memory.
func ViewOf(text []byte) View {
	return View{SectionReader: io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))), close: func() error { return nil }}
}

// Close releases the view's file.
func (v View) Close() error { return v.close() }

// Lines yields the lines from an offset on, without their line breaks. Each
// lasts until the next.
func (v View) Lines(offset int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(io.NewSectionReader(v, offset, v.Size()-offset), MaxLine)
		for {
			line, err := reader.ReadSlice('\n')
			switch {
			case errors.Is(err, io.EOF):
				return
			case errors.Is(err, bufio.ErrBufferFull):
				yield(nil, damaged("a line is over the limit of %d KiB", MaxLine>>10))
				return
			case err != nil:
				yield(nil, err)
				return
			case !yield(line[:len(line)-1], nil):
				return
			}
		}
	}
}

// leaf is an entry with the bytes that are hashed, which last until the next.
type leaf struct {
	Entry
	text []byte
}

// leaves yields the entries from an offset on, as far as they are in order. It
// passes over the lines that lack some text, which is quicker than reading them.
func (v View) leaves(offset int64, having []byte) iter.Seq2[leaf, error] {
	return func(yield func(leaf, error) bool) {
		previous, adjacent := Entry{Index: -1}, offset == 0
		for line, err := range v.Lines(offset) {
			if err == nil && !bytes.Contains(line, having) {
				adjacent = false
				continue
			}
			var entry Entry
			if err == nil {
				entry, err = Parse(line)
			}
			if err == nil && adjacent {
				err = inOrder(previous, entry)
			}
			if !yield(leaf{entry, line}, err) || err != nil {
				return
			}
			previous, adjacent = entry, true
		}
	}
}

func inOrder(previous, next Entry) error {
	if next.Index != previous.Index+1 {
		return damaged("entry %d stands where entry %d should", next.Index, previous.Index+1)
	}
	if next.Time.Before(previous.Time) {
		return damaged("entry %d is dated before entry %d", next.Index, previous.Index)
	}
	return nil
}

// Entries yields those that a query selects, oldest first.
func (v View) Entries(query Query) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		offset, err := v.search(query.begun)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for _, lines := range v.stretchesOf(query.RunID) {
			part := View{SectionReader: io.NewSectionReader(v, 0, lines.end)}
			for leaf, err := range part.leaves(min(max(offset, lines.start), lines.end), []byte(query.RunID)) {
				if err != nil {
					yield(Entry{}, err)
					return
				}
				if query.over(leaf.Entry) || (query.Selects(leaf.Entry) && !yield(leaf.Entry, nil)) {
					return
				}
			}
		}
	}
}

// search returns the offset of the first entry that has reached some point, which
// all later ones have too.
func (v View) search(reached func(Entry) bool) (int64, error) {
	if reached(Entry{}) {
		return 0, nil
	}
	low := int64(0)
	high, err := v.lineStart(v.Size())
	for err == nil && low < high {
		var middle int64
		if middle, err = v.lineStart((low + high) / 2); err != nil {
			break
		}
		var found leaf
		if found, err = v.leafAt(middle); reached(found.Entry) {
			high = middle
		} else {
			low = middle + int64(len(found.text)) + 1
		}
	}
	return low, err
}

// usualLine is how much to read in the hope of a whole line.
const usualLine = 2 << 10

// lineStart returns the offset that follows the last line break before offset.
func (v View) lineStart(offset int64) (int64, error) {
	buffer := make([]byte, usualLine)
	for offset > 0 {
		start := max(offset-usualLine, 0)
		n, err := v.ReadAt(buffer[:offset-start], start)
		// The file is shorter if an unfinished line has just been cut off.
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if i := bytes.LastIndexByte(buffer[:n], '\n'); i >= 0 {
			return start + int64(i) + 1, nil
		}
		offset = start
	}
	return 0, nil
}

// leafAt reads the line that starts at offset, even an unfinished one.
func (v View) leafAt(offset int64) (found leaf, err error) {
	line, err := bufio.NewReaderSize(io.NewSectionReader(v, offset, MaxLine), usualLine).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return found, err
	}
	found.text = bytes.TrimSuffix(line, []byte("\n"))
	found.Entry, err = Parse(found.text)
	return found, err
}

// last returns the last entry, with the index -1 if there is none, and the offset
// that follows it.
func (v View) last() (entry Entry, end int64, err error) {
	if end, err = v.lineStart(v.Size()); err != nil || end == 0 {
		return Entry{Index: -1}, 0, err
	}
	start, err := v.lineStart(end - 1)
	if err != nil {
		return entry, 0, err
	}
	found, err := v.leafAt(start)
	return found.Entry, end, err
}

// Len returns the number of entries.
func (v View) Len() (int64, error) {
	last, _, err := v.last()
	return last.Index + 1, err
}
