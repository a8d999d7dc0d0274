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
	for i := range len(want) {
		if i == len(text) {
			return 0
		}
		// "%25" may be three characters or one, so each reading has to be tried.
		var buffer [4]reading
		for _, r := range readings(buffer[:0], text[i:]) {
			rest, ok := strings.CutPrefix(want[i:], r.meaning)
			if !ok || r.meaning == "" {
				continue
			}
			if length := spelledLength(r.after, rest); length > 0 || rest == "" {
				return len(text) - len(r.after) + length
			}
		}
		if lower(text[i]) != lower(want[i]) {
			return 0
		}
	}
	return len(want)
}

// reading is one thing that an escape may mean, and the text that follows it.
type reading struct{ meaning, after string }

// readings appends each way to decode the escape that text begins with. It may
// have been escaped twice, as a URL within a query or JSON within a string is.
func readings(all []reading, text string) []reading {
	switch text[0] {
	case '+':
		all = append(all, reading{" ", text[1:]})
	case '%':
		for _, percent := range []string{"%25", "%"} {
			rest, found := strings.CutPrefix(text, percent)
			if value, ok := parseHex(rest, 2); found && ok {
				all = append(all, reading{string([]byte{byte(value)}), rest[2:]})
				if value == '+' {
					all = append(all, reading{" ", rest[2:]})
				}
			}
		}
	case '\\':
		for count := len(text) - len(trimBackslashes(text)); count > 0; count-- {
			all = append(all, unescapeJSON(text[count:]))
		}
	case '&':
		const longestEntity = len("&#x10FFFF;")
		if end := strings.IndexByte(text[:min(len(text), longestEntity)], ';') + 1; end > 0 {
			all = append(all, reading{html.UnescapeString(text[:end]), text[end:]})
		}
	}
	return all
}

// unescapeJSON decodes what follows a backslash; to no meaning if it is not an escape.
func unescapeJSON(text string) reading {
	if text == "" {
		return reading{}
	}
	if i := strings.IndexByte(`"\/bfnrt`, text[0]); i >= 0 {
		return reading{"\"\\/\b\f\n\r\t"[i : i+1], text[1:]}
	}
	unit, ok := parseHex(text[1:], 4)
	if text[0] != 'u' || !ok {
		return reading{}
	}
	if !utf16.IsSurrogate(unit) {
		return reading{string(unit), text[5:]}
	}
	text = strings.TrimPrefix(trimBackslashes(text[5:]), "u")
	if low, ok := parseHex(text, 4); ok {
		return reading{string(utf16.DecodeRune(unit, low)), text[4:]}
	}
	return reading{}
}

// trimBackslashes drops as many as two rounds of JSON put before a character.
func trimBackslashes(text string) string {
	for range 3 {
		text = strings.TrimPrefix(text, `\`)
	}
	return text
}

func parseHex(text string, width int) (rune, bool) {
	if len(text) < width {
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
