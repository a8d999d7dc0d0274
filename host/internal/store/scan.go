package store

import (
	"bufio"
	"bytes"
	"errors"
	"io"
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

// scanLog visits the events, each with its line, which lasts until the next. It
// passes over other lines, even damaged ones: a listing verifies nothing.
func (s *Store) scanLog(visit func(e event, line []byte)) error {
	view, err := s.ViewLog()
	if err != nil {
		return err
	}
	defer view.Close()
	lines := bufio.NewReaderSize(view, log.MaxLine)
	var decoder jsontext.Decoder
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if e, ok := parseEvent(&decoder, line); ok {
			visit(e, line[:len(line)-1])
		}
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
