package numfmt

import (
	"math"
	"strconv"
)

// fractionBar returns the index of a slash between digits, or zero.
func (s *section) fractionBar() int {
	bar := index(s.tokens, slash)
	if bar == 0 || bar >= len(s.tokens)-1 || s.tokens[bar-1].kind != digit {
		return 0
	}
	if next := s.tokens[bar+1].kind; next != digit && next != denominator {
		return 0
	}
	return bar
}

// fraction shows a value that is not negative, and says whether it shows as zero.
func (s *section) fraction(value float64) (shown string, isZero bool) {
	const maxValue, maxPlaces = 1e11, 7
	if value > maxValue {
		return Overflow, true
	}
	bar := s.fractionBar()
	start, end := bar, bar+1
	for start > 0 && s.tokens[start-1].kind == digit {
		start--
	}
	for end < len(s.tokens) && (s.tokens[end].kind == digit || s.tokens[end].kind == denominator) {
		end++
	}
	below, _ := strconv.Atoi(s.tokens[bar+1].text)
	if below <= 0 || below > 1e7 {
		below = bestDenominator(value-math.Floor(value), int(math.Pow10(min(end-bar-1, maxPlaces)))-1)
	}
	above := int(math.Round(value * float64(below)))
	isZero = above == 0
	before, whole := s.tokens[:start], ""
	mixed := count(before, digit) > 0
	if mixed && (above >= below || isZero) {
		whole, above = strconv.Itoa(above/below), above%below
	}
	shown = fillWhole(before, whole, count(before, comma) > 0)
	if above > 0 || !mixed {
		shown += strconv.Itoa(above) + "/" + strconv.Itoa(below)
	}
	return shown + fillWhole(s.tokens[end:], "", false), isZero
}

// bestDenominator returns that of the fraction nearest to a value below one,
// by the value's continued fraction.
func bestDenominator(value float64, limit int) int {
	miss := func(below int) float64 { return math.Abs(value - math.Round(value*float64(below))/float64(below)) }
	previous, current := 0, 1
	for rest := value; rest > 1e-9; {
		term, next := math.Modf(1 / rest)
		if most := (limit - previous) / current; int(term) > most {
			if other := previous + most*current; most > 0 && miss(other) < miss(current) {
				return other
			}
			break
		}
		previous, current, rest = current, previous+int(term)*current, next
	}
	return current
}
