package font

import (
	"strconv"
	"strings"

	standard "github.com/carlos7ags/folio/font"

	"github.com/spanseal/spanseal/plugins/internal/symbols"
)

// symbolsOf returns the encoding of a well-known font of symbols, or nil.
func symbolsOf(name string) []rune {
	family, _, _ := strings.Cut(strings.NewReplacer(" ", "", ",", "-").Replace(name), "-")
	switch family {
	case "zapfdingbats", "zapfdingbatsitc", "dingbats", "d050000l":
		return standard.StandardFontBuiltinEncoding("ZapfDingbats")
	case "symbolmt", "standardsyml", "standardsymbolsps":
		family = "symbol"
	case "wingdings2", "wingdings3":
		family = strings.Replace(family, "wingdings", "wingdings ", 1)
	}
	known := symbols.Named(family)
	if known == nil {
		return nil
	}
	encoding := make([]rune, 256)
	for code := ' '; code < 256; code++ {
		encoding[code] = firstRune(known.Decode(string(code)))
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
