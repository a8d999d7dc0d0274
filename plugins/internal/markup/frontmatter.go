package markup

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// frontMatter adds the YAML or TOML with which the text opens as furniture,
// hides it from the parser, and returns its title.
func (m *markdown) frontMatter() (title string) {
	start := leading(m.text, "\r\n")
	opening := m.restOfLine(start)
	fence, separator := string(m.at(opening)), ":"
	if fence == "+++" {
		separator = "="
	} else if fence != "---" {
		return ""
	}
	end, hasKey, inTitle := opening[1], false, false
	for raw := range bytes.Lines(m.text[end:]) {
		end += len(raw)
		text := strings.TrimRight(string(raw), " \t\r\n")
		key, value, isPair := strings.Cut(text, separator)
		key = strings.TrimRight(key, " ")
		switch {
		case text == fence || text == "...":
			if !hasKey {
				return ""
			}
			m.add(abi.Furniture, m.trim(abi.Span{start, end}), 0)
			for i := range end {
				m.text[i] = '\n'
			}
			return unquote(strings.TrimSpace(title))
		case text == "" || text[0] == '#':
		case isPair && key != "" && !strings.ContainsAny(key, " \t"):
			hasKey, inTitle = true, strings.EqualFold(key, "title") && title == ""
			if inTitle {
				title = strings.TrimLeft(value, " >|-")
			}
		case !hasKey:
			return "" // a thematic break, and then prose
		case inTitle && text[0] == ' ' && len(title) < 1000:
			title += text
		}
	}
	return ""
}

func unquote(value string) string {
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return strings.ReplaceAll(value[1:len(value)-1], "''", "'")
	}
	if unquoted, err := strconv.Unquote(value); err == nil {
		return unquoted
	}
	return value
}
