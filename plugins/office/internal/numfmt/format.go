package numfmt

import (
	"math"
	"strings"
)

// Builtin returns the code of a format that a file names only by number. The
// short date and the currencies depend on the computer that shows them, so the
// date is in ISO form, which nobody can misread, and they have no symbol.
func Builtin(id int) string {
	if code, found := builtin[id]; found {
		return code
	}
	if 27 <= id && id <= 36 || 50 <= id && id <= 58 || 71 <= id && id <= 81 { // of East Asia and Thailand
		return builtin[14]
	}
	return "General"
}

var builtin = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00",
	5: "#,##0;(#,##0)", 6: "#,##0;(#,##0)", 7: "#,##0.00;(#,##0.00)", 8: "#,##0.00;(#,##0.00)",
	9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
	18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm",
	32: "h:mm", 33: "h:mm:ss",
	37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
	41: "#,##0;(#,##0);-", 42: "#,##0;(#,##0);-", 43: "#,##0.00;(#,##0.00);-", 44: "#,##0.00;(#,##0.00);-",
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
	59: "0", 60: "0.00", 61: "#,##0", 62: "#,##0.00", 67: "0%", 68: "0.00%", 69: "# ?/?", 70: "# ??/??",
	75: "h:mm", 76: "h:mm:ss", 77: "yyyy-mm-dd h:mm", 78: "mm:ss", 79: "[h]:mm:ss", 80: "mm:ss.0",
}

// Overflow is what a spreadsheet shows for a value that does not fit its format.
const Overflow = "###"

// Text shows a text.
func (f *Format) Text(value string) string {
	if f.text == nil {
		return value
	}
	// A format can repeat the text, but that tells a reader nothing more.
	var shown strings.Builder
	for _, t := range f.text.tokens {
		if t.kind == textValue {
			t.text, value = value, ""
		}
		shown.WriteString(t.text)
	}
	return strings.TrimSpace(shown.String())
}

// Keeps reports whether a stored number shows just as it is spelled, as a small
// whole number does in the general format. That spares most cells any arithmetic.
func (f *Format) Keeps(stored string) bool {
	if !f.general || stored == "" || len(stored) > precision || stored[0] == '0' {
		return false
	}
	for i := range len(stored) {
		if stored[i] < '0' || stored[i] > '9' {
			return false
		}
	}
	return true
}

// Number shows a number, which counts days from the epoch if it is a date.
func (f *Format) Number(value float64, epoch Epoch) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Overflow
	}
	s, signed := f.choose(value)
	if s == nil {
		s = &plain
	}
	var shown string
	isZero := false
	switch {
	case s.has(calendar) || s.has(elapsed) || s.has(halfDay):
		if !signed {
			value = math.Abs(value)
		}
		return strings.TrimSpace(s.date(value, epoch))
	case s.has(digit) && s.has(slash) && s.fractionBar() > 0:
		shown, isZero = s.fraction(math.Abs(value))
	default:
		shown, isZero = s.number(math.Abs(value))
	}
	shown = strings.TrimSpace(shown)
	if value < 0 && signed && !isZero {
		return "-" + shown
	}
	return shown
}

var plain = Parse("General").numbers[0]

// choose returns the section for a value, and whether a minus sign must be added.
func (f *Format) choose(value float64) (s *section, signed bool) {
	for i := range f.numbers {
		s := &f.numbers[i]
		operator, limit := s.operator, s.limit
		switch last := i == len(f.numbers)-1; {
		case operator != "":
		case last:
			first := f.numbers[0]
			onlyNegative := i == 1 && (first.operator == "" || first.limit == 0 && first.operator[0] == '>')
			return s, !onlyNegative
		case i == 1:
			operator = "<"
		case len(f.numbers) == 2:
			operator = ">="
		default:
			operator = ">"
		}
		if strings.Contains(operator, "<") && value < limit || strings.Contains(operator, ">") && value > limit ||
			strings.Contains(operator, "=") && value == limit {
			onlyNegative := operator == "<" && limit <= 0 || operator == "<=" && limit < 0
			return s, !onlyNegative
		}
	}
	return nil, true
}
