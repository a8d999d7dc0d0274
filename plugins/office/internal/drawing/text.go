// Package drawing reads DrawingML, in which Office Open XML keeps the text of
// shapes, the tables of slides, SmartArt and charts.
package drawing

import (
	"cmp"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/symbols"
	"github.com/spanseal/spanseal/plugins/office/internal/archive"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/numbering"
	"github.com/spanseal/spanseal/plugins/office/internal/officemath"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// Reader reads the drawings of one part.
type Reader struct {
	Document *layout.Document
	Part     archive.Part
	// Theme gives the colours that are called by name.
	Theme map[string]layout.Color
}

// settings are elements that each override those after them.
type settings []xmltree.Node

func (s settings) attr(name string) string {
	for _, element := range s {
		if value := element.Attr(name); value != "" {
			return value
		}
	}
	return ""
}

// child returns the first child of any of them whose name passes a test.
func (s settings) child(test func(name string) bool) xmltree.Node {
	for _, element := range s {
		for child := range element.Children() {
			if test(child.Name()) {
				return child
			}
		}
	}
	return xmltree.Node{}
}

func (s settings) named(name string) xmltree.Node {
	return s.child(func(other string) bool { return other == name })
}

func (s settings) font(name string) *symbols.Font {
	return symbols.Named(s.named(name).Attr("typeface"))
}

// Text reads a text body on paper of some colour. The list styles that it
// inherits come nearest first.
func (r Reader) Text(body xmltree.Node, paper layout.Color, inherited ...xmltree.Node) (blocks []layout.Block) {
	const maxLevel = 8
	styles := append(settings{body.Child("lstStyle")}, inherited...)
	var bullets bullets
	for paragraph := range body.All("p") {
		own := paragraph.Child("pPr")
		level := min(max(own.Int("lvl", 0), 0), maxLevel)
		format, runFormat := settings{own}, settings{{}}
		for _, style := range styles {
			if ofLevel := style.Child("lvl" + string('1'+rune(level)) + "pPr"); ofLevel.Exists() {
				format, runFormat = append(format, ofLevel), append(runFormat, ofLevel.Child("defRPr"))
			}
		}
		var line layout.Line
		r.runs(&line, paragraph, runFormat, paper)
		if line.Text() == "" && !line.Dropped {
			continue // an empty paragraph shows no bullet, and takes no number
		}
		label, isItem := bullets.next(format, level)
		block := layout.Block{}
		if isItem || level > 0 {
			block = layout.Block{Kind: abi.Item, Level: level + 1}
		}
		blocks = line.End(blocks, block, label)
	}
	return blocks
}

// runs writes a paragraph's text. The first place in format is for each run's own.
func (r Reader) runs(line *layout.Line, paragraph xmltree.Node, format settings, paper layout.Color) {
	write := func(line *layout.Line, run xmltree.Node) {
		format[0] = run.Child("rPr")
		text, look := run.Child("t").Text(), r.look(format, paper)
		if strings.ContainsFunc(text, symbols.Private) {
			text = decodePrivate(cmp.Or(format.font("sym"), look.Font), text)
		}
		line.Write(text, look)
	}
	for child := range paragraph.Children() {
		switch child.Name() {
		case "r", "fld":
			write(line, child)
		case "br":
			line.Add(layout.Break, layout.Look{})
		case "m":
			line.Add(officemath.Spell(child, func(run xmltree.Node) string {
				var inner layout.Line
				write(&inner, run)
				return inner.Spaced()
			}), layout.Look{})
		}
	}
}

// decodePrivate applies a run's font for symbols, which its letters do not use.
func decodePrivate(font *symbols.Font, text string) string {
	var decoded strings.Builder
	for _, r := range text {
		if symbols.Private(r) {
			decoded.WriteString(font.Decode(string(r)))
		} else {
			decoded.WriteRune(r)
		}
	}
	return decoded.String()
}

func (r Reader) look(format settings, paper layout.Color) layout.Look {
	fill, strike := format.child(isFill), format.attr("strike")
	look := layout.Look{
		Font:   format.font("latin"),
		Shift:  xmltree.Int(strings.TrimSuffix(format.attr("baseline"), "%"), 0),
		Struck: strike != "" && strike != "noStrike",
		Bold:   format.attr("b") == "1",
		Paper:  paper,
	}
	if highlight := format.named("highlight"); highlight.Exists() {
		look.Paper = r.Color(highlight)
	}
	// An outline or a shadow shows a text whatever fills it.
	if !Fill(format.named("ln")).First().Exists() && !format.named("effectLst").First().Exists() {
		look.Ink, look.Hidden = r.Color(fill), fill.Name() == "noFill" || fill.Find("alpha").Val() == "0"
	}
	return look
}

func isFill(name string) bool { return strings.HasSuffix(name, "Fill") }

// Fill returns the fill that the first of some properties has.
func Fill(properties ...xmltree.Node) xmltree.Node { return settings(properties).child(isFill) }

// Color returns the colour within an element, if it is a plain one.
func (r Reader) Color(parent xmltree.Node) layout.Color {
	switch color := parent.First(); {
	case color.First().Exists(): // it is lightened, darkened or transparent
		return 0
	case color.Name() == "schemeClr":
		return r.Theme[color.Val()]
	case color.Name() == "sysClr":
		return layout.RGB(color.Attr("lastClr"))
	case color.Name() == "srgbClr":
		return layout.RGB(color.Val())
	}
	return 0
}

// Theme reads the colours of a theme.
func Theme(theme archive.Part) map[string]layout.Color {
	colors := map[string]layout.Color{}
	for color := range theme.XML().Child("themeElements", "clrScheme").Children() {
		colors[color.Name()] = Reader{}.Color(color)
	}
	return colors
}

// bullets numbers the paragraphs of one text body.
type bullets [numbering.Depth]struct {
	scheme      string
	start, last int
}

func (b *bullets) next(format settings, level int) (label string, isItem bool) {
	bullet := format.child(func(name string) bool {
		return name == "buNone" || name == "buChar" || name == "buAutoNum" || name == "buBlip"
	})
	if bullet.Name() != "buAutoNum" {
		clear(b[level:])
		sign := format.font("buFont").Decode(bullet.Attr("char"))
		return symbols.Mark(sign), bullet.Exists() && bullet.Name() != "buNone"
	}
	clear(b[level+1:])
	open, scheme, start := &b[level], bullet.Attr("type"), bullet.Int("startAt", 1)
	if open.scheme != scheme || open.start != start {
		open.scheme, open.start, open.last = scheme, start, start-1
	}
	open.last++
	return schemeLabel(scheme, open.last), true
}

// schemeLabel spells a number in a scheme such as "alphaLcParenBoth".
func schemeLabel(scheme string, number int) string {
	formats := map[string]string{"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
	label := numbering.Spell(number, formats[scheme[:min(len(scheme), len("alphaLc"))]])
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + label + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return label + ")"
	case strings.HasSuffix(scheme, "Period"):
		return label + "."
	}
	return label
}
