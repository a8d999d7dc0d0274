package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/spanseal/spanseal/host/record"
)

// screen is the only way to standard output and error. Documents and plugins
// supply much of what is printed, so it makes every string harmless unless the
// string is [styled].
type screen struct {
	file     *os.File
	progress *progress
	terminal bool
	colour   bool
	// failed is the first error in writing.
	failed error
}

// styled is text that has been made harmless, with escapes of our own.
type styled string

func newScreen(file *os.File, progress *progress) *screen {
	terminal := term.IsTerminal(int(file.Fd()))
	return &screen{file: file, progress: progress, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Write passes bytes through untouched.
func (s *screen) Write(data []byte) (n int, err error) {
	s.progress.aside(func() {
		if n, err = s.file.Write(data); s.failed == nil {
			s.failed = err
		}
	})
	return n, err
}

func (s *screen) line(format string, args ...any) {
	_, _ = s.Write([]byte(compose(format, args...) + "\n"))
}

// compose is fmt.Sprintf with harmless arguments.
func compose(format string, args ...any) styled {
	safe := make([]any, len(args))
	for i, arg := range args {
		safe[i] = arg
		if _, done := arg.(styled); !done {
			if kind := reflect.ValueOf(arg); !kind.CanInt() && !kind.CanUint() && !kind.CanFloat() {
				safe[i] = harmless(fmt.Sprint(arg))
			}
		}
	}
	return styled(fmt.Sprintf(format, safe...))
}

// dangerous reports whether a terminal could take r as an instruction, or show
// text around it in another order.
func dangerous(r rune) bool {
	return unicode.IsControl(r) || (0x202a <= r && r <= 0x202e) || (0x2066 <= r && r <= 0x2069) || r == 0x2028 || r == 0x2029
}

// harmless returns text as one line, with each control character spelled out.
func harmless(text string) string {
	var safe strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r' || r == '\t':
			safe.WriteByte(' ')
		case dangerous(r):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// json prints a value, indented on a terminal and otherwise on one line.
func (s *screen) json(value any) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.Multiline(s.terminal), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		s.failed = err
		return
	}
	// JSON itself escapes only ASCII's controls; the others stand in strings.
	risky := func(r rune) bool { return r > '~' && dangerous(r) }
	var safe []byte
	for at := bytes.IndexFunc(text, risky); at >= 0; at = bytes.IndexFunc(text, risky) {
		r, size := utf8.DecodeRune(text[at:])
		safe, text = fmt.Appendf(append(safe, text[:at]...), `\u%04x`, r), text[at+size:]
	}
	_, _ = s.Write(append(append(safe, text...), '\n'))
}

// paragraph prints text after a lead. A terminal gets it wrapped, under the
// lead's end; a pipe gets one line, for grep.
func (s *screen) paragraph(lead styled, text string) {
	text = harmless(strings.Join(strings.Fields(text), " "))
	columns, _, err := term.GetSize(int(s.file.Fd()))
	if err != nil || columns == 0 {
		s.line("%s%s", lead, text)
		return
	}
	indent := width(lead)
	room := max(min(columns, 100)-indent, 20)
	var line, piece string
	for state := -1; text != ""; line += piece {
		piece, text, _, state = uniseg.FirstLineSegmentInString(text, state)
		if line != "" && uniseg.StringWidth(line+strings.TrimRight(piece, " ")) > room {
			s.line("%s%s", lead, strings.TrimRight(line, " "))
			lead, line = styled(strings.Repeat(" ", indent)), ""
		}
	}
	s.line("%s%s", lead, line)
}

// table prints rows in aligned columns, under a header.
func (s *screen) table(header []string, rows [][]styled) {
	top := make([]styled, len(header))
	for i, name := range header {
		top[i] = s.dim(name)
	}
	rows = append([][]styled{top}, rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(string(cell) + strings.Repeat(" ", widths[i]-width(cell)+2))
		}
		s.line("%s", styled(strings.TrimRight(line.String(), " ")))
	}
}

// width returns the columns that text takes up.
func width(text styled) (columns int) {
	for i, part := range strings.Split(string(text), "\x1b[") {
		if i > 0 {
			_, part, _ = strings.Cut(part, "m")
		}
		columns += uniseg.StringWidth(part)
	}
	return columns
}

func (s *screen) style(code string, text any) styled {
	if !s.colour {
		return compose("%v", text)
	}
	return compose("\x1b["+code+"m%v\x1b[0m", text)
}

func (s *screen) bold(text any) styled    { return s.style("1", text) }
func (s *screen) dim(text any) styled     { return s.style("2", text) }
func (s *screen) bad(text any) styled     { return s.style("31", text) }
func (s *screen) good(text any) styled    { return s.style("32", text) }
func (s *screen) careful(text any) styled { return s.style("33", text) }

// count returns "1 claim" or "2 claims".
func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// short returns enough of an id or a digest to find it by.
func short[T ~string](id T) string {
	text := strings.TrimPrefix(string(id), record.RunIDPrefix)
	return text[:min(len(text), 12)]
}

// nearby returns a path from the working folder, if it lies within that.
func nearby(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
