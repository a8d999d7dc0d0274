// Package numfmt shows a cell's value in its number format (ECMA-376 part 1,
// 18.8.31), with the separators and names of US English.
package numfmt

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

type kind int

const (
	literal     kind = iota
	digit            // 0, # or ?
	point            // the decimal point
	comma            // a separator of thousands, or a scale by one thousand
	percent          // %
	exponent         // E+ or E-
	slash            // of a fraction, or in a date
	general          // the word General
	textValue        // @
	calendar         // a run of y, m, d, h or s, in lower case; minutes are n
	elapsed          // [h], [m] or [s]
	halfDay          // AM/PM or A/P
	denominator      // a fixed one
)

type token struct {
	kind kind
	text string
}

// section is one of the up to four parts of a format.
type section struct {
	tokens []token
	// operator and limit are a condition such as [>=1000].
	operator string
	limit    float64
	// kinds has a bit for each kind among the tokens.
	kinds uint
}

func (s *section) has(k kind) bool { return s.kinds&(1<<k) != 0 }

func (s *section) add(k kind, text string) {
	s.tokens, s.kinds = append(s.tokens, token{k, text}), s.kinds|1<<k
}

// Format is a parsed number format.
type Format struct {
	numbers []section
	text    *section
	general bool
}

// maxCode is longer than any format that Excel or LibreOffice accepts.
const maxCode = 1024

// Parse reads a format code. Whatever it does not know is shown as it stands.
func Parse(code string) *Format {
	if code == "" || len(code) > maxCode {
		code = "General"
	}
	code = withoutLocale(code)
	sections := []section{{}}
	for code != "" {
		if code[0] == ';' {
			sections, code = append(sections, section{}), code[1:]
		} else {
			code = sections[len(sections)-1].read(code)
		}
	}
	for i := range sections {
		sections[i].findMinutes()
	}
	f := &Format{numbers: sections, general: strings.EqualFold(code, "General")}
	if last := len(sections) - 1; last >= 3 || sections[last].has(textValue) {
		f.numbers, f.text = sections[:min(last, 3)], &sections[min(last, 3)]
	}
	return f
}

// withoutLocale replaces the formats that follow the settings of the computer
// that shows them.
func withoutLocale(code string) string {
	switch upper := strings.ToUpper(code); {
	case strings.HasPrefix(upper, "[$-F800]") || strings.HasPrefix(upper, "[$-X-SYSDATE]"):
		return "dddd, mmmm d, yyyy"
	case strings.HasPrefix(upper, "[$-F400]") || strings.HasPrefix(upper, "[$-X-SYSTIME]"):
		return "h:mm:ss AM/PM"
	}
	return code
}

var signs = map[byte]kind{'0': digit, '#': digit, '?': digit, '.': point, ',': comma, '%': percent, '/': slash, '@': textValue}

var words = []token{{general, "general"}, {halfDay, "am/pm"}, {halfDay, "a/p"}, {exponent, "e+"}, {exponent, "e-"}}

// read takes one token from the start of a code.
func (s *section) read(code string) (rest string) {
	for _, word := range words {
		if len(code) >= len(word.text) && strings.EqualFold(code[:len(word.text)], word.text) {
			s.add(word.kind, code[:len(word.text)])
			return code[len(word.text):]
		}
	}
	first, rest := cutRune(code)
	switch letter := strings.ToLower(first); {
	case first == `"`:
		first, rest, _ = strings.Cut(rest, `"`)
	case first == `\`:
		first, rest = cutRune(rest)
	case first == "_": // a space as wide as the next character
		_, rest = cutRune(rest)
		first = " "
	case first == "*": // the next character fills the cell
		_, rest = cutRune(rest)
		return rest
	case first == "[":
		first, rest, _ = strings.Cut(rest, "]")
		s.readBracket(first)
		return rest
	case strings.Contains("ymdhsebg", letter) || strings.HasPrefix(code, "aaa"):
		rest = strings.TrimLeft(code, letter+strings.ToUpper(letter)+first)
		s.addCalendar(letter, len(code)-len(rest))
		return rest
	case "1" <= first && first <= "9" && s.endsWithFractionBar():
		rest = strings.TrimLeft(code, "0123456789")
		s.add(denominator, code[:len(code)-len(rest)])
		return rest
	default:
		s.add(signs[code[0]], first)
		return rest
	}
	s.add(literal, first)
	return rest
}

func cutRune(text string) (first, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size], text[size:]
}

func (s *section) endsWithFractionBar() bool {
	return s.has(digit) && s.tokens[len(s.tokens)-1].kind == slash
}

// addCalendar gives the years of other calendars as Gregorian ones, without an era.
func (s *section) addCalendar(letter string, count int) {
	switch letter {
	case "g":
	case "e", "b":
		s.add(calendar, "yyyy")
	case "a":
		s.add(calendar, strings.Repeat("d", count))
	default:
		s.add(calendar, strings.Repeat(letter, count))
	}
}

// readBracket reads a currency, a condition or an elapsed time, and skips a colour.
func (s *section) readBracket(content string) {
	lower := strings.ToLower(content)
	switch {
	case content == "":
	case content[0] == '$':
		currency, _, _ := strings.Cut(content[1:], "-")
		s.add(literal, currency)
	case strings.ContainsAny(content[:1], "<=>"):
		limit := strings.TrimLeft(content, "<=>")
		s.operator = content[:len(content)-len(limit)]
		s.limit, _ = strconv.ParseFloat(strings.TrimSpace(limit), 64)
	case strings.ContainsAny(lower[:1], "hms") && strings.Trim(lower, lower[:1]) == "":
		s.add(elapsed, lower)
	}
}

// findMinutes renames each m that follows hours or comes before seconds.
func (s *section) findMinutes() {
	var previous *token
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.kind != calendar && t.kind != elapsed {
			continue
		}
		if previous != nil && previous.text[0] == 'h' {
			t.makeMinutes()
		}
		if previous != nil && t.text[0] == 's' {
			previous.makeMinutes()
		}
		previous = t
	}
}

func (t *token) makeMinutes() {
	if t.kind == calendar && (t.text == "m" || t.text == "mm") {
		t.text = strings.Repeat("n", len(t.text))
	}
}
