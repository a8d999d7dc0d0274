package xlsx

import (
	"cmp"
	"slices"

	"github.com/spanseal/spanseal/plugins/internal/symbols"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/numfmt"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// style is a cell's format.
type style struct {
	format *numfmt.Format
	// look has the colour of the fill as its paper, if filled.
	look   layout.Look
	filled bool
}

type styles struct {
	cells []style
	theme map[string]layout.Color
}

func readStyles(root xmltree.Node, theme map[string]layout.Color) styles {
	s := styles{theme: theme}
	formats := map[int]*numfmt.Format{}
	for format := range root.Child("numFmts").All("numFmt") {
		formats[format.Int("numFmtId", -1)] = numfmt.Parse(format.Attr("formatCode"))
	}
	fonts, fills := slices.Collect(root.Child("fonts").All("font")), slices.Collect(root.Child("fills").All("fill"))
	for xf := range root.Child("cellXfs").All("xf") {
		id := xf.Int("numFmtId", 0)
		if formats[id] == nil {
			formats[id] = numfmt.Parse(numfmt.Builtin(id))
		}
		cell := style{format: formats[id], look: s.font(at(fonts, xf.Int("fontId", 0)))}
		fill := at(fills, xf.Int("fillId", 0)).First()
		pattern := fill.Attr("patternType")
		cell.filled = fill.Name() == "gradientFill" || pattern != "" && pattern != "none"
		if pattern == "solid" {
			cell.look.Paper = s.color(fill.Child("fgColor"))
		}
		s.cells = append(s.cells, cell)
	}
	return s
}

// at returns the zero value for an index that is out of range.
func at[T any](list []T, index int) (element T) {
	if 0 <= index && index < len(list) {
		return list[index]
	}
	return element
}

var general = numfmt.Parse("General")

func (s styles) cell(index int) style {
	if index < 0 || index >= len(s.cells) {
		return style{format: general}
	}
	return s.cells[index]
}

var alignments = map[string]int{"superscript": 1, "subscript": -1}

// font reads that of a cell, or of a run within one.
func (s styles) font(font xmltree.Node) layout.Look {
	return layout.Look{
		Font:   symbols.Named(cmp.Or(font.Child("name"), font.Child("rFont")).Val()),
		Shift:  alignments[font.Child("vertAlign").Val()],
		Ink:    s.color(font.Child("color")),
		Struck: font.Child("strike").On(),
		Bold:   font.Child("b").On(),
	}
}

var themeOrder = []string{"lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6"}

func (s styles) color(color xmltree.Node) layout.Color {
	if tint := color.Attr("tint"); tint != "" && tint != "0" {
		return 0
	}
	switch color.Attr("indexed") {
	case "0", "8":
		return layout.Black
	case "1", "9":
		return layout.White
	}
	return cmp.Or(s.theme[at(themeOrder, color.Int("theme", -1))], layout.RGB(color.Attr("rgb")))
}
