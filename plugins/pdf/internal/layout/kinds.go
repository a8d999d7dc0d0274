package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/pdf/internal/font"
	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// body is what most of the text looks like.
type body struct {
	size        float64
	bold, fixed bool
}

// How many times the body's size makes a heading, and a note.
const larger, smaller = 1.14, 0.93

func bodyOf(pages []*page) body {
	// Letters by size in half points, apart for those of fixed pitch, which are often smaller.
	var sizes [2][128]int
	total, bold, fixed := 0, 0, 0
	for _, p := range pages {
		for _, piece := range p.pieces {
			n, pitch := len(piece.text), 0
			if piece.is(paint.Fixed) {
				fixed, pitch = fixed+n, 1
			}
			if piece.is(paint.Bold) {
				bold += n
			}
			sizes[pitch][int(min(2*piece.size+0.5, 127))] += n
			total += n
		}
	}
	b, counts := body{bold: 2*bold > total, fixed: 20*fixed > 19*total}, sizes[0][:]
	if b.fixed {
		counts = sizes[1][:]
	}
	// Notes and tables may outweigh the body, but headings never come near it.
	most := slices.Max(counts)
	for halves, n := range counts {
		if 2*n >= most && (n == most || n > 200) {
			b.size = float64(halves) / 2
		}
	}
	return b
}

func (body body) isCode(p *piece) bool { return p.is(paint.Fixed) && !body.fixed }

// classify decides what each paragraph is.
func (body body) classify(blocks []*block) {
	for i, b := range blocks {
		if b.kind != abi.Paragraph {
			continue
		}
		first := b.first()
		switch {
		case slices.ContainsFunc(b.lines, func(p *piece) bool { return p.is(paint.Field) }) || strings.ContainsRune("☐☑☒", firstRune(first.text)):
			b.kind = abi.Field
		case body.isHeading(b):
			b.kind, b.level = abi.Heading, body.rank(first)
		case i+1 < len(blocks) && isTerm(b, blocks[i+1], body):
			b.kind = abi.Term
		case !slices.ContainsFunc(b.lines, func(p *piece) bool { return !body.isCode(p) }):
			b.kind = abi.CodeBlock
		case markerOf(first.text) != "" && !b.last().hasLeader():
			b.kind = abi.Item
		}
	}
}

func (body body) isHeading(b *block) bool {
	first, last, letters := b.first(), b.last(), 0
	for _, l := range b.lines {
		letters += len(l.text)
	}
	if len(b.lines) > 3 || letters > 250 || last.hasLeader() || isBullet(markerOf(first.text)) || !strings.ContainsFunc(first.text, unicode.IsLetter) {
		return false
	}
	// "Do not smoke." in bold is a statement, and "Staff must not:" a lead-in.
	phrase := !strings.ContainsRune(".:,;。", lastRune(last.text))
	switch {
	case last.size > larger*body.size:
		return phrase || len(b.lines) == 1 && strings.Count(last.text, " ") < 4
	case !phrase || last.size < 0.85*body.size || letters > 120 || body.isCode(first) || b.isCaption():
		return false
	case first.is(paint.Bold) && last.is(paint.Bold) && !body.bold:
		return true
	}
	return len(b.lines) == 1 && letters < 60 && inCapitals(first.text)
}

func inCapitals(text string) bool {
	capitals := 0
	for _, r := range text {
		if unicode.IsLower(r) || strings.ContainsRune("_=(:", r) {
			return false
		}
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return capitals > 4 && 2*capitals > utf8.RuneCountInString(text)
}

// rank goes by a heading's own size and number alone, so that ranges of pages
// that are read apart agree. Ranks are ordered, but not consecutive.
func (body body) rank(heading *piece) int {
	rank := 1
	for _, size := range [...]float64{23, 19.5, 16.5, 15.2, 13.5, 12.5, 11.5, 10.5, 9.5} {
		if heading.size < size {
			rank++
		}
	}
	// Among headings of one size, those in capitals rank first. Those that are no
	// larger than the body then go by their numbers, and plain ones come last.
	const within = 8
	switch number, _, _ := strings.Cut(heading.text, " "); {
	case inCapitals(heading.text) && !isNumeric(number):
		return within * rank
	case heading.size > larger*body.size:
		return within*rank + 1
	case isNumeric(number):
		return within*rank + 1 + min(strings.Count(strings.TrimSuffix(number, "."), "."), within-3)
	}
	return within*rank + within - 1
}

// isTerm reports whether a short line stands over the indented text that defines it.
func isTerm(b, next *block, body body) bool {
	term, text := b.last(), next.first()
	left := next.last().start
	if len(b.lines) > 2 || b.full || next.kind != abi.Paragraph || body.isCode(text) || markerOf(b.first().text) != "" || markerOf(text.text) != "" {
		return false
	}
	whole := len(next.lines) > 1 || endsSentence(text.text) && text.start > term.start+2*term.size
	step := (term.base - text.base) / text.size
	return whole && !endsSentence(term.text) && 0 < step && step < 2 && left > term.start+term.size && math.Abs(left-text.start) < 1
}

const bullets = "•◦▪▫■●○‣∙⁃➢➤❖◆▶►⚫◼⧫⮚⭘"

// signs start items too. They stay in the text, since they may mean something.
const signs = "-–−*·→⇒⇨➔✓✔✗✘" + string(font.Unknown)

func isBullet(marker string) bool {
	r, size := utf8.DecodeRuneInString(marker)
	return size > 1 && size == len(marker) && strings.ContainsRune(bullets, r)
}

// markerOf returns the bullet, dash, box or number that starts an item, or "".
func markerOf(text string) string {
	if r, size := utf8.DecodeRuneInString(text); size > 1 && size < len(text) && strings.ContainsRune(bullets+"☐☑☒", r) {
		return text[:size]
	}
	const longest = 12
	end := strings.IndexByte(text[:min(len(text), longest)], ' ')
	if end <= 0 {
		return ""
	}
	marker := text[:end]
	if utf8.RuneCountInString(marker) == 1 && strings.Contains(signs, marker) {
		return marker
	}
	if c := marker[end-1]; c != '.' && c != ')' && c-'0' > 9 {
		return ""
	}
	name := strings.TrimPrefix(strings.TrimRight(marker, ".)"), "(")
	closed := !strings.HasSuffix(marker, name)
	switch {
	case name == "":
	case strings.Trim(name, "0123456789") == "" && closed && len(name) <= 3,
		strings.Trim(name, "0123456789.") == "" && strings.Contains(name, ".") && unicode.IsUpper(firstRune(text[end+1:])),
		closed && len(name) == 1 && unicode.IsLetter(rune(name[0])),
		closed && len(name) < 6 && (strings.Trim(name, "ivx") == "" || strings.Trim(name, "IVX") == ""):
		return marker
	}
	return ""
}
