package pdf

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	metrics "github.com/pdfcpu/pdfcpu/pkg/font"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// unknown stands for a glyph that the file gives no meaning. Leaving it out
// could change what a sentence says.
const unknown = "\uFFFD"

// font gives the text and width of each code.
type font struct {
	composite, vertical bool
	// height is an em in units of the font size. It is one but for Type 3 fonts.
	height           float64
	codes, toUnicode cmap
	fallback         func(code []byte) string
	width            func(code uint32, text string) float64
	low              [256]*character
	high             map[uint32]*character
}

type character struct {
	text string
	// width is in units of the font size.
	width float64
}

// next returns the first character of a shown string, and its size in bytes.
func (f *font) next(shown []byte) (*character, int) {
	size := 1
	if f.composite {
		size = f.codes.codeSize(shown)
	}
	code := codeOf(shown[:size])
	if code < uint32(len(f.low)) {
		if f.low[code] == nil {
			f.low[code] = f.character(shown[:size])
		}
		return f.low[code], size
	}
	if f.high[code] == nil {
		f.high[code] = f.character(shown[:size])
	}
	return f.high[code], size
}

func (f *font) character(code []byte) *character {
	text, ok := f.toUnicode.textOf(codeOf(code))
	if !ok {
		text = f.fallback(code)
	}
	if ok && text == "" { // a glyph that continues the one before
		return &character{"", f.width(codeOf(code), text)}
	}
	return &character{plain(text), f.width(codeOf(code), text)}
}

// plain undoes the choice of a glyph: ligatures, the joined forms of Arabic
// letters, and radicals that share a shape with a Han character.
func plain(text string) string {
	r, _ := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(r):
		return " "
	case r == 0xF0B7 || r == 0xF0A7: // Word's bullets, from symbol fonts
		return "•"
	case r == utf8.RuneError || unicode.IsControl(r) || unicode.Is(unicode.Co, r):
		return unknown
	case 0xFB00 <= r && r <= 0xFDFF, 0xFE70 <= r && r <= 0xFEFC, 0x2F00 <= r && r <= 0x2FDF:
		return norm.NFKC.String(text)
	}
	return text
}

func (f *file) font(object types.Object) *font {
	ref, shared := object.(types.IndirectRef)
	if shared && f.fonts[ref] != nil {
		return f.fonts[ref]
	}
	losses := f.losses
	dict := f.dict(object)
	toUnicode, _ := f.stream(dict["ToUnicode"])
	loaded := &font{height: 1, toUnicode: parseCMap(toUnicode), high: map[uint32]*character{}}
	if f.name(dict["Subtype"]) == "Type0" {
		f.loadComposite(loaded, dict)
	} else {
		f.loadSimple(loaded, dict)
	}
	// What a damaged file has lost of a font may have given its codes any meaning.
	if f.losses > losses || dict == nil && losses > 0 {
		loaded.fallback = func([]byte) string { return "" }
	}
	if shared {
		f.fonts[ref] = loaded
	}
	return loaded
}

func (f *file) loadSimple(loaded *font, dict types.Dict) {
	scale := 0.001
	widths, first := f.numbers(dict["Widths"]), int(f.number(dict["FirstChar"]))
	if matrix := f.numbers(dict["FontMatrix"]); len(matrix) == 6 && len(widths) > 0 {
		scale = matrix[0]
		// A font of bitmaps may have any unit, but its widest glyph is about an em.
		if widest := slices.Max(widths) * scale; widest > 3 || widest > 0 && widest < 0.2 {
			loaded.height = widest
		}
	}
	base := f.name(dict["BaseFont"])
	loaded.width = func(code uint32, text string) float64 {
		if i := int(code) - first; 0 <= i && i < len(widths) {
			return widths[i] * scale
		}
		return standardWidth(base, text) * scale
	}

	encoding, names := f.name(dict["Encoding"]), map[byte]string{}
	differences := f.dict(dict["Encoding"])
	if differences != nil {
		encoding = f.name(differences["BaseEncoding"])
	}
	if encoding == "" && dict["ToUnicode"] == nil {
		program, _ := f.stream(f.dict(dict["FontDescriptor"])["FontFile"])
		names = builtInNames(program)
	}
	var code byte
	for _, entry := range f.array(differences["Differences"]) {
		if name := f.name(entry); name != "" {
			names[code] = name
			code++
		} else {
			code = byte(int(f.number(entry)))
		}
	}
	symbols := strings.Contains(base, "Symbol") || strings.Contains(base, "Dingbats") || strings.Contains(base, "Wingdings")
	loaded.fallback = func(code []byte) string {
		// TeX names the glyphs of a bitmap font after their codes.
		if name, ok := names[code[0]]; ok && name != "a"+strconv.Itoa(int(code[0])) {
			return glyphText(name)
		}
		return baseText(encoding, code[0], symbols)
	}
}

