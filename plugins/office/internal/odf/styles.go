package odf

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/symbols"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// style is the properties that matter here, with those that it inherits.
type style map[string]string

// kept lists those properties, for each element that has some.
var kept = map[string][]string{
	"style": {"master-page-name", "list-style-name"},
	"text-properties": {
		"font-name", "font-family", "font-weight", "color", "background-color",
		"text-line-through-style", "text-line-through-type", "text-position", "text-outline", "display",
	},
	"paragraph-properties":    {"margin-left", "background-color"},
	"graphic-properties":      {"fill", "fill-color", "background-color", "run-through"},
	"page-layout-properties":  {"fill", "fill-color", "background-color"},
	"section-properties":      {"background-color"},
	"table-properties":        {"background-color", "display"},
	"table-row-properties":    {"background-color"},
	"table-cell-properties":   {"background-color"},
	"drawing-page-properties": {"visibility"},
}

type styleID struct{ family, name string }

type styles struct {
	elements map[styleID]xmltree.Node
	resolved map[styleID]style
	fonts    map[string]string
	outline  xmltree.Node
}

// readStyles reads the common styles, and the automatic ones of a part.
func readStyles(common, part xmltree.Node) *styles {
	s := &styles{map[styleID]xmltree.Node{}, map[styleID]style{}, map[string]string{}, common.Child("styles", "outline-style")}
	for _, group := range []xmltree.Node{common.Child("styles"), part.Child("automatic-styles")} {
		for element := range group.All("style") {
			s.elements[styleID{element.Attr("family"), element.Attr("name")}] = element
		}
		for element := range group.All("list-style") {
			s.elements[styleID{"list", element.Attr("name")}] = element
		}
	}
	for font := range part.Child("font-face-decls").Children() {
		s.fonts[font.Attr("name")] = font.Attr("font-family")
	}
	return s
}

func (s *styles) get(family, name string) style { return s.resolve(styleID{family, name}, 0) }

func (s *styles) ofShape(shape xmltree.Node) style {
	if graphic := s.get("graphic", shape.Attr("style-name")); graphic != nil {
		return graphic
	}
	return s.get("presentation", shape.Attr("style-name"))
}

func (s *styles) resolve(id styleID, depth int) style {
	const maxChain = 32
	if resolved, found := s.resolved[id]; found || depth > maxChain || !s.elements[id].Exists() {
		return resolved
	}
	element, resolved := s.elements[id], style{}
	maps.Copy(resolved, s.resolve(styleID{id.family, element.Attr("parent-style-name")}, depth+1))
	s.take(resolved, element)
	for properties := range element.Children() {
		s.take(resolved, properties)
	}
	s.resolved[id] = resolved
	return resolved
}

// take copies the properties of an element, and gives one name to those that say the same.
func (s *styles) take(into style, element xmltree.Node) {
	for name, value := range element.Attributes() {
		if !slices.Contains(kept[element.Name()], name) {
			continue
		}
		switch {
		case name == "font-name":
			name, value = "font-family", cmp.Or(s.fonts[value], value)
		case name == "text-line-through-type": // which may stand alone
			name, value = "text-line-through-style", cmp.Or(element.Attr("text-line-through-style"), value)
		case name == "background-color" && element.Name() == "text-properties":
			name = "highlight"
		}
		into[name] = value
	}
	if element.Is("use-window-font-color") {
		into["color"] = "auto"
	}
}

// behind returns the colour that the style puts behind its text, over some paper.
func (s style) behind(paper layout.Color) layout.Color {
	switch fill := s["fill"]; fill {
	case "solid":
		paper = layout.RGB(s["fill-color"])
	case "", "none":
	default:
		return 0
	}
	for _, color := range []string{s["background-color"], s["highlight"]} {
		if color != "" && color != "transparent" {
			paper = layout.RGB(color)
		}
	}
	return paper
}

// apply returns how text in the style looks, within text that looks so.
func (s style) apply(look layout.Look) layout.Look {
	if len(s) == 0 {
		return look
	}
	look.Paper = s.behind(look.Paper)
	if font := s["font-family"]; font != "" {
		look.Font = symbols.Named(strings.Trim(font, `'"`))
	}
	if weight := s["font-weight"]; weight != "" {
		look.Bold = weight == "bold" || xmltree.Int(weight, 0) >= 600
	}
	if color := s["color"]; color != "" {
		look.Ink = layout.RGB(color)
	}
	if s["text-outline"] == "true" {
		look.Ink = 0
	}
	if line := s["text-line-through-style"]; line != "" {
		look.Struck = line != "none"
	}
	if display := s["display"]; display != "" {
		look.Hidden = display == "none"
	}
	if position := s["text-position"]; position != "" {
		look.Shift = shift(position)
	}
	return look
}

// shift reads a position such as "super 58%" or "-33% 100%".
func shift(position string) int {
	const minPercent = 12 // less only evens out a line
	height, _, _ := strings.Cut(position, " ")
	percent, _ := strconv.ParseFloat(strings.TrimSuffix(height, "%"), 64)
	switch {
	case height == "super" || percent >= minPercent:
		return 1
	case height == "sub" || percent <= -minPercent:
		return -1
	}
	return 0
}

var pointsPer = map[string]float64{"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}

// points reads a length such as "1.5cm".
func points(length string) float64 {
	const maxLength = 1e6
	unit := max(0, len(length)-2)
	value, err := strconv.ParseFloat(length[:unit], 64)
	if err != nil || !(-maxLength < value && value < maxLength) {
		return 0
	}
	return value * pointsPer[length[unit:]]
}
