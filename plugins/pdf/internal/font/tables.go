package font

import (
	"embed"
	"encoding/binary"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

// tables holds Adobe's glyph list and character collections; see tables/LICENSE.
//
//go:embed tables/*.deflate
var tables embed.FS

func table(name string) []byte {
	file, err := tables.Open("tables/" + name + ".deflate")
	if err != nil {
		panic(err)
	}
	data, err := io.ReadAll(flate.NewReader(file))
	if err != nil {
		panic(err)
	}
	return data
}

// collections gives the text of each character id in Adobe's public collections.
var collections = map[string]func() []string{
	"CNS1": collection("CNS1"), "GB1": collection("GB1"), "Japan1": collection("Japan1"), "Korea1": collection("Korea1"),
}

func collection(name string) func() []string {
	return sync.OnceValue(func() (texts []string) {
		for data := table(name); len(data) > 0; {
			size, n := binary.Uvarint(data)
			// A variation selector only chooses among a character's shapes.
			text := strings.TrimRightFunc(string(data[n:][:size]), func(r rune) bool { return r >= 0xE0100 || r>>4 == 0xFE0 })
			texts, data = append(texts, text), data[n+int(size):]
		}
		return texts
	})
}

// glyphNames is made when the plugin starts, which the host does once for all calls.
var glyphNames = func() map[string]string {
	// These are from TeX's mathematical fonts.
	names := map[string]string{
		"angbracketleft": "⟨", "angbracketright": "⟩", "prime": "′", "bardbl": "∥", "lessmuch": "≪", "greatermuch": "≫",
		"negationslash": "\u0338", "mapsto": "↦", "epsilon1": "ϵ", "lscript": "ℓ", "minusplus": "∓", "similarequal": "≃",
		"circlecopyrt": "◯", "square": "□", "squaresolid": "■", "check": "✓", "triangleright": "▷", "visiblespace": "␣",
		"lessorequalslant": "⩽", "greaterorequalslant": "⩾", "star": "⋆", "floorleft": "⌊", "floorright": "⌋",
	}
	for line := range strings.SplitSeq(string(table("names")), "\n") {
		name, codes, _ := strings.Cut(strings.TrimSpace(line), ";")
		names[name] = fromHex(strings.ReplaceAll(codes, " ", ""), 4)
	}
	// The list has signs for these, but fonts mean the letters.
	names["Delta"], names["Omega"], names["mu"], names["dotlessj"] = "Δ", "Ω", "μ", "ȷ"
	return names
}()

// fromHex reads code points of so many digits each. It returns "" for anything else.
func fromHex(digits string, size int) (text string) {
	for ; len(digits) >= size; digits = digits[size:] {
		code, err := strconv.ParseUint(digits[:size], 16, 21)
		if err != nil {
			return ""
		}
		text += string(rune(code))
	}
	return text
}

// glyphText returns what a glyph name means, or nothing.
func glyphText(name string) string {
	const longest = 127
	if len(name) > longest {
		return ""
	}
	name, _, _ = strings.Cut(name, ".") // as in "a.sc"
	if first, rest, ok := strings.Cut(name, "_"); ok {
		return glyphText(first) + glyphText(rest)
	}
	if text := glyphNames[name]; text != "" && !meaningless(firstRune(text)) {
		return text
	}
	// Other sizes and styles of a sign, such as "summationdisplay" and "oneoldstyle".
	for _, variant := range []string{"display", "text", "big", "Big", "bigg", "Bigg", "oldstyle", "small", "sans", "serif"} {
		if plain, ok := strings.CutSuffix(name, variant); ok {
			return glyphNames[plain]
		}
	}
	if digits, ok := strings.CutPrefix(name, "uni"); ok {
		return fromHex(digits, 4)
	}
	if digits, ok := strings.CutPrefix(name, "u"); ok && len(digits) >= 4 {
		return fromHex(digits, len(digits))
	}
	return ""
}