func baseText(encoding string, code byte, symbols bool) string {
	switch {
	case symbols && code > '?':
		return ""
	case encoding == "MacRomanEncoding":
		return string(charmap.Macintosh.DecodeByte(code))
	case encoding == "WinAnsiEncoding" || code < utf8.RuneSelf:
		return string(charmap.Windows1252.DecodeByte(code))
	}
	// Adobe's standard encoding, from code 0xA1.
	upper := []rune("¡¢£⁄¥ƒ§¤'“«‹›ﬁﬂ\x00–†‡·\x00¶•‚„”»…‰\x00¿\x00`´ˆ˜¯˘˙¨\x00˚¸\x00˝˛ˇ—")
	if i := int(code) - 0xA1; 0 <= i && i < len(upper) {
		return string(upper[i])
	}
	return ""
}

// builtInNames reads the encoding in a Type 1 font: "dup 65 /A put".
func builtInNames(program []byte) map[byte]string {
	names := map[byte]string{}
	program, _, _ = bytes.Cut(program, []byte("eexec"))
	s := scanner{data: program}
	for operator := s.next(); operator != nil; operator = s.next() {
		if list := s.operands; string(operator) == "put" && len(list) == 2 && list[1].kind == nameToken {
			names[byte(int(list[0].number))] = string(list[1].text)
		}
	}
	return names
}

// standardWidth serves the fonts whose widths a file may leave out.
func standardWidth(name, text string) float64 {
	if !metrics.IsCoreFont(name) {
		name = "Helvetica"
	}
	r, _ := utf8.DecodeRuneInString(text)
	code, ok := charmap.Windows1252.EncodeRune(r)
	if !ok {
		code = 'n'
	}
	width, _ := metrics.CharWidth(context.Background(), name, rune(code)) // a core font has every width
	return float64(width)
}

// legacyEncodings gives the character set behind each family of named maps.
var legacyEncodings = [][2]string{
	{"UCS2", "utf-16be"}, {"UTF16", "utf-16be"}, {"RKSJ", "shift_jis"}, {"GB", "gb18030"}, {"B5", "big5"}, {"KSC", "euc-kr"}, {"EUC", "euc-jp"},
}

func (f *file) loadComposite(loaded *font, dict types.Dict) {
	name := f.name(dict["Encoding"])
	embedded, _ := f.stream(dict["Encoding"])
	loaded.composite, loaded.vertical, loaded.codes = true, strings.HasSuffix(name, "-V"), parseCMap(embedded)
	loaded.fallback = func([]byte) string { return "" }
	if i := slices.IndexFunc(legacyEncodings, func(e [2]string) bool { return strings.Contains(name, e[0]) }); i >= 0 {
		loadLegacy(loaded, legacyEncodings[i][1])
		return
	}

	var descendant types.Dict
	if list := f.array(dict["DescendantFonts"]); len(list) > 0 {
		descendant = f.dict(list[0])
	}
	standard := 1000.0
	if descendant["DW"] != nil {
		standard = f.number(descendant["DW"])
	}
	widths := f.widthRuns(f.array(descendant["W"]))
	loaded.width = func(id uint32, _ string) float64 {
		if r, ok := loaded.codes.rangeOf(id); ok {
			id += r.id - r.low
		}
		for _, run := range widths {
			if run.first <= id && id <= run.last {
				return run.widths[min(int(id-run.first), len(run.widths)-1)] / 1000
			}
		}
		return standard / 1000
	}
}

func loadLegacy(loaded *font, label string) {
	encoding, _ := charset.Lookup(label)
	loaded.fallback = func(code []byte) string {
		text, _ := encoding.NewDecoder().Bytes(code) // what it cannot decode becomes U+FFFD
		return string(text)
	}
	switch label {
	case "utf-16be":
		loaded.codes.spaces = []codeSpace{{[]byte{0xD8, 0, 0xDC, 0}, []byte{0xDB, 0xFF, 0xDF, 0xFF}}}
	case "shift_jis":
		loaded.codes.spaces = []codeSpace{{[]byte{0}, []byte{0x80}}, {[]byte{0xA0}, []byte{0xDF}}}
	default:
		loaded.codes.spaces = []codeSpace{{[]byte{0}, []byte{0x80}}}
	}
	// Widths go by character id, for which the file holds no map.
	loaded.width = func(_ uint32, text string) float64 {
		if len(text) == 1 {
			return standardWidth("", text) / 1000
		}
		return 1
	}
}

// widthRun gives the widths of consecutive ids: one each, or one for all.
type widthRun struct {
	first, last uint32
	widths      []float64
}

func (f *file) widthRuns(list types.Array) (runs []widthRun) {
	for len(list) >= 2 {
		first := uint32(f.number(list[0]))
		if f.array(list[1]) == nil && len(list) >= 3 {
			runs, list = append(runs, widthRun{first, uint32(f.number(list[1])), []float64{f.number(list[2])}}), list[3:]
			continue
		}
		if widths := f.numbers(list[1]); len(widths) > 0 {
			runs = append(runs, widthRun{first, first + uint32(len(widths)) - 1, widths})
		}
		list = list[2:]
	}
	return runs
}
