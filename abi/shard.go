package abi

import (
	"errors"
	"io"
	"math"
)

// A shard is a header, a table, the heads of its parts and then their texts.
// Numbers are unsigned, 32 bits wide and little-endian.
//
//	header  shardMagic, the number of parts
//	table   for each part: where its id, title, extra and text start in the
//	        shard, its offset in its document, and that document's size; then
//	        a row whose id is the end of the heads, and text the end of all
//	heads   for each part: id, title, extra
//	texts   for each part: text
//
// A field ends where the next one starts, so no two can overlap.
const (
	shardMagic  = "spshard1"
	shardHeader = len(shardMagic) + 4
	shardRow    = 6 * 4

	// MaxShardSize bounds a shard and a document, in bytes.
	MaxShardSize = math.MaxInt32
)

// ErrShard says that bytes are not a shard.
var ErrShard = errors.New("malformed shard")

// Shard reads parts of documents, sorted by id. A large document has parts in
// several shards, at most one in each. Only [OpenShard] allocates. A Shard is
// for one goroutine, but a copy of it is independent.
type Shard struct {
	source  io.ReaderAt
	size    int
	parts   int
	scratch [2 * shardRow]byte
}

// ShardPart locates a part. Its spans are checked to lie in the shard, so they
// can slice its bytes or be read one by one.
type ShardPart struct {
	// ID, Title and Text are UTF-8, never normalised. Extra is the host's own.
	ID, Title, Extra, Text Span
	// Offset is where Text starts in its document, which has Size bytes.
	Offset, Size int
}

// OpenShard reads the header of a shard of the given size. For a shard in
// memory, pass a bytes.Reader.
func OpenShard(source io.ReaderAt, size int) (*Shard, error) {
	if size < shardHeader+shardRow || size > MaxShardSize {
		return nil, ErrShard
	}
	s := &Shard{source: source, size: size}
	header, err := s.read(0, shardHeader)
	if err != nil {
		return nil, err
	}
	s.parts = number(header[len(shardMagic):], 0)
	if string(header[:len(shardMagic)]) != shardMagic || s.parts < 0 || s.parts >= (size-shardHeader)/shardRow {
		return nil, ErrShard
	}
	return s, nil
}

// Len returns the number of parts.
func (s *Shard) Len() int { return s.parts }

// Part returns the part with that number, counting from zero.
func (s *Shard) Part(i int) (ShardPart, error) {
	if i < 0 || i >= s.parts {
		return ShardPart{}, ErrShard
	}
	row, err := s.read(shardHeader+i*shardRow, 2*shardRow)
	if err != nil {
		return ShardPart{}, err
	}
	id, title, extra, text := number(row, 0), number(row, 1), number(row, 2), number(row, 3)
	offset, size := number(row, 4), number(row, 5)
	headEnd, textEnd := number(row[shardRow:], 0), number(row[shardRow:], 3)
	if id < shardHeader+(s.parts+1)*shardRow || title < id || extra < title || headEnd < extra ||
		text < headEnd || textEnd < text || s.size < textEnd ||
		offset < 0 || size < offset || size-offset < textEnd-text {
		return ShardPart{}, ErrShard
	}
	return ShardPart{Span{id, title}, Span{title, extra}, Span{extra, headEnd}, Span{text, textEnd}, offset, size}, nil
}

// Find returns the part of the document with that id, if the shard has one.
func (s *Shard) Find(id string) (part ShardPart, found bool, err error) {
	for low, high := 0, s.parts; low < high; {
		middle := low + (high-low)/2
		if part, err = s.Part(middle); err != nil {
			return ShardPart{}, false, err
		}
		switch order, err := s.compare(part.ID, id); {
		case err != nil:
			return ShardPart{}, false, err
		case order < 0:
			low = middle + 1
		case order > 0:
			high = middle
		default:
			return part, true, nil
		}
	}
	return ShardPart{}, false, nil
}

// compare orders the bytes of a span against text.
func (s *Shard) compare(span Span, text string) (int, error) {
	for span.Len() > 0 && text != "" {
		n := min(span.Len(), len(text), len(s.scratch))
		piece, err := s.read(span[0], n)
		if err != nil {
			return 0, err
		}
		for i, b := range piece {
			if b != text[i] {
				return int(b) - int(text[i]), nil
			}
		}
		span[0], text = span[0]+n, text[n:]
	}
	return span.Len() - len(text), nil
}

func (s *Shard) read(offset, n int) ([]byte, error) {
	got, err := s.source.ReadAt(s.scratch[:n], int64(offset))
	switch {
	case got == n:
		return s.scratch[:n], nil
	case errors.Is(err, io.EOF):
		return nil, ErrShard
	}
	return nil, err
}

// number returns the i-th number of a row, negative if it is too large.
// encoding/binary would link reflection into every guest.
func number(row []byte, i int) int {
	b := row[4*i : 4*i+4]
	return int(int32(b[0]) | int32(b[1])<<8 | int32(b[2])<<16 | int32(b[3])<<24)
}

func appendNumbers(dst []byte, numbers ...int) []byte {
	for _, n := range numbers {
		dst = append(dst, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
	}
	return dst
}

// ShardEntry is the content of a [ShardPart].
type ShardEntry struct {
	ID, Title    string
	Extra, Text  []byte
	Offset, Size int
}

// AppendShard appends to dst the shard of entries, which are sorted by id and
// together stay within [MaxShardSize].
func AppendShard(dst []byte, entries []ShardEntry) []byte {
	put := func(numbers ...int) { dst = appendNumbers(dst, numbers...) }
	head := shardHeader + (len(entries)+1)*shardRow
	text := head
	for _, e := range entries {
		text += len(e.ID) + len(e.Title) + len(e.Extra)
	}
	dst = append(dst, shardMagic...)
	put(len(entries))
	for _, e := range entries {
		extra := head + len(e.ID) + len(e.Title)
		put(head, head+len(e.ID), extra, text, e.Offset, e.Size)
		head, text = extra+len(e.Extra), text+len(e.Text)
	}
	put(head, head, head, text, 0, 0)
	for _, e := range entries {
		dst = append(append(append(dst, e.ID...), e.Title...), e.Extra...)
	}
	for _, e := range entries {
		dst = append(dst, e.Text...)
	}
	return dst
}
