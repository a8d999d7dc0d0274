package numfmt

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// precision is how many digits a spreadsheet shows at most.
const precision = 15

// decimal is the number 0.digits × 10^point. Rounding it, and not the binary
// number, makes 1.005 show as 1.01, as it does in a spreadsheet.
type decimal struct {
	digits string // without zeros at either end
	point  int
}

func toDecimal(value float64) decimal {
	if value == 0 {
		return decimal{}
	}
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], value, 'e', precision-1, 64) // d.ddde±xx
	power, _ := strconv.Atoi(string(text[precision+2:]))
	text[1] = text[0]
	return decimal{strings.TrimRight(string(text[1:precision+1]), "0"), power + 1}
}

// round keeps some places after the point, and rounds halves up.
func (d decimal) round(places int) decimal {
	keep := d.point + places
	switch {
	case keep >= len(d.digits):
		return d
	case keep < 0:
		return decimal{}
	case d.digits[keep] < '5':
		return decimal{strings.TrimRight(d.digits[:keep], "0"), d.point}
	}
	digits := []byte(strings.TrimRight(d.digits[:keep], "9"))
	if len(digits) == 0 {
		return decimal{"1", d.point + 1}
	}
	digits[len(digits)-1]++
	return decimal{string(digits), d.point}
}

// split returns the digits before and after the point, without needless zeros.
func (d decimal) split() (whole, part string) {
	switch {
	case d.digits == "":
		return "", ""
	case d.point <= 0:
		return "", strings.Repeat("0", -d.point) + d.digits
	case d.point >= len(d.digits):
		return d.digits + strings.Repeat("0", d.point-len(d.digits)), ""
	}
	return d.digits[:d.point], d.digits[d.point:]
}

// general shows all the digits, with an exponent if there would be too many zeros.
func (d decimal) general() string {
	const minPoint = -8
	suffix := ""
	if d.digits != "" && (d.point > precision || d.point < minPoint) {
		suffix, d.point = "E"+signed(d.point-1, 2), 1
	}
	whole, part := d.split()
	if whole == "" {
		whole = "0"
	}
	if part == "" {
		return whole + suffix
	}
	return whole + "." + part + suffix
}

func signed(number, width int) string {
	if number < 0 {
		return "-" + padded(-number, width)
	}
	return "+" + padded(number, width)
}

func padded(number, width int) string {
	digits := strconv.Itoa(number)
	for len(digits) < width {
		digits = "0" + digits
	}
	return digits
}

func index(tokens []token, k kind) int {
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.kind == k }); i >= 0 {
		return i
	}
	return len(tokens)
}

func count(tokens []token, k kind) (n int) {
	for _, t := range tokens {
		if t.kind == k {
			n++
		}
	}
	return n
}

// number shows a value that is not negative, and says whether it shows as zero.
func (s *section) number(value float64) (shown string, isZero bool) {
	d := toDecimal(value)
	if s.has(general) || !s.has(digit) {
		for _, t := range s.tokens {
			if t.kind == general {
				t.text = d.general()
			}
			shown += t.text
		}
		return shown, value == 0 || shown == ""
	}
	mantissa := s.tokens[:index(s.tokens, exponent)]
	before := mantissa[:index(mantissa, point)]
	after := mantissa[len(before):]
	grouped, scales := commas(mantissa, len(before))
	d.point += 2*count(s.tokens, percent) - 3*scales
	places, suffix := count(after, digit), ""
	if s.has(exponent) {
		var power int
		d, power = d.scientific(max(1, count(before, digit)), places)
		suffix = showPower(s.tokens[len(mantissa):], power)
	}
	d = d.round(places)
	whole, part := d.split()
	return fillWhole(before, whole, grouped) + fillPart(after, part) + suffix, d.digits == ""
}

// commas reports whether one stands between digits before the point, and
// counts those that follow the last digit on either side.
func commas(tokens []token, pointAt int) (grouped bool, scales int) {
	afterDigit := false
	for i, t := range tokens {
		switch {
		case t.kind == comma && afterDigit:
			scales++
		case t.kind == digit && scales > 0 && i < pointAt:
			grouped, scales = true, 0
		}
		afterDigit = t.kind == digit || afterDigit && t.kind == comma
	}
	return grouped, scales
}

// scientific takes out a power of ten that is a multiple of step.
func (d decimal) scientific(step, places int) (mantissa decimal, power int) {
	if d.digits == "" {
		return d, 0
	}
	for range 2 { // rounding can carry into another digit
		power = int(math.Floor(float64(d.point-1)/float64(step))) * step
		d = d.round(places - power)
	}
	return decimal{d.digits, d.point - power}, power
}

func showPower(tokens []token, power int) string {
	sign := ""
	if power < 0 {
		sign, power = "-", -power
	} else if tokens[0].text[1] == '+' {
		sign = "+"
	}
	return tokens[0].text[:1] + sign + fillWhole(tokens[1:], strconv.Itoa(power), false)
}

// fillWhole puts digits into their places from the right. The first place
// takes all that are left.
func fillWhole(tokens []token, digits string, grouped bool) string {
	reversed := make([]byte, 0, 32)
	first, written := index(tokens, digit), 0
	put := func(c byte) {
		if grouped && written > 0 && written%3 == 0 {
			reversed = append(reversed, ',')
		}
		reversed, written = append(reversed, c), written+1
	}
	for i, t := range slices.Backward(tokens) {
		switch {
		case t.kind == digit && digits != "":
			for more := true; more; more = i == first && digits != "" {
				put(digits[len(digits)-1])
				digits = digits[:len(digits)-1]
			}
		case t.kind == digit && t.text == "0":
			put('0')
		case t.kind != digit && (t.kind != comma || i < first):
			for j := len(t.text) - 1; j >= 0; j-- {
				reversed = append(reversed, t.text[j])
			}
		}
	}
	slices.Reverse(reversed)
	return string(reversed) + digits
}

// fillPart writes the point and puts digits into the places after it.
func fillPart(tokens []token, digits string) string {
	shown := make([]byte, 0, 32)
	for _, t := range tokens {
		switch {
		case t.kind == digit && digits != "":
			shown, digits = append(shown, digits[0]), digits[1:]
		case t.kind == comma || t.kind == digit && t.text != "0":
		default:
			shown = append(shown, t.text...)
		}
	}
	// A point without digits after it would read as the end of a sentence.
	if len(shown) > 0 && (len(shown) == 1 || shown[1] < '0' || shown[1] > '9') {
		shown = shown[1:]
	}
	return string(shown)
}
