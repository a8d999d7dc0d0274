package style

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Look is how an element is shown.
type Look struct {
	inherited
	// Display and VerticalAlign are as declared, or empty.
	Display, VerticalAlign string
	// WordList is the mso-list with which Word and Outlook mark an item or its label.
	WordList string
	// Floats means that it is a block at the side of a line.
	Floats bool
	// Generated is set if the element has counters or content from a style sheet.
	Generated *Generated
}

// inherited is what passes to an element's children.
type inherited struct {
	// Absent means that the element takes no place on the page.
	Absent       bool
	Bold         bool
	Preformatted bool
	ListStyle    string
	// Font is the first choice of family.
	Font string

	// A child cannot undo erased, but it can the others.
	erased, invisible, tiny bool
	colour, background      colour
	variables               *scope
}

// Unseen reports whether the element's own text is hidden or struck out.
func (l *Look) Unseen() bool {
	return l.Absent || l.erased || l.invisible || l.tiny || l.colour.vanishesOn(l.background)
}

// Canvas returns what the root of a page inherits.
func Canvas() Look { return Look{inherited: inherited{colour: black, background: white}} }

// Look returns that of an element, given its parent's.
func (s *Sheet) Look(node *html.Node, parent *Look) Look {
	look := Look{inherited: parent.inherited}
	if look.Absent {
		return look
	}
	rules, own := s.matching(node), s.ownDeclarations(Attribute(node, "style"))
	if s.Incomplete { // any element may have other colours
		look.colour, look.background = unknown, unknown
	}
	look.variables = look.variables.with(rules, own)
	v := cascade(rules, "").with(own)
	for i := range v {
		v[i].value = look.variables.resolve(v[i].value)
	}
	look.applyDefaults(node, v)
	if v != nil {
		look.applyText(v)
		look.applyColours(v)
		// A page that is hidden as a whole waits for a script to show it.
		if node.DataAtom != atom.Html && node.DataAtom != atom.Body {
			look.applyHiding(v)
		}
	}
	look.Generated = generated(v, cascade(rules, "before"), cascade(rules, "after"))
	return look
}

// applyDefaults does what a browser's own style sheet and old attributes do.
func (l *Look) applyDefaults(node *html.Node, v values) {
	hidden := Has(node, "hidden") && Attribute(node, "hidden") != "until-found"
	switch node.DataAtom {
	case atom.Dialog:
		hidden = hidden || !Has(node, "open")
	case atom.Del:
		l.erased = true
	case atom.S, atom.Strike:
		l.erased = l.erased || v.of("text-decoration") == ""
	case atom.B, atom.Strong, atom.Th:
		l.Bold = true
	case atom.Pre, atom.Textarea, atom.Listing, atom.Xmp:
		l.Preformatted = true
	case atom.Sup:
		l.VerticalAlign = "super"
	case atom.Sub:
		l.VerticalAlign = "sub"
	case atom.Ol, atom.Ul, atom.Menu:
		l.ListStyle = ""
	case atom.A, atom.Button, atom.Input, atom.Select, atom.Mark, atom.Svg:
		l.colour = unknown
	case atom.Font:
		l.tiny = l.tiny && !Has(node, "size")
	}
	l.Absent = hidden && v.of("display") == ""
	for _, attribute := range node.Attr {
		switch attribute.Key {
		case "color", "text":
			l.colour = parseColour(strings.ToLower(attribute.Val))
		case "face":
			l.Font = firstFamily(attribute.Val)
		case "bgcolor":
			l.background = max(parseColour(strings.ToLower(attribute.Val)), unknown)
		}
	}
	if Has(node, "background") {
		l.background = unknown
	}
}

func (l *Look) applyText(v values) {
	l.Display, l.VerticalAlign = v.of("display"), cmp.Or(v.of("vertical-align"), l.VerticalAlign)
	l.Floats = isSet(v.of("float")) && l.Display == "block"
	if l.Floats {
		l.Display = "" // the text that follows stands beside it
	}
	// Books shift small text by its position.
	top, _ := pixels(v.of("top"))
	bottom, _ := pixels(v.of("bottom"))
	if v.of("position") == "relative" && v.of("font-size") != "" {
		if rise := bottom - top; rise >= 3 {
			l.VerticalAlign = "super"
		} else if rise <= -3 {
			l.VerticalAlign = "sub"
		}
	}
	l.Font, l.WordList = cmp.Or(firstFamily(v.of("font-family")), l.Font), v.of("mso-list")
	l.ListStyle = cmp.Or(v.of("list-style"), l.ListStyle)
	if space := v.of("white-space"); space != "" {
		l.Preformatted = strings.HasPrefix(space, "pre") || space == "break-spaces"
	}
	if weight := v.of("font-weight"); weight != "" && weight != "inherit" {
		l.Bold = strings.HasPrefix(weight, "bold") || len(weight) == 3 && weight >= "600"
	}
}

func firstFamily(families string) string {
	first, _, _ := strings.Cut(families, ",")
	return strings.Trim(first, `"' `)
}

func (l *Look) applyColours(v values) {
	if text := v.of("color"); text != "" && text != "inherit" {
		l.colour = parseColour(text)
	}
	if text := v.of("background"); text != "" && parseColour(text) != transparent {
		l.background = parseColour(text)
	}
	// A picture, or anything that the element is laid over, may be of any colour.
	if isSet(v.of("background-image")) || v.of("position") != "" && v.of("position") != "static" {
		l.background = unknown
	}
	if isSet(v.of("text-shadow")) || v.of("background-clip") == "text" {
		l.colour = unknown
	}
}

func isSet(value string) bool { return value != "" && value != "none" }

// offPage is how far to the left or top text is moved to hide it, in pixels.
const offPage = -999

func (l *Look) applyHiding(v values) {
	l.Absent = l.Absent || l.Display == "none"
	if visibility := v.of("visibility"); visibility != "" && visibility != "inherit" {
		l.invisible = visibility == "hidden" || visibility == "collapse"
	}
	if size, _, _ := strings.Cut(v.of("font-size"), "/"); size != "" && size != "inherit" {
		relative := strings.HasSuffix(size, "%") || strings.HasSuffix(size, "em") && !strings.HasSuffix(size, "rem")
		l.tiny = atMost(size, 1.5) || l.tiny && relative
	}
	faded := atMost(v.of("opacity"), 0.01) && !isSet(v.of("animation"))
	moved := atMost(v.of("left"), offPage) || atMost(v.of("top"), offPage) || atMost(v.of("text-indent"), offPage)
	boxed := v.of("overflow") == "hidden" && (atMost(v.of("height"), 1) || atMost(v.of("max-height"), 1) || atMost(v.of("width"), 1))
	clipped := strings.HasPrefix(v.of("clip"), "rect(") && strings.Trim(v.of("clip")[len("rect("):], "01px, )") == "" && !strings.Contains(v.of("clip"), "10") ||
		v.of("clip-path") == "inset(50%)" || v.of("clip-path") == "inset(100%)"
	struck := strings.Contains(v.of("text-decoration"), "line-through")
	l.erased = l.erased || faded || moved || boxed || clipped || struck
}
