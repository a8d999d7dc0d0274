package report

import (
	"fmt"
	"html/template"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/unicode/bidi"

	"github.com/spanseal/spanseal/host/record"
)

// The most bytes that the page shows of one text.
const (
	mostProse   = 4000 // a question, a statement or a quote
	mostLine    = 500  // a name, a log line or a finding
	mostContext = 200  // on either side of a quote
)

// wording is what the template may call.
var wording = template.FuncMap{
	"prose":  func(text any) string { return clip(undirected(text), mostProse) },
	"line":   func(text any) string { return clip(undirected(text), mostLine) },
	"dir":    direction,
	"words":  func(code any) string { return strings.ReplaceAll(fmt.Sprint(code), "_", " ") },
	"number": func(n int) string { return humanize.Comma(int64(n)) },
	"fuel":   func(n uint64) string { return humanize.Comma(int64(n)) },
	"size":   humanize.IBytes,
	"count":  count,
	"short":  short,
	"grants": record.Capabilities,
}

// direction is that of most letters. A browser would go by the first, and so
// scramble Arabic that starts with a Latin name.
func direction(texts ...string) string {
	balance := 0
	for _, r := range strings.Join(texts, "") {
		switch properties, _ := bidi.LookupRune(r); properties.Class() {
		case bidi.L:
			balance--
		case bidi.R, bidi.AL:
			balance++
		}
	}
	if balance > 0 {
		return "rtl"
	}
	return "ltr"
}

// undirected drops the marks with which editors set the direction of a text, as
// the page sets that itself. Those that reverse letters stay, to be spelled out.
func undirected(text any) string {
	return strings.Map(func(r rune) rune {
		if (0x202a <= r && r <= 0x202c) || (0x2066 <= r && r <= 0x2069) {
			return -1
		}
		return r
	}, fmt.Sprintf("%s", text))
}

// spellOutControls writes out each character that is invisible or would show
// the text around it in another order. It is applied to the finished page, so
// that no text can miss it.
func spellOutControls(page []byte) []byte {
	plain := make([]byte, 0, len(page))
	for _, r := range string(page) {
		control := unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t'
		if control || (0x2028 <= r && r <= 0x202e) || (0x2066 <= r && r <= 0x2069) {
			plain = fmt.Appendf(plain, "[U+%04X]", r)
		} else {
			plain = utf8.AppendRune(plain, r)
		}
	}
	return plain
}

// clip shortens a text that is over a size, and says by how much.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	kept := strings.ToValidUTF8(text[:size], "")
	return fmt.Sprintf("%s… [%s more]", kept, count(len(text)-len(kept), "byte"))
}

// leadIn returns the last words before a quote, and leadOut the first after it.
// Each marks where it cuts.
func leadIn(text string) string {
	if len(text) <= mostContext {
		return strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	text = strings.ToValidUTF8(text[len(text)-mostContext:], "")
	return "…" + text[max(strings.IndexFunc(text[:len(text)/2], unicode.IsSpace), 0):]
}

func leadOut(text string) string {
	if len(text) <= mostContext {
		return strings.TrimRightFunc(text, unicode.IsSpace)
	}
	text = strings.ToValidUTF8(text[:mostContext], "")
	if at := strings.LastIndexFunc(text, unicode.IsSpace); at > mostContext/2 {
		text = text[:at] + " "
	}
	return text + "…"
}

// count returns "1 claim" or "2 claims".
func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// short returns enough of a run's id to find it by.
func short(id string) string { return fmt.Sprintf("%.12s", strings.TrimPrefix(id, record.RunIDPrefix)) }

// some is the part of a list that the page shows.
type some[T any] struct {
	Shown []T
	// Left counts the others.
	Left int
}

// add appends an item if fewer than most are shown, and else only counts it.
func (s *some[T]) add(most int, item func() T) {
	if len(s.Shown) < most {
		s.Shown = append(s.Shown, item())
	} else {
		s.Left++
	}
}

// Total counts the whole list.
func (s some[T]) Total() int { return len(s.Shown) + s.Left }

func first[T any](most int, items []T) some[T] {
	return some[T]{items[:min(most, len(items))], max(len(items)-most, 0)}
}
