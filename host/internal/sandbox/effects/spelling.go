package effects

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
)

// spelledLength returns the length of the prefix of text that spells want, or
// zero. Encoders differ in which characters they escape and how, so each
// character may be literal or escaped as in a URL, JSON or HTML. Case is
// ignored, because host and header names lose it.
func spelledLength(text, want string) int {
	if strings.HasPrefix(text, want) {
		return len(want)
	}
	rest := text
	for want != "" {
		if rest == "" {
			return 0
		}
		// The escape comes first: "%25" stands for "%", and also begins with it.
		if meaning, after := unescape(rest, want[0]); meaning != "" && strings.HasPrefix(want, meaning) {
			rest, want = after, want[len(meaning):]
		} else if lower(rest[0]) == lower(want[0]) {
			rest, want = rest[1:], want[1:]
		} else {
			return 0
		}
	}
	return len(text) - len(rest)
}

// unescape decodes the escape that text begins with, if any. Unless the escape
// character itself is expected, it also undoes a second round of escaping, as
// in a URL within a query or JSON within a string.
func unescape(text string, expected byte) (meaning, after string) {
	switch text[0] {
	case '+':
		return " ", text[1:]
	case '%':
		text = text[1:]
		if expected != '%' || strings.HasPrefix(text, "2525") {
			text = strings.TrimPrefix(text, "25")
		}
		if value, ok := parseHex(text, 2); ok {
			return string([]byte{byte(value)}), text[2:]
		}
	case '\\':
		if expected != '\\' {
			return unescapeJSON(trimBackslashes(text))
		}
		return unescapeJSON(text[1:])
	case '&':
		const longestEntity = len("&#x10FFFF;")
		if end := strings.IndexByte(text[:min(len(text), longestEntity)], ';') + 1; end > 0 {
			return html.UnescapeString(text[:end]), text[end:]
		}
	}
	return "", ""
}

// unescapeJSON decodes what follows a backslash.
func unescapeJSON(text string) (meaning, after string) {
	if text == "" {
		return "", ""
	}
	if i := strings.IndexByte(`"\/bfnrt`, text[0]); i >= 0 {
		return "\"\\/\b\f\n\r\t"[i : i+1], text[1:]
	}
	unit, ok := parseHex(text[1:], 4)
	if text[0] != 'u' || !ok {
		return "", ""
	}
	if !utf16.IsSurrogate(unit) {
		return string(unit), text[5:]
	}
	text = strings.TrimPrefix(trimBackslashes(text[5:]), "u")
	if low, ok := parseHex(text, 4); ok {
		return string(utf16.DecodeRune(unit, low)), text[4:]
	}
	return "", ""
}

// trimBackslashes drops as many as two rounds of JSON put before a character.
func trimBackslashes(text string) string {
	for range 3 {
		text = strings.TrimPrefix(text, `\`)
	}
	return text
}

func parseHex(text string, width int) (rune, bool) {
	if len(text) < width || !consistsOf(text[:width], digits+"abcdefABCDEF") {
		return 0, false
	}
	value, err := strconv.ParseUint(text[:width], 16, 16)
	return rune(value), err == nil
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
