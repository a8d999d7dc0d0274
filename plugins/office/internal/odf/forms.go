package odf

import (
	"cmp"
	"strings"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// readForms notes the controls, to which drawings in the text then refer.
func (r *reader) readForms(parent xmltree.Node) {
	for element := range parent.Children() {
		if element.Name() == "form" {
			r.readForms(element)
		} else if id := element.Attr("id"); id != "" {
			r.controls[id] = element
		}
	}
}

// controlText spells the state of a control.
func controlText(control xmltree.Node) string {
	switch control.Name() {
	case "checkbox":
		if control.Attr("current-state") == "unknown" {
			return layout.Blank + " " + control.Attr("label")
		}
		return layout.Box(control.Attr("current-state") == "checked") + " " + control.Attr("label")
	case "radio":
		return layout.Box(control.Is("current-selected")) + " " + control.Attr("label")
	case "listbox":
		var chosen []string
		for option := range control.All("option") {
			if option.Is("current-selected") {
				chosen = append(chosen, option.Attr("label"))
			}
		}
		return cmp.Or(strings.Join(chosen, ", "), layout.Blank)
	case "text", "textarea", "combobox", "formatted-text", "number", "date", "time":
		return cmp.Or(control.Attr("current-value"), strings.TrimSpace(control.Text()), layout.Blank)
	case "fixed-text", "frame":
		return control.Attr("label")
	}
	return ""
}

// field writes the state of a field that lies in the text, and reports whether
// the element needs no more reading.
func (s *story) field(element xmltree.Node, look layout.Look) (done bool) {
	switch kind := element.Attr("type"); element.Name() {
	case "placeholder":
		s.state(layout.Blank, look)
		return true
	case "content-control":
		if element.Is("showing-place-holder") && !element.Is("checkbox") {
			s.state(layout.Blank, look)
			return true
		}
		s.line.Form = s.line.Form || element.Child("list-item").Exists()
	case "drop-down", "text-input":
		s.line.Form = true
		if strings.TrimSpace(element.Text()) == "" {
			s.state(layout.Blank, look)
		}
	case "fieldmark", "fieldmark-start":
		if strings.HasSuffix(kind, "FORMTEXT") {
			s.line.Form, s.blankAt = true, s.line.Words()+1
		} else if text := fieldmarkText(element, kind); text != "" {
			s.state(text, look)
		}
	case "fieldmark-end":
		if s.blankAt == s.line.Words()+1 {
			s.state(layout.Blank, look)
		}
		s.blankAt = 0
	}
	return false
}

func (s *story) state(text string, look layout.Look) {
	s.line.Form = true
	s.line.Add(text, look)
}

// fieldmarkText spells a field of Word's, as LibreOffice keeps it.
func fieldmarkText(mark xmltree.Node, kind string) string {
	var entries []string
	checked, chosen := false, 0
	for parameter := range mark.All("param") {
		switch parameter.Attr("name") {
		case "Checkbox_Checked":
			checked = parameter.Is("value")
		case "Dropdown_ListEntry":
			entries = append(entries, parameter.Attr("value"))
		case "Dropdown_Selected":
			chosen = parameter.Int("value", 0)
		}
	}
	switch {
	case strings.HasSuffix(kind, "FORMCHECKBOX"):
		return layout.Box(checked)
	case !strings.HasSuffix(kind, "FORMDROPDOWN"):
		return ""
	case 0 <= chosen && chosen < len(entries):
		return cmp.Or(strings.TrimSpace(entries[chosen]), layout.Blank)
	}
	return layout.Blank
}
