// Package officemath reads the equations of Microsoft Office.
package officemath

import (
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/equation"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// Spell writes an element such as m:oMath. The text of its
// runs comes from the caller, since each format has its own way to hide one.
func Spell(math xmltree.Node, run func(xmltree.Node) string) string {
	return office(run).content(math)
}

type office func(run xmltree.Node) string

func (o office) content(parent xmltree.Node) string {
	var text strings.Builder
	for child := range parent.Children() {
		text.WriteString(o.element(child))
	}
	return text.String()
}

func (o office) element(element xmltree.Node) string {
	name := element.Name()
	settings := element.Child(name + "Pr")
	part := func(name string) string { return o.content(element.Child(name)) }
	sign := func(name, fallback string) string {
		if setting := settings.Child(name); setting.Exists() {
			return setting.Val()
		}
		return fallback
	}
	if strings.HasSuffix(name, "Pr") || settings.Child("ctrlPr", "del").Exists() {
		return ""
	}
	switch name {
	case "del", "moveFrom":
		return ""
	case "r":
		return o(element)
	case "f":
		if sign("type", "") == "noBar" {
			return equation.Stacked(part("num"), part("den"))
		}
		return equation.Fraction(part("num"), part("den"))
	case "sSub", "sSup", "sSubSup":
		return equation.Scripts(part("e"), part("sub"), part("sup"))
	case "sPre":
		return layout.Apart + equation.Scripts("", part("sub"), part("sup")) + part("e")
	case "limLow":
		return equation.Scripts(part("e"), part("lim"), "")
	case "limUpp":
		return equation.Scripts(part("e"), "", part("lim"))
	case "nary":
		return equation.Scripts(sign("chr", "∫"), part("sub"), part("sup")) + " " + part("e")
	case "rad":
		return equation.Root(part("deg"), part("e"))
	case "d":
		return sign("begChr", "(") + o.join(element, "e", sign("sepChr", "|")) + sign("endChr", ")")
	case "func":
		return layout.Apart + part("fName") + layout.Apart + part("e")
	case "acc":
		return equation.Operand(part("e")) + sign("chr", "\u0302")
	case "bar":
		return equation.Operand(part("e")) + "\u0305"
	case "m":
		return o.join(element, "mr", "; ")
	case "mr":
		return o.join(element, "e", ", ")
	case "eqArr":
		return o.join(element, "e", "; ")
	case "oMathPara":
		return o.join(element, "oMath", layout.Break)
	case "phant":
		if settings.Child("show").IsNot("val") {
			return ""
		}
	}
	return o.content(element)
}

func (o office) join(parent xmltree.Node, name, separator string) string {
	var parts []string
	for child := range parent.All(name) {
		parts = append(parts, o.element(child))
	}
	return strings.Join(parts, separator)
}
