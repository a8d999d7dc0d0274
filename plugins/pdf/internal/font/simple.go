package font

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	standard "github.com/carlos7ags/folio/font"
	"golang.org/x/text/encoding/charmap"

	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
)

// loadSimple loads a font whose codes are single bytes.
func (f *Font) loadSimple(dict object.Value) {
	name := baseName(dict)
	f.symbols = symbolsOf(name)
	f.loadWidths(dict, name)

	encoding, descriptor := dict.Get("Encoding"), dict.Get("FontDescriptor")
	base, differences := encoding.Name()+encoding.Get("BaseEncoding").Name(), differencesOf(encoding)
	// Most fonts need neither, so their programs are read only on demand.
	builtIn := sync.OnceValue(func() map[byte]string { return builtInNames(descriptor) })
	embedded := sync.OnceValue(func() *trueType { return loadTrueType(descriptor) })
	ownCodes := descriptor.Get("Flags").Int()&symbolic != 0 && dict.Get("Subtype").Name() == "TrueType"
	renumbered := dict.Get("FirstChar").Int() < ' ' && dict.Get("LastChar").Int() < 255

	f.own = func(shown []byte) string {
		code := shown[0]
		glyph, named := differences[code]
		if !named && base == "" && builtIn() != nil {
			glyph, named = builtIn()[code], true
		}
		switch text := glyphText(glyph); {
		case text != "":
			return text
		case f.symbols != nil && !named:
			return string(0xF000 + rune(code))
		case name == "zapfdingbats":
			return dingbatText(glyph)
		// TeX names bitmaps after their codes, and its encodings agree only on ASCII.
		case named && (glyph != "a"+strconv.Itoa(int(code)) || code >= utf8.RuneSelf):
			return ""
		case base == "" && ownCodes && renumbered:
			return embedded().textOfCode(code)
		}
		return baseText(base, code)
	}
}

func differencesOf(encoding object.Value) map[byte]string {
	names, code := map[byte]string{}, byte(0)
	for _, entry := range encoding.Get("Differences").List() {
		if name := entry.Name(); name != "" {
			names[code] = name
			code++
		} else {
			code = byte(entry.Int())
		}
	}
	return names
}

func baseText(encoding string, code byte) string {
	switch {
	case code < ' ':
		return ""
	case encoding == "MacRomanEncoding":
		return string(charmap.Macintosh.DecodeByte(code))
	case encoding == "WinAnsiEncoding" && code == 0xAD:
		return "-"
	case encoding == "WinAnsiEncoding" || code < utf8.RuneSelf:
		return string(charmap.Windows1252.DecodeByte(code))
	}
	// Adobe's standard encoding, from code 0xA1.
	upper := []rune("¡¢£⁄¥ƒ§¤'“«‹›ﬁﬂ\x00–†‡·\x00¶•‚„”»…‰\x00¿\x00`´ˆ˜¯˘˙¨\x00˚¸\x00˝˛ˇ—" + strings.Repeat("\x00", 16) +
		"Æ\x00ª\x00\x00\x00\x00ŁØŒº\x00\x00\x00\x00\x00æ\x00\x00\x00ı\x00\x00łøœß")
	if i := int(code) - 0xA1; 0 <= i && i < len(upper) {
		return string(upper[i])
	}
	return ""
}

func (f *Font) loadWidths(dict object.Value, name string) {
	scale := 0.001
	widths, first := dict.Get("Widths").Numbers(), dict.Get("FirstChar").Int()
	if matrix := dict.Get("FontMatrix").Numbers(); len(matrix) == 6 && len(widths) > 0 {
		scale = matrix[0]
		// A font of bitmaps may have any unit, but its widest glyph is about an em.
		if widest := slices.Max(widths) * scale; widest > 3 || widest > 0 && widest < 0.2 {
			f.Height = widest
		}
	}
	usual := sync.OnceValue(func() []int { return standard.StandardFontByteWidths(standardName(name)) })
	f.width = func(code uint32, text string) float64 {
		if i := int(code) - first; 0 <= i && i < len(widths) {
			return widths[i] * scale
		}
		if f.symbols == nil {
			latin, ok := charmap.Windows1252.EncodeRune(firstRune(text))
			if !ok {
				latin = 'n'
			}
			code = uint32(latin)
		}
		return float64(usual()[code]) * scale
	}
}

// standardName returns the nearest of the fonts whose widths a file may leave out.
func standardName(name string) string {
	bold, italic := strings.Contains(name, "bold"), strings.Contains(name, "italic")
	switch times := strings.Contains(name, "times"); {
	case name == "symbol":
		return "Symbol"
	case name == "zapfdingbats":
		return "ZapfDingbats"
	case strings.Contains(name, "courier"):
		return "Courier"
	case times && bold && italic:
		return "Times-BoldItalic"
	case times && bold:
		return "Times-Bold"
	case times && italic:
		return "Times-Italic"
	case times:
		return "Times-Roman"
	case bold:
		return "Helvetica-Bold"
	}
	return "Helvetica"
}
