package webpage

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/webpage/style"
)

// blank stands for a field that has not been filled in.
const blank = "____"

func inputType(node *html.Node) string { return strings.ToLower(style.Attribute(node, "type")) }

func isTickBox(node *html.Node) bool {
	return node.DataAtom == atom.Input && (inputType(node) == "checkbox" || inputType(node) == "radio")
}

func box(ticked bool) string {
	if ticked {
		return " ☒ "
	}
	return " ☐ "
}

// control writes the state of a form's control, and reports whether that is all
// that the element shows.
func (w *walker) control(node *html.Node) bool {
	switch {
	case isTickBox(node):
		w.field(box(style.Has(node, "checked")))
	case node.DataAtom == atom.Input:
		w.input(node)
	case node.DataAtom == atom.Textarea:
		w.field(" " + cmp.Or(textOf(node), blank) + " ")
	case node.DataAtom == atom.Select:
		w.field(" " + cmp.Or(strings.Join(chosen(node), ", "), blank) + " ")
	case hasWord(node, "role", "checkbox", "radio", "switch"):
		w.field(box(style.Attribute(node, "aria-checked") == "true"))
		return false
	default:
		return false
	}
	return true
}

func (w *walker) input(node *html.Node) {
	value := strings.TrimSpace(style.Attribute(node, "value"))
	switch inputType(node) {
	case "hidden", "image":
	case "submit", "reset", "button":
		w.text(" " + value + " ")
	case "password", "file":
		w.field(" " + blank + " ")
	default:
		w.field(" " + cmp.Or(value, blank) + " ")
	}
}

func (w *walker) field(state string) {
	if w.top().look.Unseen() {
		return
	}
	w.text(state)
	if w.open == abi.Paragraph && len(w.held) == 0 {
		w.Text.Mark(abi.Field)
	}
}

// chosen returns the options that are selected. A menu with none shows its first.
func chosen(menu *html.Node) (labels []string) {
	multiple := style.Has(menu, "multiple")
	showsFirst := !multiple && number(menu, "size", 1) <= 1
	for node := range within(menu) {
		if node.DataAtom != atom.Option {
			continue
		}
		selected := style.Has(node, "selected")
		if selected && !multiple {
			labels = nil
		}
		if selected || showsFirst && labels == nil && !style.Has(node, "disabled") {
			labels = append(labels, cmp.Or(style.Attribute(node, "label"), textOf(node)))
		}
	}
	return labels
}
