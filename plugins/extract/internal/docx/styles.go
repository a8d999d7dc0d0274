package docx

import "strings"

// style is what a style means for the text.
type style struct{ heading, hidden, raised bool }

// setting is an element whose w:val attribute is its value.
type setting struct {
	Value string `xml:"val,attr"`
}

type styleSheet struct {
	Styles []struct {
		ID      string   `xml:"styleId,attr"`
		Name    setting  `xml:"name"`
		BasedOn setting  `xml:"basedOn"`
		Outline *setting `xml:"pPr>outlineLvl"`
		Vanish  *setting `xml:"rPr>vanish"`
		Strike  *setting `xml:"rPr>strike"`
		Align   *setting `xml:"rPr>vertAlign"`
	} `xml:"style"`
}

// resolve returns the styles by id. Ids are in the author's language, but the
// names of the built-in styles are always English.
func (sheet styleSheet) resolve() map[string]style {
	styles := map[string]style{}
	// A style may come before the one that it is based on.
	const inheritance = 4
	for range inheritance {
		for _, s := range sheet.Styles {
			resolved := styles[s.BasedOn.Value]
			if name := strings.ToLower(s.Name.Value); s.Outline != nil {
				resolved.heading = isHeadingLevel(s.Outline.Value)
			} else if name == "title" || strings.HasPrefix(name, "heading ") {
				resolved.heading = true
			}
			if s.Vanish != nil || s.Strike != nil {
				resolved.hidden = s.Vanish != nil && isOn(s.Vanish.Value) || s.Strike != nil && isOn(s.Strike.Value)
			}
			if s.Align != nil {
				resolved.raised = s.Align.Value == "superscript"
			}
			styles[s.ID] = resolved
		}
	}
	return styles
}

// isHeadingLevel is false for level nine, which is body text.
func isHeadingLevel(level string) bool { return level != "9" }

func isOn(value string) bool { return value != "0" && value != "false" && value != "off" }
