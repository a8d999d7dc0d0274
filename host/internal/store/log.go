package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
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

// span is where a line lies in the log.
type span struct {
	offset int64
	length int
}

// scanLog visits the events from an offset on, without their summaries, and
// returns where to go on from. It passes over lines that are not events.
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
	var e event
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return offset, err
		}
		if e = (event{Summary: e.Summary[:0]}); json.Unmarshal(line, &e) == nil {
			visit(event{Time: e.Time, Event: e.Event, ID: e.ID}, span{offset, len(line)})
		}
		offset += int64(len(line))
	}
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
