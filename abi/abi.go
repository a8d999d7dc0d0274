// Package abi is the contract between spanseal and its plugins: the names a
// guest imports, the description it carries, and the messages that cross the
// boundary. Guests link it, so it stays clear of fmt and reflection.
package abi

// Version is the version of this contract. A description names the one that
// its module was built for.
const Version = 1

// Import modules that the host provides.
const (
	// ExtismModule holds Extism's calling convention.
	ExtismModule = "extism:host/env"
	// WASIModule is WASI preview 1 on a virtual clock, random source and disk.
	WASIModule = "wasi_snapshot_preview1"
	// HostModule holds bulk copies and blobs, which Extism lacks.
	HostModule = "spanseal:host/v1"
)

// Functions of [HostModule]. dst and src are addresses in the guest's memory
// and handle is an Extism block. Blobs are numbered from zero: first those
// handed to the call, then those that it created. A range out of bounds traps.
const (
	ImportInputRead   = "input_read"   // (offset i32, dst i32, len i32)
	ImportOutputWrite = "output_write" // (src i32, len i32) sets the output
	ImportMemoryRead  = "memory_read"  // (handle i64, dst i32, len i32)
	ImportMemoryWrite = "memory_write" // (handle i64, src i32, len i32)
	ImportBlobSize    = "blob_size"    // (blob i32) -> i64
	ImportBlobRead    = "blob_read"    // (blob i32, offset i64, dst i32, len i32)
	ImportBlobCreate  = "blob_create"  // () -> i32, an empty blob
	ImportBlobWrite   = "blob_write"   // (blob i32, offset i64, src i32, len i32), offset at most its size
)

// JSON is an encoded JSON value, carried without being decoded.
type JSON []byte

// MarshalJSON returns the value, or null if there is none.
func (j JSON) MarshalJSON() ([]byte, error) {
	if len(j) == 0 {
		return []byte("null"), nil
	}
	return j, nil
}

// UnmarshalJSON keeps a copy of data.
func (j *JSON) UnmarshalJSON(data []byte) error {
	*j = append(JSON(nil), data...)
	return nil
}

// Span is a half-open range of UTF-8 bytes.
type Span [2]int

// Len returns the number of bytes in the span.
func (s Span) Len() int { return s[1] - s[0] }

// Within reports whether the span holds at least one byte and lies inside a
// text of the given size.
func (s Span) Within(size int) bool { return 0 <= s[0] && s[0] < s[1] && s[1] <= size }

// Shift returns the span moved by offset bytes.
func (s Span) Shift(offset int) Span { return Span{s[0] + offset, s[1] + offset} }
