// Package font says what text each code of a PDF font shows, and how wide it is.
package font

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spanseal/spanseal/plugins/pdf/internal/cmap"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
)

// Unknown stands for a glyph that the file gives no meaning. Leaving it out
// could change what a sentence says.
const Unknown = utf8.RuneError

// Font is a loaded font.
type Font struct {
	Vertical, Bold, Fixed bool
	// Height is an em in units of the font size. It is one but for Type 3 fonts.
	Height float64

	// codes is nil if each byte is a code.
	codes, toUnicode *cmap.Map
	// symbols is the encoding of a well-known font of symbols, or nil.
	symbols []rune
	// own gives the text of a code that toUnicode lacks, or "".
	own   func(code []byte) string
	width func(code uint32, text string) float64
	// short holds the characters seen so far whose codes are below 65,536, by
	// their two bytes, and long the others.
	short [256]*[256]*Character
	long  map[uint32]*Character
	// size is the bytes of every code, or zero if they differ.
	size int
}

// Character is what one code shows.
type Character struct {
	Text []rune
	// Width is in units of the font size.
	Width float64
}

// Load reads a font's dictionary. Nothing is known of a font that is missing.
func Load(file *object.File, dict object.Value) *Font {
	losses := file.Losses
	toUnicode, err := dict.Get("ToUnicode").Bytes()
	f := &Font{Height: 1, toUnicode: cmap.Parse(toUnicode), long: map[uint32]*Character{}, size: 1}
	described := dict
	if dict.Get("Subtype").Name() == "Type0" {
		described = dict.Get("DescendantFonts").At(0)
		f.loadComposite(dict, described)
		f.size = 2
		if len(f.codes.Spaces) > 0 {
			f.size = 0
		}
	} else {
		f.loadSimple(dict)
	}
	f.describe(baseName(dict), described.Get("FontDescriptor"))
	// What a damaged file has lost of a font may have given its codes any meaning.
	if file.Losses > losses || !dict.Exists() || err != nil && dict.Get("ToUnicode").IsStream() {
		f.own = func([]byte) string { return "" }
	}
	return f
}

// baseName returns a font's name in lower case, without the tag of a subset.
func baseName(dict object.Value) string {
	name := dict.Get("BaseFont").Name()
	return strings.ToLower(name[strings.IndexByte(name, '+')+1:])
}

// Flags of a font descriptor.
const (
	fixedPitch = 1 << 0
	symbolic   = 1 << 2
	forceBold  = 1 << 18
)

func (f *Font) describe(name string, descriptor object.Value) {
	flags := descriptor.Get("Flags").Int()
	f.Bold = flags&forceBold != 0 || descriptor.Get("FontWeight").Int() >= 600 ||
		containsAny(name, "bold", "black", "heavy", "demi", "-medi", "cmbx", "cmb10", "cmssbx", "sfbx", "sfsx") && !strings.Contains(name, "medium")
	// Fonts for Chinese and Japanese have a fixed pitch without being for code.
	f.Fixed = flags&fixedPitch != 0 && f.codes == nil ||
		containsAny(name, "mono", "courier", "consol", "menlo", "nimbusmon", "cmtt", "cmsltt", "sftt", "txtt", "t1xtt") && !strings.Contains(name, "monotype")
}

func containsAny(name string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

// Known is the short way for [Font.Next], small enough to be inlined. It gives
// nil unless the font's codes have one size, and this one has been seen.
func (f *Font) Known(shown []byte) (*Character, int) {
	var high byte
	if f.size == 0 || len(shown) < f.size {
		return nil, 0
	}
	if f.size == 2 {
		high = shown[0]
	}
	if block := f.short[high]; block != nil {
		return block[shown[f.size-1]], f.size
	}
	return nil, 0
}

// Next returns the first character of a shown string, and its size in bytes.
func (f *Font) Next(shown []byte) (*Character, int) {
	size := 1
	if f.codes != nil {
		size = f.codes.CodeSize(shown)
	}
	code := cmap.Code(shown[:size])
	if code > 0xFFFF {
		if f.long[code] == nil {
			f.long[code] = f.character(shown[:size])
		}
		return f.long[code], size
	}
	if f.short[code>>8] == nil {
		f.short[code>>8] = new([256]*Character)
	}
	known := &f.short[code>>8][byte(code)]
	if *known == nil {
		*known = f.character(shown[:size])
	}
	return *known, size
}

func (f *Font) character(code []byte) *Character {
	text, mapped := f.toUnicode.Text(cmap.Code(code))
	if mapped && text == "" { // a glyph that continues the one before
		return &Character{Width: f.width(cmap.Code(code), text)}
	}
	text = f.asSymbol(text)
	if meaningless(firstRune(text)) {
		if own := f.asSymbol(f.own(code)); own != "" {
			text = own
		}
	}
	return &Character{Plain(text), f.width(cmap.Code(code), text)}
}

// asSymbol mends the text of a font of symbols. Programs often give the Latin
// letter that has the same code, or that code in the private area: "m" for μ.
func (f *Font) asSymbol(text string) string {
	r := firstRune(text)
	private := r>>8 == 0xF0
	if f.symbols == nil || !private && (r > unicode.MaxLatin1 || unicode.IsSpace(r) || r < ' ' || r == 'µ') {
		return text
	}
	if !private && r > unicode.MaxASCII && slices.Contains(f.symbols, r) { // such as ×, which is meant
		return text
	}
	return string(f.symbols[byte(r)])
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func meaningless(r rune) bool {
	return r == Unknown || unicode.IsControl(r) && !unicode.IsSpace(r) || unicode.Is(unicode.Co, r)
}

// Plain undoes the choice of a glyph: ligatures, the joined forms of Arabic
// letters, and radicals that share a shape with a Han character.
func Plain(text string) []rune {
	var plain []rune
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			plain = append(plain, ' ')
		case r == 0xF0B7 || r == 0xF0A7: // Word's bullets, whatever font stands in
			plain = append(plain, '•')
		case meaningless(r):
			plain = append(plain, Unknown)
		case 0xFB00 <= r && r <= 0xFDFF, 0xFE70 <= r && r <= 0xFEFC, 0x2F00 <= r && r <= 0x2FDF:
			plain = append(plain, []rune(norm.NFKC.String(string(r)))...)
		default:
			plain = append(plain, r)
		}
	}
	if text == "" {
		return []rune{Unknown}
	}
	return plain
}
