package archive

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/store"
)

// archive/zip holds a whole directory before its caller can refuse any of it,
// and accepts overlapping entries, hidden data and headers that disagree. So
// this file reads only the narrow kind of zip that Write makes, in which every
// byte is accounted for and any other zip tool sees the same files.

const (
	zipVersion   = 20
	firstZipDate = 1<<5 | 1 // 1 January 1980
	entryMode    = 0o600
	maxName      = 512

	localMagic    = 0x04034b50
	centralMagic  = 0x02014b50
	end64Magic    = 0x06064b50
	locatorMagic  = 0x07064b50
	endMagic      = 0x06054b50
	zip64Extra    = 1
	madeOnUnix    = 3 << 8
	regularOnUnix = 0o100000
	inZip64       = math.MaxUint32
)

// Records of the zip format, as in sections 4.3.7 to 4.3.16 of its APPNOTE.
type (
	fileFields struct {
		Version, Flags, Method, Time, Date uint16
		CRC, Stored, Size                  uint32
		NameLength, ExtraLength            uint16
	}
	localHeader struct {
		Magic uint32
		File  fileFields
	}
	centralHeader struct {
		Magic                         uint32
		MadeBy                        uint16
		File                          fileFields
		CommentLength, Disk, Internal uint16
		External, Offset              uint32
	}
	endRecord64 struct {
		Magic                                 uint32
		Length                                uint64
		MadeBy, Version                       uint16
		Disk, FirstDisk                       uint32
		EntriesHere, Entries, Size, Directory uint64

		LocatorMagic, LocatorDisk uint32
		Offset                    uint64
		Disks                     uint32
	}
	endRecord struct {
		Magic                                 uint32
		Disk, FirstDisk, EntriesHere, Entries uint16
		Size, Directory                       uint32
		CommentLength                         uint16
	}
)

const localHeaderSize = 30

// entry is a file in the zip.
type entry struct {
	name      string
	offset    int64 // of its content
	size, crc uint32
}

func (e entry) fields() fileFields {
	return fileFields{Version: zipVersion, Date: firstZipDate, CRC: e.crc, Stored: e.size, Size: e.size, NameLength: uint16(len(e.name))}
}

