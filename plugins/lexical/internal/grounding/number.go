package grounding

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// quantity is what is known of a number. Its value is figures × 10^exponent.
type quantity struct {
	figures  string
	exponent int
	// spelt is the value of a number written in words, so far.
	spelt int
	// unit is a place in units, and unitText how it is written.
	unit     int
	unitText string
	// limit is the key of the bound before it, and per that of the word which
	// makes it a rate.
	limit, per string
}

// setValue gives a number the key that every way of writing its value shares.
func (w *word) setValue(figures string, exponent int) {
	w.role, w.figures, w.exponent, w.key = number, figures, exponent, "0"
	unsigned := strings.TrimPrefix(figures, "-")
	if significant := strings.Trim(unsigned, "0"); significant != "" {
		exponent += len(unsigned) - len(strings.TrimRight(unsigned, "0"))
		w.key = figures[:len(figures)-len(unsigned)] + significant + "e" + strconv.Itoa(exponent)
	}
}

// digitRun returns the digits that start text, in ASCII, and their size in text.
func digitRun(text string) (run string, size int) {
	var digits []byte
	for _, c := range text {
		switch {
		case '0' <= c && c <= '9', 0x660 <= c && c <= 0x669, 0x6F0 <= c && c <= 0x6F9, 0xFF10 <= c && c <= 0xFF19:
			digits = append(digits, '0'+byte(c&15))
		case 0x966 <= c && c <= 0x96F:
			digits = append(digits, '0'+byte(c-0x966))
		default:
			return string(digits), size
		}
		size += utf8.RuneLen(c)
	}
	return string(digits), size
}

func startsWithDigit(text string) bool {
	_, size := digitRun(text[:min(len(text), utf8.UTFMax)])
	return size > 0
}

// digits reads the number in figures at start, if there is one.
func (r *reader) digits(start int) bool {
	figures, size := digitRun(r.text[start:])
	if size == 0 {
		return false
	}
	if r.date(start) {
		return true
	}
	end, point, compound := start+size, -1, false
	if before, ok := strings.CutSuffix(r.text[:start], "."); ok && opensNumber(before) {
		start, point = start-1, 0
	}
	for end < len(r.text) {
		separator, width := utf8.DecodeRuneInString(r.text[end:])
		group, size := digitRun(r.text[end+width:])
		grouping := len(group) == 3 && point < 0 && figures != "0" && r.groupsThousands(separator)
		decimal := separator == '.' || separator == '٫' || separator == ',' && r.language.decimalComma
		if size == 0 || !grouping && !decimal && !strings.ContainsRune(":/,", separator) {
			break
		}
		if !grouping {
			compound = compound || !decimal || point >= 0
			point = len(figures)
		}
		figures, end = figures+group, end+width+size
	}
	exponent := 0
	if point >= 0 {
		exponent = point - len(figures)
	}
	for _, minus := range [...]string{"-", "−"} {
		if before, ok := strings.CutSuffix(r.text[:start], minus); ok && opensNumber(before) {
			start, figures = len(before), "-"+figures
		}
	}
	w := word{span: abi.Span{start, end}}
	if w.setValue(figures, exponent); compound {
		// A time, a fraction or a version matches only itself.
		w.key, w.figures = r.text[start:end], ""
	}
	r.emit(w)
	return true
}

// opensNumber reports whether a sign or a point after text belongs to a number.
func opensNumber(text string) bool {
	c, _ := utf8.DecodeLastRuneInString(text)
	return text == "" || strings.ContainsRune(" \t\n([\":=$€£", c)
}

func (r *reader) groupsThousands(separator rune) bool {
	if r.language.decimalComma {
		return strings.ContainsRune(". '\u00A0\u202F", separator)
	}
	return strings.ContainsRune(",٬'\u00A0\u202F", separator)
}

