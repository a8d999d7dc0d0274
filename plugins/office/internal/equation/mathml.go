package equation

import (
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// prescripts parts the scripts after a base from those before it.
const prescripts = "\x00"

// MathML spells an element of presentation MathML.
func MathML(element xmltree.Node) string {
	switch element.Name() {
	case "mi", "mo", "mn":
		return strings.TrimSpace(element.Text())
	case "mtext", "ms":
		return layout.Apart + element.Text() + layout.Apart
	case "mspace":
		return " "
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mprescripts":
		return prescripts
	}
	var parts []string
	previous := ""
	for child := range element.Children() {
		part := MathML(child)
		if previous == "mn" && child.Name() == "mn" && element.Name() == "mrow" {
			part = layout.Apart + part
		}
		parts, previous = append(parts, part), child.Name()
	}
	return combine(element, parts)
}

func combine(element xmltree.Node, parts []string) string {
	part := func(i int) string {
		if i < len(parts) {
			return parts[i]
		}
		return ""
	}
	switch element.Name() {
	case "mfrac":
		if element.Attr("linethickness") == "0" {
			return stacked(part(0), part(1))
		}
		return fraction(part(0), part(1))
	case "msub", "munder", "msubsup", "munderover":
		return scripts(part(0), part(1), part(2))
	case "msup", "mover":
		return scripts(part(0), "", part(1))
	case "mmultiscripts":
		if part(1) == prescripts {
			return layout.Apart + scripts("", part(2), part(3)) + part(0)
		}
		return layout.Apart + scripts("", part(4), part(5)) + scripts(part(0), part(1), part(2))
	case "msqrt":
		return root("", strings.Join(parts, ""))
	case "mroot":
		return root(part(1), part(0))
	case "mfenced":
		return fence(element, "open", "(") + strings.Join(parts, fence(element, "separators", ",")) + fence(element, "close", ")")
	case "mtable":
		return strings.Join(parts, "; ")
	case "mtr":
		return strings.Join(parts, ", ")
	}
	return strings.Join(parts, "")
}

// fence tells an attribute that is empty from one that is absent.
func fence(element xmltree.Node, attribute, fallback string) string {
	for name, value := range element.Attributes() {
		if name == attribute {
			return fmt.Sprintf("%.1s", value)
		}
	}
	return fallback
}
