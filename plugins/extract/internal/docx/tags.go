package docx

import (
	"errors"
	"strings"

	"golang.org/x/net/html"
)

// handler receives the elements of a part by their names without prefix.
type handler interface {
	start(element string, attributes attributes)
	end(element string)
	characters(text string)
}

var errCutShort = errors.New("the XML is cut short")

// scan walks through XML. A body can be a hundred times the size of its file,
// and on that a general parser runs out of fuel.
func scan(xml string, h handler) error {
	for depth := 0; ; {
		open := strings.IndexByte(xml, '<')
		if open < 0 && depth == 0 {
			return nil
		} else if open < 0 || open == len(xml)-1 {
			return errCutShort
		}
		if open > 0 {
			h.characters(html.UnescapeString(xml[:open]))
		}
		xml = xml[open+1:]
		if xml[0] == '!' || xml[0] == '?' {
			var closed bool
			if xml, closed = skipSpecial(xml, h); !closed {
				return errCutShort
			}
			continue
		}
		element, nameEnd, end := splitTag(xml)
		if end == len(xml) {
			return errCutShort
		}
		closing := xml[0] == '/'
		if !closing {
			depth++
			h.start(element, attributes(xml[nameEnd:end]))
		}
		if closing || end > 0 && xml[end-1] == '/' {
			depth--
			h.end(element)
		}
		xml = xml[end+1:]
	}
}

// splitTag reads what follows a "<", and finds the ends of its name and of the tag.
func splitTag(xml string) (element string, nameEnd, end int) {
	if xml[0] == '/' {
		end = 1
	}
	nameStart := end
	for ; end < len(xml) && xml[end] > ' ' && xml[end] != '>' && xml[end] != '/'; end++ {
		if xml[end] == ':' {
			nameStart = end + 1
		}
	}
	nameEnd = end
	for quote := byte(0); end < len(xml) && (xml[end] != '>' || quote != 0); end++ {
		if c := xml[end]; c == quote {
			quote = 0
		} else if quote == 0 && (c == '"' || c == '\'') {
			quote = c
		}
	}
	return xml[nameStart:nameEnd], nameEnd, end
}

// skipSpecial passes a comment, an instruction or a CDATA section.
func skipSpecial(xml string, h handler) (rest string, closed bool) {
	if inner, ok := strings.CutPrefix(xml, "![CDATA["); ok {
		inner, rest, closed = strings.Cut(inner, "]]>")
		h.characters(inner)
		return rest, closed
	}
	if inner, ok := strings.CutPrefix(xml, "!--"); ok {
		_, rest, closed = strings.Cut(inner, "-->")
		return rest, closed
	}
	_, rest, closed = strings.Cut(xml[1:], "?>")
	return rest, closed
}

// attributes is the text of a tag after its name.
type attributes string

// value returns the w:val, or nothing.
func (a attributes) value() string {
	if _, rest, _ := strings.Cut(string(a), ":val="); rest != "" {
		value, _, _ := strings.Cut(rest[1:], rest[:1])
		return value
	}
	return ""
}
