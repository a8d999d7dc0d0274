package analysis

import "strings"

// longestMarkup bounds the search for the end of a link or a tag, in bytes.
const longestMarkup = 400

// markupSize returns the size of the markup that opens text, or zero.
func markupSize(text string) int {
	const longestEntity = len("&thinsp;")
	if len(text) < len("<b>") {
		return 0
	}
	switch next := text[1]; {
	case text[0] == ']' && next == '(':
		return through(text, ')', longestMarkup)
	case text[0] == '{' && next == '%':
		return through(text, '}', longestMarkup)
	case text[0] == '&' && (next == '#' || 'a' <= next && next <= 'z'):
		if size := through(text, ';', longestEntity); !strings.Contains(text[:size], " ") {
			return size
		}
	case text[0] == '<' && (next == '/' || 'a' <= next && next <= 'z'):
		// A bare word in angle brackets is as often a placeholder, as "<port>".
		tag := text[:through(text, '>', longestMarkup)]
		if next == '/' || strings.Contains(tag, `="`) || tag == "<br>" {
			return len(tag)
		}
	}
	return 0
}

// through returns the size of text up to and including a byte, or zero if that
// does not come within limit.
func through(text string, end byte, limit int) int {
	return strings.IndexByte(text[:min(len(text), limit)], end) + 1
}
