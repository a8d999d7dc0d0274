package store

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/log"
)

// event is an entry of the log by which a run came or went.
type event struct {
	Time  time.Time
	Event log.Event
	ID    string
}

// span is where an entry lies in the log.
type span struct {
	offset int64
	length int
}

// scanLog visits the events from an offset on, and returns where to go on from.
// It passes over other lines, even damaged ones: a listing verifies nothing.
func (s *Store) scanLog(offset int64, visit func(event, span)) (int64, error) {
	view, err := s.ViewLog()
	if err != nil {
		return offset, err
	}
	defer view.Close()
	lines := bufio.NewReaderSize(io.NewSectionReader(view, offset, view.Size()-offset), log.MaxLine)
	var decoder jsontext.Decoder
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return offset, err
		}
		if e, ok := parseEvent(&decoder, line); ok {
			visit(e, span{offset, len(line) - 1})
		}
		offset += int64(len(line))
	}
}

// parseEvent reads only the start of an entry, as far as its caller.
func parseEvent(decoder *jsontext.Decoder, line []byte) (e event, ok bool) {
	decoder.Reset(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true))
	if start, _ := decoder.ReadToken(); start.Kind() != '{' {
		return e, false
	}
	for decoder.PeekKind() == '"' {
		name, _ := decoder.ReadValue()                                 // if this fails, so does the next
		name = line[int(decoder.InputOffset())-len(name):][:len(name)] // which outlasts that call
		value, err := decoder.ReadValue()
		if err != nil {
			return e, false
		}
		// These strings need no escapes.
		switch text := bytes.Trim(value, `"`); string(name) {
		case `"time"`:
			if e.Time.UnmarshalText(text) != nil {
				return e, false
			}
		case `"event"`:
			e.Event = log.Event(text)
		case `"run_id"`:
			e.ID = string(text)
		case `"repeat"`:
			return e, false
		case `"caller"`:
			return e, e.Event == log.Asked || e.Event == log.Removed || e.Event == log.SetAside
		}
	}
	return e, false
}

// backwardReader reads the log a block at a time, for one who goes from its end
// towards its start.
type backwardReader struct {
	file   io.ReaderAt
	block  []byte
	offset int64
}

// read returns bytes that last until the next call.
func (r *backwardReader) read(at span) ([]byte, error) {
	if at.length == 0 {
		return nil, nil
	}
	if end := at.offset + int64(at.length); at.offset < r.offset || end > r.offset+int64(len(r.block)) {
		size := min(end, log.MaxLine)
		r.offset, r.block = end-size, slices.Grow(r.block[:0], log.MaxLine)[:size]
		if _, err := r.file.ReadAt(r.block, r.offset); err != nil {
			return nil, err
		}
	}
	return r.block[at.offset-r.offset:][:at.length], nil
}
