package style

import (
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/rgb"
)

// colour is red, green and blue in a byte each, or a negative constant.
type colour int

const (
	white       colour = 0xFFFFFF
	black       colour = 0
	unknown     colour = -1
	transparent colour = -2
)

// parseColour knows the spellings in which text is made to vanish. Any other
// is unknown, and text in it counts as seen.
func parseColour(text string) colour {
	switch text {
	case "white":
		return white
	case "black":
		return black
	case "transparent", "none":
		return transparent
	}
	if digits, ok := strings.CutPrefix(text, "#"); ok {
		if len(digits) == 3 {
			digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
		}
		if value, err := strconv.ParseUint(digits, 16, 24); err == nil && len(digits) == 6 {
			return colour(value)
		}
	}
	name, arguments, _ := strings.Cut(text, "(")
	parts := strings.FieldsFunc(arguments, func(r rune) bool { return strings.ContainsRune(", /)", r) })
	if name != "rgb" && name != "rgba" || len(parts) < 3 || len(parts) > 4 {
		return unknown
	}
	if len(parts) == 4 && atMost(parts[3], 0) {
		return transparent
	}
	var c colour
	for _, part := range parts[:3] {
		value, err := strconv.ParseUint(part, 10, 8)
		if err != nil || len(parts) == 4 && parts[3] != "1" {
			return unknown
		}
		c = c<<8 | colour(value)
	}
	return c
}

// vanishesOn reports whether text of this colour cannot be told from its background.
func (c colour) vanishesOn(background colour) bool {
	if c < 0 || background < 0 {
		return c == transparent
	}
	return rgb.Alike(int(c), int(background))
}
