package xmltree

import (
	"iter"
	"strconv"
	"strings"
)

// Attributes yields each attribute's name, without its prefix, and its value.
func (n Node) Attributes() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for a := n.attributes(); a.next() && yield(a.name, unescape(a.value)); {
		}
	}
}

// Attr returns the value of an attribute, or nothing.
func (n Node) Attr(name string) string {
	for a := n.attributes(); a.next(); {
		if a.name == name {
			return unescape(a.value)
		}
	}
	return ""
}

// Prefixed is like [Node.Attr], but tells r:id from id by asking for a prefix.
func (n Node) Prefixed(name string) string {
	for a := n.attributes(); a.next(); {
		if a.name == name && a.prefixed {
			return unescape(a.value)
		}
	}
	return ""
}

// Int returns an attribute that is a whole number of 32 bits, or the fallback.
func (n Node) Int(name string, fallback int) int { return Int(n.Attr(name), fallback) }

// Int reads a whole number of 32 bits, or returns the fallback.
func Int(value string, fallback int) int {
	if value == "" {
		return fallback
	}
	number, err := strconv.ParseInt(value, 10, 32)
	if err != nil {
		return fallback
	}
	return int(number)
}

// Is reports whether an attribute is true.
func (n Node) Is(name string) bool { return isTrue(n.Attr(name)) }

// IsNot reports whether an attribute is there, and false.
func (n Node) IsNot(name string) bool {
	value := n.Attr(name)
	return value != "" && !isTrue(value)
}

func isTrue(value string) bool { return value == "1" || value == "true" || value == "on" }

// Val returns the attribute "val", where Office Open XML keeps most settings.
func (n Node) Val() string { return n.Attr("val") }

// On reports whether a switch such as <w:b/> is there, and not turned off.
func (n Node) On() bool { return n.Exists() && !n.IsNot("val") }

// attributeScanner steps through the attributes of a tag.
type attributeScanner struct {
	rest        string
	name, value string
	prefixed    bool
}

func (n Node) attributes() attributeScanner {
	if n.tree == nil || n.tree.nodes[n.index].tagEnd <= 0 {
		return attributeScanner{}
	}
	node := &n.tree.nodes[n.index]
	return attributeScanner{rest: n.tree.source[node.end:node.tagEnd]}
}

func (a *attributeScanner) next() bool {
	s := trimSpace(a.rest)
	start, end := 0, 0
	for ; end < len(s) && s[end] != '=' && s[end] > ' '; end++ {
		if s[end] == ':' {
			start = end + 1
		}
	}
	quote := end
	for quote < len(s) && s[quote] != '"' && s[quote] != '\'' {
		quote++
	}
	if quote == len(s) {
		return false
	}
	length := strings.IndexByte(s[quote+1:], s[quote])
	if length < 0 {
		return false
	}
	a.name, a.prefixed = s[start:end], start > 0
	if s[:start] == "xmlns:" {
		a.name = s[:end] // lest xmlns:r be taken for an attribute r
	}
	a.value, a.rest = s[quote+1:quote+1+length], s[quote+length+2:]
	return true
}
