// Package symbols reads the fonts that draw a sign where a letter is stored: in
// Symbol, "50 mg" shows as 50 μg.
package symbols

import "strings"

// Programs store a symbol either at its code or at this much more.
const privateBase = 0xF000

const firstCode, lastCode = 0x20, 0xFF

// Font is a font of signs. Nil stands for any font of letters.
type Font struct{ characters []rune }

// Named returns the font of that name.
func Named(name string) *Font { return fonts[strings.ToLower(name)] }

// Decode returns what a text shows in the font. An unknown sign becomes U+FFFD.
func (f *Font) Decode(text string) string {
	if f == nil && strings.IndexByte(text, 0xEF) < 0 { // the first byte of U+F000 to U+FFFF
		return text
	}
	return strings.Map(func(r rune) rune {
		private := Private(r)
		if private {
			r -= privateBase
		}
		switch {
		case r <= firstCode || r > lastCode || f == nil && !private:
			return r
		case f == nil || f.characters == nil:
			return '\uFFFD'
		}
		return f.characters[r-firstCode]
	}, text)
}

// Private reports whether a character has a meaning only in a symbol font.
func Private(r rune) bool { return privateBase+firstCode <= r && r <= privateBase+lastCode }

// Mark returns a bullet if it says something, as a box or a tick does.
func Mark(bullet string) string {
	if !strings.ContainsAny(bullet, "☐☑☒□❑✓✔✗✘") {
		return ""
	}
	return bullet
}
