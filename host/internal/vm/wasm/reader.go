package wasm

import (
	"fmt"
	"unicode/utf8"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// reader decodes data from pos on. Its first error sticks and ends the input,
// so that callers read a whole structure and look for an error once.
type reader struct {
	data []byte // the module up to the end of the part being read
	pos  int
	err  error
	// usage, if set, is told of what is beyond WebAssembly 2.0.
	usage *Usage
}

func (r *reader) more() bool { return r.pos < len(r.data) }

func (r *reader) stop(err error) {
	if r.err == nil {
		r.err = err
	}
	r.pos = len(r.data)
}

func (r *reader) invalid(format string, args ...any) {
	if r.err == nil {
		r.stop(hint.Wrap(fmt.Errorf("invalid WebAssembly at byte %d: %s", r.pos, fmt.Sprintf(format, args...)),
			"the module is damaged; build or fetch it again"))
	}
}

func (r *reader) unsupported(feature string) {
	r.stop(hint.Wrap(fmt.Errorf("unsupported WebAssembly feature at byte %d: %s", r.pos, feature),
		"build a core module, without %s", feature))
}

// limit refuses a number of things that is above most.
func (r *reader) limit(n, most uint64, things string) {
	if n > most {
		r.stop(hint.Wrap(fmt.Errorf("module too large: %d %s, and the limit is %d", n, things, most),
			"build it with optimisation, or split it into several plugins"))
	}
}

func (r *reader) byte() byte {
	if r.pos >= len(r.data) {
		r.invalid("unexpected end")
		return 0
	}
	r.pos++
	return r.data[r.pos-1]
}

func (r *reader) peek() byte {
	if !r.more() {
		return 0
	}
	return r.data[r.pos]
}

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)-r.pos) {
		r.invalid("unexpected end")
		return nil
	}
	r.pos += int(n)
	return r.data[r.pos-int(n) : r.pos : r.pos]
}

func (r *reader) u32() uint32 {
	var value uint32
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if shift == 28 && b > 0x0f {
			r.invalid("integer too large")
			return 0
		}
		value |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
}

// signed reads an integer of the given width.
func (r *reader) signed(bits int) int64 {
	var value int64
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if left := bits - shift; left <= 7 {
			if unused := b >> (left - 1); unused != 0 && unused != 0x7f>>(left-1) {
				r.invalid("integer too large")
				return 0
			}
		}
		value |= int64(b&0x7f) << shift
		if b < 0x80 {
			spare := max(64-shift-7, 0)
			return value << spare >> spare
		}
	}
}

// count reads the length of a vector. Every item takes a byte at least, so the
// result is safe to allocate by.
func (r *reader) count(most uint32, things string) int {
	n := r.u32()
	if uint64(n) > uint64(len(r.data)-r.pos) {
		r.invalid("%d %s cannot fit in the %d bytes left", n, things, len(r.data)-r.pos)
	}
	r.limit(uint64(n), uint64(most), things)
	if r.err != nil {
		return 0
	}
	return int(n)
}

// vector reads a count and then that many items.
func vector[T any](r *reader, most uint32, things string, item func() T) []T {
	n := r.count(most, things)
	items := make([]T, 0, min(n, 1<<17))
	for len(items) < n && r.err == nil {
		items = append(items, item())
	}
	return items
}

// index reads an index into a space of the given size.
func (r *reader) index(size int, space string) uint32 {
	index := r.u32()
	if uint64(index) >= uint64(size) {
		r.invalid("unknown %s %d", space, index)
		return 0
	}
	return index
}

func (r *reader) name() string {
	name := r.bytes(r.u32())
	if !utf8.Valid(name) {
		r.invalid("a name is not UTF-8")
	}
	return string(name)
}
