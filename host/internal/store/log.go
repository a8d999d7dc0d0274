package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/disk"
)

const (
	logFile    = logDir + "/runs.jsonl"
	maxSummary = 16 << 10
	maxLogLine = 4 * maxSummary
)

// What can happen to a run.
const (
	sealed   = "sealed"
	setAside = "set_aside"
	removed  = "removed"
)

// event is a line of the log.
type event struct {
	Time    time.Time      `json:"time"`
	Event   string         `json:"event"`
	ID      string         `json:"run_id"`
	Summary jsontext.Value `json:"summary,omitzero"`
}

func checkSummary(summary jsontext.Value) error {
	if summary != nil && (len(summary) > maxSummary || !summary.IsValid()) {
		return fmt.Errorf("the summary is not JSON of at most %d bytes", maxSummary)
	}
	return nil
}

// log appends events. They are durable once the log's path is synced.
func (s *Store) log(events ...event) error {
	lines := []byte{'\n'}
	for _, e := range events {
		line, err := json.Marshal(e)
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	return disk.Exclusively(s.path(logDir, "append.lock"), func() error {
		file, err := os.OpenFile(s.path(logFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, disk.PrivateFile)
		if err != nil {
			return err
		}
		if !torn(file) {
			lines = lines[1:]
		}
		_, err = file.Write(lines)
		return errors.Join(err, disk.Finish(file))
	})
}

// torn reports whether a crash or a full disk left the last line unfinished.
func torn(log *os.File) bool {
	size, err := log.Seek(0, io.SeekEnd)
	if err == nil && size == 0 {
		return false
	}
	var last [1]byte
	_, err = log.ReadAt(last[:], size-1)
	return err != nil || last[0] != '\n'
}

// span is where a summary lies in the log.
type span struct {
	offset int64
	length int
}

// scanLog visits the events from an offset on, with the places of their summaries,
// and returns where to go on from. It passes over lines that are not events.
func (s *Store) scanLog(offset int64, visit func(event, span)) (int64, error) {
	file, err := os.Open(s.path(logFile))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return offset, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	lines := bufio.NewReaderSize(file, maxLogLine)
	var decoder jsontext.Decoder
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return offset, err
		}
		if e, summary, ok := parseEvent(&decoder, line); ok {
			visit(e, span{offset + summary.offset, summary.length})
		}
		offset += int64(len(line))
	}
}

// parseEvent takes half the time of [json.Unmarshal], and tells where in the
// line the summary is.
func parseEvent(decoder *jsontext.Decoder, line []byte) (e event, summary span, ok bool) {
	decoder.Reset(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true))
	if start, _ := decoder.ReadToken(); start.Kind() != '{' {
		return e, summary, false
	}
	for decoder.PeekKind() == '"' {
		name, _ := decoder.ReadValue()                                 // if this fails, so does the next
		name = line[int(decoder.InputOffset())-len(name):][:len(name)] // which outlasts that call
		value, err := decoder.ReadValue()
		if err != nil {
			return e, summary, false
		}
		// The log's own strings need no escapes.
		switch text := bytes.Trim(value, `"`); string(name) {
		case `"time"`:
			if e.Time.UnmarshalText(text) != nil {
				return e, summary, false
			}
		case `"event"`:
			e.Event = string(text)
		case `"run_id"`:
			e.ID = string(text)
		case `"summary"`:
			summary = span{decoder.InputOffset() - int64(len(value)), len(value)}
		}
	}
	return e, summary, decoder.PeekKind() == '}'
}

// backwardReader reads the log a block at a time, for one who goes from its end
// towards its start.
type backwardReader struct {
	file   *os.File
	block  []byte
	offset int64
}

// read returns bytes that last until the next call.
func (r *backwardReader) read(at span) ([]byte, error) {
	if at.length == 0 {
		return nil, nil
	}
	if end := at.offset + int64(at.length); at.offset < r.offset || end > r.offset+int64(len(r.block)) {
		size := min(end, maxLogLine)
		r.offset, r.block = end-size, slices.Grow(r.block[:0], maxLogLine)[:size]
		if _, err := r.file.ReadAt(r.block, r.offset); err != nil {
			return nil, err
		}
	}
	return r.block[at.offset-r.offset:][:at.length], nil
}

// Removed returns when each run that is no longer here was removed on purpose.
func (s *Store) Removed() (map[string]time.Time, error) {
	gone := map[string]time.Time{}
	_, err := s.scanLog(0, func(e event, _ span) {
		if e.Event == removed && ValidID(e.ID) && !exists(s.path(runsDir, e.ID)) {
			gone[e.ID] = e.Time
		} else {
			delete(gone, e.ID)
		}
	})
	return gone, err
}
