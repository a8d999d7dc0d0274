package font

import (
	"strconv"
	"strings"

	standard "github.com/carlos7ags/folio/font"
)

// symbolsOf returns the encoding of a well-known font of symbols, or nil. A code
// whose symbol is not known has zero.
func symbolsOf(name string) []rune {
	family, _, _ := strings.Cut(strings.NewReplacer(" ", "", ",", "-").Replace(name), "-")
	switch family {
	case "symbol", "symbolmt", "standardsyml", "standardsymbolsps":
		return standard.StandardFontBuiltinEncoding("Symbol")
	case "zapfdingbats", "zapfdingbatsitc", "dingbats", "d050000l":
		return standard.StandardFontBuiltinEncoding("ZapfDingbats")
	case "wingdings":
		return encodingOf(map[byte]rune{
			0x28: '☎', 0x2A: '✉', 0x4A: '☺', 0x4C: '☹', 0x6C: '●', 0x6E: '■', 0x6F: '☐', 0x70: '☐', 0x71: '❑', 0x72: '❒',
			0x75: '◆', 0x76: '❖', 0x78: '☒', 0x9F: '•', 0xA1: '○', 0xA7: '▪', 0xA8: '☐', 0xAB: '★', 0xD8: '➢',
			0xDF: '←', 0xE0: '→', 0xE1: '↑', 0xE2: '↓', 0xE8: '➔', 0xFB: '✗', 0xFC: '✓', 0xFD: '☒', 0xFE: '☑',
		})
	case "wingdings2":
		return encodingOf(map[byte]rune{0x4F: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0x97: '•', 0xA3: '☐'})
	case "wingdings3", "webdings":
		return encodingOf(nil)
	}
	return nil
}

func encodingOf(symbols map[byte]rune) []rune {
	encoding := make([]rune, 256)
	encoding[' '] = ' '
	for code, symbol := range symbols {
		encoding[code] = symbol
	}
	return encoding
}

// dingbatText serves the names, a17 to a26, of the ticks and crosses of
// ZapfDingbats, and those of its bullets and boxes.
func dingbatText(name string) string {
	number, _ := strconv.Atoi(strings.TrimPrefix(name, "a"))
	switch {
	case 17 <= number && number <= 26:
		return string('✑' + rune(number-17))
	case 71 <= number && number <= 75:
		return string([]rune("●❍■❏❑")[number-71])
	}
	return ""
}
