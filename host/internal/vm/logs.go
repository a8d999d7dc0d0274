package vm

import (
	"bytes"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// lineCost is what a line takes of the log limit beyond its text, which bounds
// the number of empty lines.
const lineCost = 16

// logsTruncated is the last line of a call that logged more than its limit.
var logsTruncated = abi.Log{Level: "warn", Text: "logs_truncated"}

var streamLevels = [...]string{1: "stdout", 2: "stderr"}

// logBook keeps a call's log lines until they fill their limit. The plugin
// cannot tell when that is.
type logBook struct {
	lines     []abi.Log
	room      uint64
	truncated bool
	// partial is the unfinished line of each stream.
	partial [len(streamLevels)][]byte
}

// add keeps a line, or as much of it as fits.
func (b *logBook) add(level string, line []byte) {
	if b.room < lineCost {
		b.truncated = true
		return
	}
	b.room -= lineCost
	if uint64(len(line)) > b.room {
		line, b.truncated = line[:b.room], true
	}
	b.room -= uint64(len(line))
	b.lines = append(b.lines, abi.Log{Level: level, Text: text(line)})
}

// write splits a stream into lines.
func (b *logBook) write(fd uint32, data []byte) {
	for len(data) > 0 && !b.truncated {
		line, rest, ended := bytes.Cut(data, []byte("\n"))
		b.partial[fd] = append(b.partial[fd], line[:min(uint64(len(line)), b.room+1)]...)
		if ended || uint64(len(b.partial[fd])) > b.room {
			b.flush(fd)
		}
		data = rest
	}
}

func (b *logBook) flush(fd uint32) {
	b.add(streamLevels[fd], b.partial[fd])
	b.partial[fd] = b.partial[fd][:0]
}

func (b *logBook) finish() []abi.Log {
	for fd := range uint32(len(b.partial)) {
		if len(b.partial[fd]) > 0 {
			b.flush(fd)
		}
	}
	if b.truncated {
		return append(b.lines, logsTruncated)
	}
	return b.lines
}

// text makes a plugin's bytes fit for a record.
func text(data []byte) string { return strings.ToValidUTF8(string(data), "\uFFFD") }