// date reads 2024-02-29 as "29 February 2024", so that either matches the other.
func (r *reader) date(start int) bool {
	const size = len("2024-02-29")
	text := r.text[start:]
	if r.language != english || len(text) < size || text[4] != '-' || text[7] != '-' || startsWithDigit(text[size:]) {
		return false
	}
	year, _ := digitRun(text)
	day, _ := digitRun(text[8:])
	m, _ := strconv.Atoi(text[5:7])
	if len(year) != 4 || len(day) != 2 || m < 1 || m > len(months) {
		return false
	}
	parts := [3]word{1: {role: month, folded: months[m-1], key: months[m-1]}}
	parts[0].setValue(day, 0)
	parts[2].setValue(year, 0)
	for _, part := range parts {
		part.span = abi.Span{start, start + size}
		r.emit(part)
	}
	return true
}

// suffix reads the letters that are joined to a number: "21st", "1990s", "10kg".
func (r *reader) suffix(term analysis.Term) {
	term.Span[0] = r.at
	folded := analysis.AppendFold(nil, r.text[r.at:term.Span[1]])
	term.Word = string(folded)
	term.Stem = string(analysis.Stem(folded))
	switch {
	case term.Word == "st" || term.Word == "nd" || term.Word == "rd" || term.Word == "th":
	case units[term.Word] != 0 || scales[term.Word] != 0:
		r.word(term)
		return
	default:
		r.last().key += term.Word
	}
	r.absorb(term.Span[1])
}

// numeral reads an English word for a number, which may continue the last.
func (r *reader) numeral(term analysis.Term) bool {
	before := r.last()
	continues := before.role == number && before.figures != "" && r.follows(term.Span[0])
	scale, place := scales[term.Word], numerals[term.Word]
	value := max(place-1, (place-19)*10)
	switch {
	case scale == 0 && place == 0, continues && term.Word == "second" && before.spelt == 0:
		return false
	case continues && scale > 0:
		before.setValue(before.figures, before.exponent+scale)
		if before.spelt = 0; before.exponent == scale && scale <= 3 && !startsWithDigit(before.text) {
			before.spelt, _ = strconv.Atoi(before.figures + "000"[:scale])
		}
		r.absorb(term.Span[1])
	case continues && before.spelt > 0 && (before.spelt%100 == 0 || before.spelt%10 == 0 && before.spelt >= 20 && value < 10):
		before.spelt += value
		before.setValue(strconv.Itoa(before.spelt), 0)
		r.absorb(term.Span[1])
	default:
		w := word{folded: term.Word, span: term.Span}
		if scale > 0 {
			w.setValue("1", scale)
		} else {
			w.spelt = value
			w.setValue(strconv.Itoa(value), 0)
		}
		r.emit(w)
	}
	return true
}

// unitOf returns the place in units of a word, or zero.
//
//go:noinline
func unitOf(w *word) int {
	if unit := units[w.folded]; unit != 0 || len(w.folded) < 3 {
		return unit
	}
	return units[strings.TrimSuffix(w.folded, "s")]
}

// measure finds the unit, the bound and the rate of the number at i.
func (p passage) measure(i int) {
	w, before, after := &p[i], i-1, &p[i+1]
	if p[before].role == function && isSymbol(p[before].text) && p[before-1].role != number {
		w.unit, w.unitText = unitOf(&p[before]), p[before].text
		before--
	}
	if p[before].role == bound {
		w.limit = p[before].key
	}
	if unit := unitOf(after); unit != 0 && w.unit == 0 {
		w.unit, w.unitText = unit, after.text
		// Every spelling of a unit must match, and none is a name.
		if after.key = unitKey(unit); !isSymbol(after.text) {
			after.role = content
		}
		i++
	}
	if next := &p[i+1]; next.key == "per" || (next.folded == "a" || next.folded == "an") && unitOf(&p[i+2]) != 0 {
		if w.per = p[i+2].key; unitOf(&p[i+2]) != 0 {
			w.per = unitKey(unitOf(&p[i+2]))
		}
	}
}

//go:noinline
func unitKey(unit int) string { return "unit " + strconv.Itoa(unit) }

func isSymbol(text string) bool {
	c, _ := utf8.DecodeRuneInString(text)
	return c == '%' || c == '‰' || unicode.Is(unicode.Sc, c)
}
