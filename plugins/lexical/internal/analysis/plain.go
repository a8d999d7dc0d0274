package analysis

import "strings"

// Plain returns a text as it is read aloud: without the targets of links, tags
// or marks of emphasis, and with one space between words.
func Plain(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	spaced := false
	for i := 0; i < len(text); i++ {
		switch b, size := text[i], markupSize(text[i:]); {
		case size > 0:
			i += size - 1
			spaced = spaced || b != ']'
		case b == '*' || b == '`' || b == '[' || b == ']':
		case b <= ' ':
			spaced = true
		default:
			if spaced && plain.Len() > 0 {
				plain.WriteByte(' ')
			}
			plain.WriteByte(b)
			spaced = false
		}
	}
	return plain.String()
}
