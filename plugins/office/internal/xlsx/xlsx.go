// Package xlsx reads an Excel workbook.
package xlsx

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/office/internal/archive"
	"github.com/spanseal/spanseal/plugins/office/internal/drawing"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/numfmt"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// workbook holds what the sheets share.
type workbook struct {
	document *layout.Document
	styles   styles
	shared   []xmltree.Node
	epoch    numfmt.Epoch
	// recalculates says that the stored results are to be replaced on opening.
	recalculates bool
}

// Read writes the workbook whose main part has that root.
func Read(document *layout.Document, main archive.Part, root xmltree.Node) {
	w := &workbook{
		document:     document,
		styles:       readStyles(main.Related("styles").XML(), drawing.Theme(main.Related("theme"))),
		shared:       slices.Collect(main.Related("sharedStrings").XML().All("si")),
		recalculates: root.Child("calcPr").Is("fullCalcOnLoad"),
	}
	if root.Child("workbookPr").Is("date1904") {
		w.epoch = numfmt.Mac1904
	} else if strings.Contains(root.Child("fileVersion").Attr("appName"), "Calc") {
		w.epoch = numfmt.Plain1900
	}
	for sheet := range root.Child("sheets").All("sheet") {
		if state := sheet.Attr("state"); state == "" || state == "visible" {
			w.readSheet(unescape(sheet.Attr("name")), main.Need(sheet.Prefixed("id")))
		}
	}
}

// text returns what a shared or an inline string shows in a cell that looks so.
func (w *workbook) text(item xmltree.Node, look layout.Look) string {
	if text, ok := item.OnlyText("t"); ok {
		return look.Show(unescape(text))
	}
	var line layout.Line
	for child := range item.Children() {
		switch child.Name() {
		case "t":
			line.Write(unescape(child.Text()), look)
		case "r":
			ofRun := look
			if font := child.Child("rPr"); font.Exists() {
				ofRun = w.styles.font(font)
				ofRun.Paper = look.Paper
			}
			line.Write(unescape(child.Child("t").Text()), ofRun)
		}
	}
	return line.Text()
}

// unescape decodes characters that are spelled like _x000D_.
func unescape(text string) string {
	if strings.IndexByte(text, '_') < 0 {
		return text
	}
	before, rest, found := strings.Cut(text, "_x")
	var plain strings.Builder
	for ; found; before, rest, found = strings.Cut(rest, "_x") {
		plain.WriteString(before)
		code, err := strconv.ParseUint(rest[:min(len(rest), 4)], 16, 16)
		if err != nil || len(rest) < 5 || rest[4] != '_' {
			plain.WriteString("_x")
			continue
		}
		plain.WriteRune(rune(code))
		rest = rest[5:]
	}
	return plain.String() + before
}
