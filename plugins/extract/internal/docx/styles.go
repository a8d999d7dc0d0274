package docx

import "strings"

// style is what a style means for the text.
type style struct{ heading, hidden, raised bool }

// definition holds the w:val of each element in a style, by its path.
type definition map[string]string

type styleSheet struct {
	ids         []string
	definitions []definition
}

func (sheet *styleSheet) add(path string, a attributes) {
	if path == "style" {
		sheet.ids, sheet.definitions = append(sheet.ids, a.get("styleId")), append(sheet.definitions, definition{})
	} else if setting, ok := strings.CutPrefix(path, "style/"); ok && len(sheet.ids) > 0 {
		sheet.definitions[len(sheet.definitions)-1][setting] = a.value()
	}
}

// resolve returns the styles by id. Ids are in the author's language, but the
// names of the built-in styles are always English.
func (sheet *styleSheet) resolve() map[string]style {
	styles := map[string]style{}
	// A style may come before the one that it is based on.
	const inheritance = 4
	for range inheritance {
		for i, d := range sheet.definitions {
			styles[sheet.ids[i]] = d.over(styles[d["basedOn"]])
		}
	}
	return styles
}

func (d definition) over(base style) style {
	if level, ok := d["pPr/outlineLvl"]; ok {
		base.heading = isHeadingLevel(level)
	} else if name := strings.ToLower(d["name"]); name == "title" || strings.HasPrefix(name, "heading ") {
		base.heading = true
	}
	vanish, vanishes := d["rPr/vanish"]
	if strike, strikes := d["rPr/strike"]; vanishes || strikes {
		base.hidden = vanishes && isOn(vanish) || strikes && isOn(strike)
	}
	if align, ok := d["rPr/vertAlign"]; ok {
		base.raised = align == "superscript"
	}
	return base
}

// isHeadingLevel is false for level nine, which is body text.
func isHeadingLevel(level string) bool { return level != "9" }

func isOn(value string) bool { return value != "0" && value != "false" && value != "off" }
