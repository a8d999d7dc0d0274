package equation

import (
	"fmt"
	"strings"
)

// Element is one of presentation MathML, from HTML or from XML. The zero value
// shows nothing.
type Element struct {
	Name       string
	Attributes map[string]string
	// Text is that of an element without children.
	Text     string
	Children []Element
}

// prescripts parts the scripts after a base from those before it.
const prescripts = "\x00"

// MathML spells an element. The result may hold [Apart].
func MathML(e Element) string {
	switch e.Name {
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mtext", "ms":
		return Apart + e.Text + Apart
	case "mspace":
		return " "
	case "mprescripts":
		return prescripts
	}
	if strings.Contains(e.Attributes["notation"], "strike") {
		return ""
	}
	if len(e.Children) == 0 {
		return strings.TrimSpace(e.Text)
	}
	parts := make([]string, len(e.Children))
	for i, child := range e.Children {
		parts[i] = MathML(child)
	}
	return strings.ReplaceAll(e.combine(parts), prescripts, "")
}

// combine spells an element whose children are spelled.
func (e Element) combine(parts []string) string {
	part := func(i int) string {
		if i < len(parts) {
			return parts[i]
		}
		return ""
	}
	switch e.Name {
	case "mfrac":
		if bar := e.Attributes["linethickness"]; strings.HasPrefix(bar, "0") && !strings.ContainsAny(bar, "123456789") {
			return Stacked(part(0), part(1))
		}
		return Fraction(part(0), part(1))
	case "msub", "munder", "msubsup", "munderover":
		return Scripts(e.base(part(0)), part(1), part(2))
	case "msup", "mover":
		return Scripts(e.base(part(0)), "", part(1))
	case "mmultiscripts":
		if part(1) == prescripts {
			return Apart + Scripts("", part(2), part(3)) + part(0)
		}
		return Apart + Scripts("", part(4), part(5)) + Scripts(part(0), part(1), part(2))
	case "msqrt":
		return Root("", e.row(parts))
	case "mroot":
		return Root(part(1), part(0))
	case "mfenced":
		return e.fence("open", "(") + strings.Join(parts, e.fence("separators", ",")) + e.fence("close", ")")
	case "mtable":
		return strings.Join(parts, "; ")
	case "mtr", "mlabeledtr":
		return strings.Join(parts, ", ")
	case "semantics", "maction":
		return part(0)
	}
	return e.row(parts)
}

// base brackets a row of several terms that has a script.
func (e Element) base(spelled string) string {
	if first := e.Children[0]; first.Name == "mrow" && len(first.Children) > 1 {
		return Operand(spelled)
	}
	return spelled
}

// row keeps numbers apart, and a fraction from the factor after it.
func (e Element) row(parts []string) string {
	var text strings.Builder
	for i, part := range parts {
		next := ""
		if i+1 < len(parts) && parts[i+1] != "" {
			next = e.Children[i+1].Name
		}
		switch name := e.Children[i].Name; {
		case part == "":
		case name == "mo" && part >= "\u2061" && part <= "\u2064": // these do not show
			part = Apart
		case name == "mn" && i > 0:
			part = Apart + part
		case name == "mfrac" && next != "" && next != "mo" && next != "mtext":
			part = Apart + "(" + part + ")"
		}
		text.WriteString(part)
	}
	return text.String()
}

// fence tells an attribute that is empty from one that is absent.
func (e Element) fence(attribute, fallback string) string {
	if value, ok := e.Attributes[attribute]; ok {
		return fmt.Sprintf("%.1s", value)
	}
	return fallback
}