// scan returns the entries of a zip, in order of name. It stops at the first
// that accept refuses.
func scan(r io.ReaderAt, size int64, accept func(entry) error) (entries []entry, err error) {
	var offset int64
	buffer := make([]byte, localHeaderSize+maxName)
	for {
		n, err := io.NewSectionReader(r, 0, size).ReadAt(buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		var header localHeader
		if _, err := binary.Decode(buffer[:n], binary.LittleEndian, &header); err != nil || header.Magic != localMagic {
			break
		}
		end := localHeaderSize + int(header.File.NameLength)
		if end > n {
			return nil, malformed("the name at byte %d is too long", offset)
		}
		e := entry{string(buffer[localHeaderSize:end]), offset + int64(end), header.File.Size, header.File.CRC}
		offset = e.offset + int64(e.size)
		switch {
		case header.File != e.fields():
			return nil, malformed("%q is compressed or repacked", e.name)
		case offset > size:
			return nil, malformed("%q is cut short", e.name)
		case len(entries) > 0 && e.name <= entries[len(entries)-1].name:
			return nil, malformed("%q is repeated or out of order", e.name)
		case len(entries) == maxEntries:
			return nil, fmt.Errorf("%w of %d files", store.ErrLimit, maxEntries)
		}
		if err := accept(e); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	if len(entries) == 0 {
		return nil, notBegun(r, size)
	}
	d := directory{r: bufio.NewReader(io.NewSectionReader(r, offset, size-offset)), start: offset, offset: offset}
	return entries, d.check(entries, size)
}

// notBegun tells a zip that has lost its start, or all but that, from a file of
// another kind, which says nothing against any run.
func notBegun(r io.ReaderAt, size int64) error {
	agrees := func(offset int64, magic uint32) bool {
		found := make([]byte, 4)
		n, _ := r.ReadAt(found, max(offset, 0)) // a short file agrees as far as it goes
		return bytes.HasPrefix(binary.LittleEndian.AppendUint32(nil, magic), found[:n])
	}
	if agrees(0, localMagic) || agrees(size-int64(binary.Size(endRecord{})), endMagic) {
		return malformed("it does not begin as a zip file does")
	}
	return hint.Wrap(errors.New("not an export"), "name a run's folder, or the zip file that `spanseal export` wrote; if that was compressed for the journey, undo that first")
}

// directory reads the end of a zip, which must say just what its entries did.
type directory struct {
	r             *bufio.Reader
	start, offset int64
	err           error
}

// read fills a record, and reports whether it could.
func (d *directory) read(record any) bool {
	if d.err == nil {
		d.err = binary.Read(d.r, binary.LittleEndian, record)
		d.offset += int64(binary.Size(record))
	}
	return d.err == nil
}

func (d *directory) check(entries []entry, size int64) error {
	for _, e := range entries {
		if !d.agrees(e) {
			return d.refuse("the directory does not list %q as the plain file that it is", e.name)
		}
	}
	if !d.ends(uint64(len(entries)), size) {
		return d.refuse("the directory does not end where it should")
	}
	return nil
}

func (d *directory) refuse(format string, args ...any) error {
	if d.err != nil && !errors.Is(d.err, io.EOF) && !errors.Is(d.err, io.ErrUnexpectedEOF) {
		return d.err
	}
	return malformed(format, args...)
}

func (d *directory) agrees(e entry) bool {
	var got centralHeader
	name := make([]byte, len(e.name))
	if !d.read(&got) || !d.read(name) || string(name) != e.name {
		return false
	}
	start := uint64(e.offset) - localHeaderSize - uint64(len(e.name))
	want := centralHeader{
		Magic: centralMagic, MadeBy: madeOnUnix | zipVersion, File: e.fields(),
		External: (regularOnUnix | entryMode) << 16, Offset: uint32(min(start, inZip64)),
	}
	if start < inZip64 {
		return got == want
	}
	// The offset moves to an extra field, and the sizes may go with it.
	extra := []uint64{start}
	if got.File.Size == inZip64 {
		extra = []uint64{uint64(e.size), uint64(e.size), start}
		want.File.Stored, want.File.Size = inZip64, inZip64
	}
	var tag [2]uint16
	want.File.ExtraLength = uint16(binary.Size(tag) + binary.Size(extra))
	if got != want || !d.read(&tag) || tag != [2]uint16{zip64Extra, uint16(binary.Size(extra))} {
		return false
	}
	for _, wanted := range extra {
		if value := new(uint64); !d.read(value) || *value != wanted {
			return false
		}
	}
	return true
}

func (d *directory) ends(count uint64, size int64) bool {
	start, length := uint64(d.start), uint64(d.offset-d.start)
	var got endRecord
	wide := size-d.offset > int64(binary.Size(got))
	if wide {
		var got endRecord64
		if !d.read(&got) || got != (endRecord64{
			Magic: end64Magic, Length: 44, MadeBy: 45, Version: 45,
			EntriesHere: count, Entries: count, Size: length, Directory: start,
			LocatorMagic: locatorMagic, Offset: start + length, Disks: 1,
		}) {
			return false
		}
	}
	// A field has its value or, after the wide record, the mark that refers to it.
	says := func(field, value, mark uint64) bool { return field == value || wide && field == mark }
	return d.read(&got) && d.offset == size &&
		got == endRecord{Magic: endMagic, EntriesHere: got.Entries, Entries: got.Entries, Size: got.Size, Directory: got.Directory} &&
		says(uint64(got.Entries), count, math.MaxUint16) &&
		says(uint64(got.Size), length, inZip64) && says(uint64(got.Directory), start, inZip64)
}
