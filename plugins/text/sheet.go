package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// Limits of a CSV file, which keep it within a plugin's default memory.
const (
	maxSheetSize = 128 << 20
	maxCells     = 12_000_000
)

// sheet is a CSV file as a text: any titles, and then one table.
type sheet struct {
	text  outline.Text
	title string
	// used says which columns have anything in them.
	used [maxColumns]bool
}

func readSheet(data []byte, tabs bool) (*sheet, error) {
	if len(data) > maxSheetSize {
		return nil, errors.New("the table is larger than 128 MiB")
	}
	rows := newRecords(data, tabs)
	var sample [][]string
	err := rows.eachFilled(func(cells []string) bool {
		sample = append(sample, slices.Clone(cells))
		return len(sample) < sampleSize
	})
	if err != nil {
		return nil, err
	}
	s, titles := &sheet{}, countTitles(sample)
	if err := s.findColumns(rows, titles); err != nil {
		return nil, err
	}
	number := 0
	return s, rows.eachFilled(func(cells []string) bool {
		switch {
		case number < titles && (number < titles-1 || !isUpperHead(cells)):
			s.writeTitle(cells)
		case number < titles || number == titles && len(sample) > titles+1 && isHead(cells):
			s.writeRow(abi.TableHead, cells)
		default:
			s.writeRow(abi.Row, cells)
		}
		number++
		return true
	})
}

// eachFilled visits the rows that are not empty, without their last empty cells.
func (r records) eachFilled(visit func(cells []string) bool) error {
	return r.each(func(cells []string) bool {
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		return len(cells) == 0 || visit(cells)
	})
}

func filled(cells []string) []string {
	return slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
}

// countTitles counts the rows above the table: those that fill less than half of
// its width, and labelled ones such as "Exported:".
func countTitles(sample [][]string) int {
	var widths []int
	for _, cells := range sample {
		widths = append(widths, len(filled(cells)))
	}
	width, _ := commonest(widths)
	for i, cells := range sample {
		words := filled(cells)
		isLabelled := len(words) == 2 && !strings.HasSuffix(words[1], ":") && (strings.HasSuffix(words[0], ":") || width > 2 && !isHead(words))
		// A head may leave the corner above the rows' names empty.
		hasCorner := i+1 < len(sample) && cells[0] == "" && len(cells) == len(sample[i+1]) && len(words)+1 == widths[i+1]
		if !isLabelled && (2*len(words) > width || hasCorner) {
			return i
		}
	}
	return 0
}

// isUpperHead reports whether a row above the head names groups of columns,
// which were merged cells.
func isUpperHead(cells []string) bool {
	words := filled(cells)
	return len(words) > 1 && !strings.HasSuffix(words[0], ":") && slices.Contains(cells[slices.Index(cells, words[0]):], "")
}

// isHead reports whether no cell is an amount. Years may name columns.
func isHead(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		isYear := len(cell) >= 4 && (cell[:2] == "19" || cell[:2] == "20") && isDigits(cell[:4]) && (len(cell) == 4 || cell[4] == '-' || cell[4] == '/')
		return !isYear && strings.ContainsAny(cell, "0123456789") && strings.Trim(strings.TrimLeft(cell, "-+"), "0123456789.,%$€£ ") == ""
	})
}

func (s *sheet) findColumns(rows records, titles int) error {
	count := 0
	err := rows.eachFilled(func(cells []string) bool {
		titles--
		if titles > 0 || titles == 0 && !isUpperHead(cells) {
			return true
		}
		for i, cell := range cells {
			s.used[i] = s.used[i] || cell != ""
		}
		count += len(cells) + 1
		return count <= maxCells
	})
	if count > maxCells {
		return errors.New("the table has more than 12 million rows and cells")
	}
	s.text.Grow(len(rows.data)+count, count+sampleSize)
	return err
}

// writeTitle makes the first title a heading, so that it governs every row.
func (s *sheet) writeTitle(cells []string) {
	words := filled(cells)
	if s.title == "" && len(words) == 1 {
		s.title = outline.Title(words[0])
		s.text.Start(abi.Heading, 1)
	} else {
		s.text.Start(abi.Paragraph, 0)
	}
	s.text.Write(strings.Join(words, " "))
}

func (s *sheet) writeRow(kind abi.BlockKind, cells []string) {
	s.text.Start(kind, 0)
	first := true
	for i, cell := range cells {
		if !s.used[i] {
			continue
		}
		if !first {
			s.text.NextCell()
		}
		s.text.Write(cell)
		first = false
	}
}
