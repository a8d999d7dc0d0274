package xlsx

import (
	"strconv"
	"strings"
	"time"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// readCells appends the cells of a row that show something.
func (s *sheetReader) readCells(cells []layout.Cell, row xmltree.Node, hidden bool) []layout.Cell {
	column := -1
	for element := range row.All("c") {
		column++
		kind, styleIndex := "", 0
		for name, value := range element.Attributes() {
			switch name {
			case "r":
				column, _ = columnOf(value)
			case "t":
				kind = value
			case "s":
				styleIndex = xmltree.Int(value, 0)
			}
		}
		style := s.styles.cell(styleIndex)
		if s.conditional {
			style.look.Paper = 0
		} else if !style.filled {
			style.look.Paper = s.paper
		}
		text := s.shown(element, kind, style)
		if text == "" || column < 0 || !s.document.Allow(1, len(text)) {
			continue
		}
		if text == layout.Unknown && !hidden && !at(s.table.HiddenColumns, column) {
			s.document.Uncomputed(s.name)
		}
		strong := style.look.Bold || style.filled && style.look.Paper != layout.White
		cells = append(cells, layout.Cell{Text: text, Column: int32(column), Strong: strong})
	}
	return cells
}

// shown returns what a cell shows.
func (s *sheetReader) shown(cell xmltree.Node, kind string, style style) string {
	stored := cell.Child("v")
	value := stored.Text()
	switch {
	case kind == "s" && value != "":
		return style.text(s.text(at(s.shared, xmltree.Int(value, -1)), style.look))
	case kind == "inlineStr":
		return style.text(s.text(cell.Child("is"), style.look))
	case !style.look.Shows():
		return ""
	// Libraries that cannot calculate store no result, or a zero to be replaced.
	case cell.Child("f").Exists() && (!stored.Exists() || value == "" && kind != "str" || value == "0" && s.recalculates):
		return layout.Unknown
	case value == "" || kind == "e":
		return value
	case kind == "b" && (value == "1" || value == "true"):
		return "TRUE"
	case kind == "b":
		return "FALSE"
	case kind == "str":
		return style.text(style.look.Font.Decode(strings.TrimSpace(unescape(value))))
	case kind == "d":
		return s.date(value, style)
	case style.format.Keeps(value):
		return style.look.Font.Decode(value)
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil {
		return value
	}
	return style.look.Font.Decode(style.format.Number(number, s.epoch))
}

func (s style) text(value string) string {
	if value == "" {
		return ""
	}
	return s.format.Text(value)
}

// date shows a value that is stored in ISO 8601.
func (s *sheetReader) date(value string, style style) string {
	for _, form := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if moment, err := time.Parse(form, strings.TrimSuffix(value, "Z")); err == nil && style.format.IsDate() {
			return style.format.Number(s.epoch.Serial(moment), s.epoch)
		}
	}
	return value
}
