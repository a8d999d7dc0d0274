package docx

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// control is a content control. Its content shows its state, but until it is
// filled in that is a prompt, for which one blank stands.
type control struct {
	isField, unfilled bool
	blank             string
}

var noControl control

func readControl(sdt xmltree.Node) (c control) {
	for property := range sdt.Child("sdtPr").Children() {
		switch property.Name() {
		case "checkbox", "dropDownList", "comboBox":
			c.isField = true
		case "showingPlcHdr":
			c.unfilled, c.blank = property.On(), layout.Blank
		}
	}
	if sdt.Child("sdtPr", "checkbox").Exists() && c.unfilled {
		c.blank = layout.Box(sdt.Child("sdtPr", "checkbox", "checked").On())
	}
	c.isField = c.isField || c.unfilled
	return c
}

// field is an open field. Its code comes first, and then perhaps a result.
type field struct {
	code      []byte
	form      xmltree.Node // the state of a legacy form field
	hasResult bool
	// inCode says that it lies within the code of another, and never shows.
	inCode bool
	// start is how many words came before it.
	start int
}

func (s *story) inCode() bool {
	return len(s.fields) > 0 && (!s.fields[len(s.fields)-1].hasResult || s.fields[len(s.fields)-1].inCode)
}

func (s *story) fieldMark(mark xmltree.Node, look layout.Look) {
	switch kind := mark.Attr("fldCharType"); {
	case kind == "begin":
		s.fields = append(s.fields, field{form: mark.Child("ffData"), inCode: s.inCode(), start: s.line.Words()})
	case len(s.fields) == 0:
	case kind == "separate":
		s.fields[len(s.fields)-1].hasResult = true
	case kind == "end":
		s.endField(look)
	}
}

// endField writes what a field shows if the file has no result for it.
func (s *story) endField(look layout.Look) {
	if len(s.fields) == 0 {
		return
	}
	f := s.fields[len(s.fields)-1]
	s.fields = s.fields[:len(s.fields)-1]
	if s.inCode() || !look.Shows() {
		return
	}
	s.line.Form = s.line.Form || f.form.Exists()
	if s.line.Words() > f.start {
		return
	}
	box, list := f.form.Child("checkBox"), f.form.Child("ddList")
	switch words := append(strings.Fields(string(f.code)), "", ""); {
	case box.Exists():
		checked := box.Child("checked")
		s.line.Add(layout.Box(checked.On() || !checked.Exists() && box.Child("default").On()), look)
	case list.Exists():
		s.line.Add(chosen(list), look)
	case f.form.Exists() || strings.EqualFold(words[0], "MACROBUTTON"):
		s.line.Add(layout.Blank, look)
	case strings.EqualFold(words[0], "SYMBOL"):
		code, _ := strconv.ParseUint(words[1], 0, 21)
		_, font, _ := strings.Cut(string(f.code), `"`)
		font, _, _ = strings.Cut(font, `"`)
		s.line.Add(symbol(font, code), look)
	case slices.Contains(drawnFields, strings.ToUpper(words[0])):
		s.line.Add(layout.Unknown, look)
		s.document.Unread(strings.ToUpper(words[0])+" fields", "the file does not store what they show")
	}
}

// drawnFields are worked out anew each time that they are shown.
var drawnFields = []string{"EQ", "AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "LISTNUM"}

func chosen(list xmltree.Node) string {
	entries := slices.Collect(list.All("listEntry"))
	index := list.Child("result").Int("val", list.Child("default").Int("val", 0))
	if index < 0 || index >= len(entries) || strings.TrimSpace(entries[index].Val()) == "" {
		return layout.Blank
	}
	return entries[index].Val()
}
