package grounding

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

func digitAt(text string, at int) bool {
	r, _ := utf8.DecodeRuneInString(text[min(at, len(text)):])
	return unicode.IsDigit(r)
}

// startsFigures reports whether a number starts at a place, perhaps with its
// sign or its point.
func startsFigures(text string, at int) bool {
	r, size := utf8.DecodeRuneInString(text[at:])
	if r == '-' || r == '−' || r == '.' {
		return digitAt(text, at+size) && (at == 0 || strings.ContainsRune(" \t\n(:", rune(text[at-1])))
	}
	return unicode.IsDigit(r)
}

// readFigures reads digits, and the points and commas between them.
func readFigures(text string, start int) word {
	_, size := utf8.DecodeRuneInString(text[start:])
	end := start + size
	for digitAt(text, end) || digitAt(text, end+1) && (text[end] == '.' || text[end] == ',') {
		_, size = utf8.DecodeRuneInString(text[end:])
		end += size
	}
	figures := string(analysis.AppendFold(nil, strings.Replace(text[start:end], "−", "-", 1)))
	w := word{text: text[start:end], span: abi.Span{start, end}}
	w.setFigures(figures)
	return w
}

// withoutThousands drops a separator if it only groups thousands.
func withoutThousands(figures, separator string) string {
	groups := strings.Split(figures, separator)
	if strings.Trim(groups[0], "-0") == "" {
		return figures
	}
	for i, group := range groups[1:] {
		if decimals := strings.IndexAny(group, ".,"); decimals >= 0 && i == len(groups)-2 {
			group = group[:decimals]
		}
		if len(group) != 3 || strings.ContainsAny(groups[0], ".,") {
			return figures
		}
	}
	return strings.Join(groups, "")
}

// setFigures makes w a number. Its key ignores the sign, idle zeros, and
// whether the writer groups thousands with commas or with points.
func (w *word) setFigures(figures string) {
	w.kind, w.spelling = number, withoutThousands(figures, ",")
	whole, decimals, _ := strings.Cut(strings.ReplaceAll(withoutThousands(w.spelling, "."), ",", "."), ".")
	w.key = strings.TrimLeft(whole, "-0") + "#" + strings.TrimRight(decimals, "0")
}

// joinNumbers makes one word of "twenty-five", of "1.5 million" and of "$15".
func joinNumbers(words []word, text string) []word {
	joined := words[:0]
	for i := 0; i < len(words); {
		w, size := numberAt(words[i:])
		if size == 0 {
			w, size = words[i], 1
		}
		w.span = cover(words[i].span, words[i+size-1].span)
		w.text = text[w.span[0]:w.span[1]]
		joined, i = append(joined, w), i+size
	}
	return joined
}

func spellingAt(words []word, i int) string {
	if i >= len(words) {
		return ""
	}
	return words[i].spelling
}

// numberAt returns the number that words start with, and how many it takes.
func numberAt(words []word) (w word, size int) {
	if len(words) > 1 && words[1].kind == number && strings.Contains("$€£", words[0].spelling) {
		w.unit, size = words[0].spelling, 1
	}
	if words[size].kind == number {
		w.setFigures(words[size].spelling)
		size++
	} else if value, length := belowThousand(words); length > 0 {
		w.setFigures(strconv.Itoa(value))
		size = length
	} else {
		return w, 0
	}
	if places := scales[spellingAt(words, size)]; places > 0 {
		w.setFigures(scaled(w.spelling, places))
		size++
	}
	switch next := spellingAt(words, size); {
	case w.unit != "":
	case next == "per" && spellingAt(words, size+1) == "cent":
		w.unit, size = "%", size+2
	case units[next] != "":
		w.unit, size = units[next], size+1
	}
	return w, size
}

// belowThousand reads English words such as "two hundred and five".
func belowThousand(words []word) (value, size int) {
	value, size = belowHundred(words)
	if size == 0 || spellingAt(words, size) != "hundred" {
		return value, size
	}
	value, size = 100*value, size+1
	next := size
	if spellingAt(words, next) == "and" {
		next++
	}
	// "Between one hundred and two hundred" has two numbers.
	if rest, length := belowHundred(words[next:]); length > 0 && spellingAt(words, next+length) != "hundred" {
		return value + rest, next + length
	}
	return value, size
}

func belowHundred(words []word) (value, size int) {
	value, isNumeral := numerals[strings.ToLower(spellingAt(words, 0))]
	if !isNumeral {
		return 0, 0
	}
	next := 1
	if spellingAt(words, next) == "-" {
		next++
	} else if spellingAt(words, next+1) == "-" {
		return value, 1 // "twenty one-year terms"
	}
	if ones := numerals[spellingAt(words, next)]; value >= 20 && 0 < ones && ones < 10 {
		return value + ones, next + 1
	}
	return value, 1
}

// scaled moves the point of a number to the right.
func scaled(figures string, places int) string {
	whole, decimals, _ := strings.Cut(figures, ".")
	decimals += strings.Repeat("0", max(places-len(decimals), 0))
	return strings.TrimSuffix(strings.TrimLeft(whole+decimals[:places], "0")+"."+decimals[places:], ".")
}

// joinDates writes 2024-02-29 and "February 29, 2024" as "29 February 2024".
func joinDates(words []word) []word {
	joined := words[:0]
	for i := 0; i < len(words); i++ {
		date := words[i:min(i+5, len(words))]
		switch {
		case len(date) == 5 && isYear(date[0]) && date[1].key == "-" && monthOf(date[2]) > 0 && date[3].key == "-" && isDay(date[4]):
			year, named, day := date[0], date[2], date[4]
			named.kind, named.spelling = month, monthNames[monthOf(named)-1]
			named.key = named.spelling
			day.setFigures(strings.TrimPrefix(day.spelling, "0"))
			joined, i = append(joined, day, named, year), i+4
		case len(date) >= 4 && date[0].kind == month && isDay(date[1]) && date[2].key == "," && isYear(date[3]):
			joined, i = append(joined, date[1], date[0], date[3]), i+3
		default:
			joined = append(joined, words[i])
		}
	}
	return joined
}

func isYear(w word) bool { return w.kind == number && len(w.text) == 4 && w.unit == "" }
func isDay(w word) bool  { return w.kind == number && len(w.text) <= 2 && w.unit == "" }

// monthOf returns the month that two digits stand for, or zero.
func monthOf(w word) int {
	if place, err := strconv.Atoi(w.text); err == nil && len(w.text) == 2 && place <= len(monthNames) {
		return place
	}
	return 0
}
