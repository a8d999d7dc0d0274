package pdf

import (
	"encoding/hex"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"
)

// glyphs holds the common glyph names that follow no rule below.
var glyphs = table(`exclam ! quotedbl " numbersign # dollar $ percent % ampersand & quotesingle ' parenleft (
	parenright ) asterisk * plus + comma , hyphen - period . slash / zero 0 one 1 two 2 three 3 four 4 five 5 six 6
	seven 7 eight 8 nine 9 colon : semicolon ; less < equal = greater > question ? at @ bracketleft [ backslash \
	bracketright ] asciicircum ^ underscore _ braceleft { bar | braceright } asciitilde ~ quoteleft ‘ quoteright ’
	quotedblleft “ quotedblright ” quotesinglbase ‚ quotedblbase „ guillemotleft « guillemotright » guilsinglleft ‹
	guilsinglright › endash – emdash — ellipsis … bullet • daggerdbl ‡ section § paragraph ¶ periodcentered ·
	exclamdown ¡ questiondown ¿ sterling £ currency ¤ Euro € florin ƒ copyright © registered ® trademark ™ degree °
	ordfeminine ª ordmasculine º brokenbar ¦ logicalnot ¬ plusminus ± multiply × fraction ⁄ perthousand ‰ onehalf ½
	onequarter ¼ threequarters ¾ onesuperior ¹ twosuperior ² threesuperior ³ lessequal ≤ greaterequal ≥ notequal ≠
	approxequal ≈ equivalence ≡ similar ∼ infinity ∞ radical √ summation ∑ partialdiff ∂ element ∈ asteriskmath ∗
	arrowleft ← arrowright → angbracketleft ⟨ angbracketright ⟩ germandbls ß ae æ AE Æ oe œ OE Œ Thorn Þ Eth Ð
	lslash ł Lslash Ł dcroat đ Dcroat Đ dotlessi ı ff ff fi fi fl fl ffi ffi ffl ffl acute ´ circumflex ˆ dieresis ¨
	macron ¯ dotaccent ˙ ring ˚ cedilla ¸ hungarumlaut ˝ ogonek ˛ caron ˇ afii10023 Ё afii10071 ё afii61352 №`)

// accents holds the combining mark that each ending of a name stands for.
var accents = [][2]string{
	{"grave", "\u0300"}, {"acute", "\u0301"}, {"circumflex", "\u0302"}, {"tilde", "\u0303"}, {"macron", "\u0304"},
	{"breve", "\u0306"}, {"dotaccent", "\u0307"}, {"dieresis", "\u0308"}, {"ring", "\u030A"},
	{"hungarumlaut", "\u030B"}, {"caron", "\u030C"}, {"commaaccent", "\u0326"}, {"cedilla", "\u0327"}, {"ogonek", "\u0328"},
}

func table(pairs string) map[string]string {
	fields, table := strings.Fields(pairs), map[string]string{"space": " ", "nbspace": " "}
	for ; len(fields) > 0; fields = fields[2:] {
		table[fields[0]] = fields[1]
	}
	return table
}

// glyphText returns what a glyph name means, or nothing.
func glyphText(name string) string {
	name, _, _ = strings.Cut(name, ".") // as in "a.sc"
	if first, rest, ok := strings.Cut(name, "_"); ok && len(name) < 64 {
		return glyphText(first) + glyphText(rest)
	}
	if text, ok := glyphs[name]; ok {
		return text
	}
	if len(name) <= 1 {
		return name
	}
	for _, accent := range accents {
		if name[1:] == accent[0] {
			return norm.NFC.String(name[:1] + accent[1])
		}
	}
	if digits, ok := strings.CutPrefix(name, "uni"); ok {
		if data, err := hex.DecodeString(digits); err == nil {
			return decodeUTF16(data)
		}
	}
	if code, err := strconv.ParseUint(name[1:], 16, 21); err == nil && name[0] == 'u' && len(name) >= 5 {
		return string(rune(code))
	}
	if number, err := strconv.Atoi(strings.TrimPrefix(name, "afii")); err == nil {
		return cyrillic(number)
	}
	// Greek letters and many signs have the same names in HTML.
	if text := html.UnescapeString("&" + name + ";"); !strings.HasSuffix(text, ";") {
		return text
	}
	return ""
}

// cyrillic maps the numbers of the Russian alphabet, in which Ё follows Е.
func cyrillic(number int) string {
	for _, alphabet := range []struct{ first, letter int }{{10017, 'А'}, {10065, 'а'}} {
		if place := number - alphabet.first; 0 <= place && place <= 32 {
			if place > 6 {
				place--
			}
			return string(rune(alphabet.letter + place))
		}
	}
	return ""
}
