package xmltree

import (
	"iter"
	"strconv"
)

// Attributes yields each attribute's name, without its prefix, and its value.
func (n Node) Attributes() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for a := n.attributes(); a.next(); {
			if !yield(a.name(), a.value()) {
				return
			}
		}
	}
}

// Attr returns the value of an attribute, or nothing.
func (n Node) Attr(name string) string {
	for a := n.attributes(); a.next(); {
		if a.name() == name {
			return a.value()
		}
	}
	return ""
}

// Prefixed is like [Node.Attr], but tells r:id from id by asking for a prefix.
func (n Node) Prefixed(name string) string {
	for a := n.attributes(); a.next(); {
		if a.name() == name && a.nameStart > a.start {
			return a.value()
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

// attributeScanner steps through the attributes of a tag. It holds offsets, since
// to store a string costs several times as much.
type attributeScanner struct {
	tag string
	// The latest attribute is tag[start:valueEnd], like prefix:name="value.
	start, nameStart, nameEnd, valueStart, valueEnd int
}

func (n Node) attributes() attributeScanner {
	if n.tree == nil || n.tree.nodes[n.index].tagEnd <= 0 {
		return attributeScanner{}
	}
	node := &n.tree.nodes[n.index]
	return attributeScanner{tag: n.tree.source[node.end:node.tagEnd]}
}

func (a *attributeScanner) name() string  { return a.tag[a.nameStart:a.nameEnd] }
func (a *attributeScanner) value() string { return unescape(a.tag[a.valueStart:a.valueEnd]) }

func (a *attributeScanner) next() bool {
	s, at := a.tag, a.valueEnd+1
	for at < len(s) && s[at] <= ' ' {
		at++
	}
	if at >= len(s) {
		return false
	}
	a.start = at
	a.nameStart, a.nameEnd = scanName(s, at)
	if a.nameStart-at == len("xmlns:") && s[at] == 'x' && s[at:a.nameStart] == "xmlns:" {
		a.nameStart = at // lest xmlns:r be taken for an attribute r
	}
	for at = a.nameEnd; at < len(s) && s[at] != '"' && s[at] != '\''; {
		at++
	}
	a.valueStart = at + 1
	for end := at + 1; end < len(s); end++ {
		if s[end] == s[at] {
			a.valueEnd = end
			return true
		}
	}
	return false
}
