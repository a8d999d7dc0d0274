package docx

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/symbols"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// runFormat is the properties of a run that decide what it says.
type runFormat struct {
	font                 *symbols.Font
	align, position      int
	ink, highlight       layout.Color
	shading              shading
	hidden, bold         bool
	struck, doubleStruck bool
	outlined             bool
}

// shading is a background. Unless it is set, the one behind shows through.
type shading struct {
	set   bool
	color layout.Color
}

func readShading(element xmltree.Node) shading {
	if !element.Exists() {
		return shading{}
	}
	switch pattern, fill := element.Val(), element.Attr("fill"); pattern {
	case "solid":
		return shading{true, layout.RGB(element.Attr("color"))}
	case "", "nil", "clear":
		return shading{pattern != "nil" && fill != "" && fill != "auto", layout.RGB(fill)}
	}
	return shading{set: true}
}

func (s shading) over(paper layout.Color) layout.Color {
	if s.set {
		return s.color
	}
	return paper
}

func (f *runFormat) apply(properties xmltree.Node) {
	for p := range properties.Children() {
		switch p.Name() {
		case "rFonts":
			if font := p.Attr("ascii"); font != "" || p.Attr("asciiTheme") != "" {
				f.font = symbols.Named(font)
			}
		case "vertAlign":
			f.align = alignments[p.Val()]
		case "position":
			f.position = p.Int("val", 0)
		case "color":
			f.ink = layout.RGB(p.Val())
		case "highlight":
			f.highlight = highlights[p.Val()]
		case "shd":
			f.shading = readShading(p)
		case "vanish":
			f.hidden = p.On()
		case "strike":
			f.struck = p.On()
		case "dstrike":
			f.doubleStruck = p.On()
		case "b":
			f.bold = p.On()
		case "outline", "shadow", "emboss", "imprint":
			f.outlined = p.On()
		case "textOutline":
			f.outlined = f.outlined || p.Child("solidFill").Exists()
		}
	}
}

var alignments = map[string]int{"superscript": 1, "subscript": -1}

var highlights = map[string]layout.Color{
	"black": layout.Black, "white": layout.White, "yellow": layout.RGB("FFFF00"), "green": layout.RGB("00FF00"),
	"cyan": layout.RGB("00FFFF"), "magenta": layout.RGB("FF00FF"), "blue": layout.RGB("0000FF"), "red": layout.RGB("FF0000"),
	"darkBlue": layout.RGB("000080"), "darkCyan": layout.RGB("008080"), "darkGreen": layout.RGB("008000"),
	"darkMagenta": layout.RGB("800080"), "darkRed": layout.RGB("800000"), "darkYellow": layout.RGB("808000"),
	"darkGray": layout.RGB("808080"), "lightGray": layout.RGB("C0C0C0"),
}

func (f *runFormat) look(paper layout.Color) layout.Look {
	// A smaller shift, in half points, only evens out a line.
	const minShift = 3
	look := layout.Look{
		Font: f.font, Shift: f.align, Ink: f.ink, Paper: f.shading.over(paper),
		Hidden: f.hidden, Struck: f.struck || f.doubleStruck, Bold: f.bold,
	}
	if f.align == 0 && (f.position >= minShift || f.position <= -minShift) {
		look.Shift = f.position
	}
	if f.highlight != 0 {
		// The automatic colour adapts to shading, but not to a highlight.
		if look.Ink == 0 && look.Paper == layout.White {
			look.Ink = layout.Black
		}
		look.Paper = f.highlight
	}
	if f.outlined {
		look.Ink = 0
	}
	return look
}

// paragraphFormat is the properties of a paragraph that decide what it is.
type paragraphFormat struct {
	run runFormat
	// heading is its rank, or zero.
	heading         int
	title, contents bool
	list, listStyle string // a w:numId, and the style that gave it
	level           int    // in the list, or -1 if that goes by the style
	indent          int
	indented        bool
	shading         shading
}

func (f *paragraphFormat) apply(properties xmltree.Node) {
	const bodyText = 9
	for p := range properties.Children() {
		switch p.Name() {
		case "outlineLvl":
			f.heading = p.Int("val", bodyText) + 1
			if f.heading > bodyText || f.heading < 0 {
				f.heading = 0
			}
		case "numPr":
			if list := p.Child("numId"); list.Exists() {
				f.list, f.indented = list.Val(), false
			}
			f.level = p.Child("ilvl").Int("val", f.level)
		case "ind":
			if indent := p.Int("left", p.Int("start", -1)); indent >= 0 {
				f.indent, f.indented = indent, true
			}
		case "shd":
			f.shading = readShading(p)
		}
	}
}

// styles resolves a document's styles.
type styles struct {
	byID       map[string]xmltree.Node
	defaults   xmltree.Node
	normal     string
	paragraphs map[string]paragraphFormat
}

func readStyles(root xmltree.Node) *styles {
	s := &styles{byID: map[string]xmltree.Node{}, defaults: root.Child("docDefaults"), paragraphs: map[string]paragraphFormat{}}
	for style := range root.All("style") {
		s.byID[style.Attr("styleId")] = style
		if style.Attr("type") == "paragraph" && style.Is("default") {
			s.normal = style.Attr("styleId")
		}
	}
	return s
}

// chain returns a style after those that it is based on.
func (s *styles) chain(id string) (chain []xmltree.Node) {
	const maxChain = 32
	for style := s.byID[id]; id != "" && style.Exists() && len(chain) < maxChain; style = s.byID[id] {
		chain, id = append(chain, style), style.Child("basedOn").Val()
	}
	slices.Reverse(chain)
	return chain
}

// paragraph returns the format of a paragraph with those properties.
func (s *styles) paragraph(properties xmltree.Node) paragraphFormat {
	id := properties.Child("pStyle").Val()
	if id == "" || !s.byID[id].Exists() {
		id = s.normal
	}
	format, resolved := s.paragraphs[id]
	if !resolved {
		format = s.resolve(id)
		s.paragraphs[id] = format
	}
	format.apply(properties)
	return format
}

func (s *styles) resolve(id string) paragraphFormat {
	f := paragraphFormat{level: -1}
	f.run.apply(s.defaults.Child("rPrDefault", "rPr"))
	for _, style := range s.chain(id) {
		// Ids are in the author's language, but the built-in names are always English.
		name := strings.ToLower(style.Child("name").Val())
		if rank, ok := strings.CutPrefix(name, "heading "); ok {
			f.heading = max(0, xmltree.Int(rank, f.heading))
		}
		f.title = name == "title" || f.title && name != "subtitle"
		f.contents = f.contents || strings.HasPrefix(name, "toc ") && xmltree.Int(name[len("toc "):], 0) > 0
		if style.Child("pPr", "numPr").Exists() {
			f.listStyle = style.Attr("styleId")
		}
		f.apply(style.Child("pPr"))
		f.run.apply(style.Child("rPr"))
	}
	return f
}

// run returns the format of a run with those properties, in a paragraph's.
func (s *styles) run(paragraph runFormat, properties xmltree.Node) runFormat {
	if !properties.Exists() {
		return paragraph
	}
	format := paragraph
	if id := properties.Child("rStyle").Val(); id != "" {
		// What the paragraph's style and the run's both turn on is off.
		format.hidden, format.struck = false, false
		for _, style := range s.chain(id) {
			format.apply(style.Child("rPr"))
		}
		format.hidden, format.struck = format.hidden != paragraph.hidden, format.struck != paragraph.struck
	}
	format.apply(properties)
	return format
}
