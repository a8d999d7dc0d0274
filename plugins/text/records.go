package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxColumns is as many as a spreadsheet has.
const maxColumns = 16384

// records is the lines of a CSV file, and what parts their cells.
type records struct {
	data      []byte
	separator rune
}

// newRecords takes the separator from a "sep=" line, or else finds it.
func newRecords(data []byte, tabs bool) records {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	first, _, _ := bytes.Cut(data, []byte("\n"))
	if named, ok := bytes.CutPrefix(bytes.Trim(first, "\"\r"), []byte("sep=")); ok && utf8.RuneCount(named) == 1 {
		separator, _ := utf8.DecodeRune(named)
		return records{data[len(first):], separator}
	}
	if tabs && bytes.Contains(data, []byte("\t")) {
		return records{data, '\t'}
	}
	// With no fit there is one column, whose commas are part of its values.
	best, bestFit := records{data, '\x1F'}, 0
	for _, separator := range "\t;,|" {
		candidate := records{data, separator}
		if fit := candidate.fit(); fit > bestFit {
			best, bestFit = candidate, fit
		}
	}
	return best
}

// sampleSize is how many rows show what a file is like.
const sampleSize = 100

// fit says how well the separator explains the first rows. It is 0 if it does not.
func (r records) fit() int {
	if !bytes.ContainsRune(r.data[:min(len(r.data), 1<<20)], r.separator) {
		return 0
	}
	var widths []int
	split, amounts := 0, 0
	err := r.each(func(cells []string) bool {
		widths = append(widths, len(cells))
		if len(cells) > 1 {
			split++
		}
		if len(cells) == 2 && isDigits(strings.TrimPrefix(cells[0], "-")) && isDigits(cells[1]) {
			amounts++
		}
		return len(widths) < sampleSize
	})
	if split == 0 && err != nil && r.separator == ',' {
		return 1 // so that the error is reported, unless another separator fits
	}
	// One head over "1,5" and "2,25" is one column.
	if split == 0 || 3*split < len(widths) || r.separator == ',' && widths[0] == 1 && amounts == split {
		return 0
	}
	_, alike := commonest(widths)
	return split + alike
}

// commonest returns the width above 1 that most rows have, and how many have it.
func commonest(widths []int) (width, count int) {
	counts := map[int]int{}
	for _, w := range widths {
		counts[w]++
		if w > 1 && (counts[w] > count || counts[w] == count && w > width) {
			width, count = w, counts[w]
		}
	}
	return width, count
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func (r records) reader(from int) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(r.data[from:]))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = r.separator, -1, true
	reader.TrimLeadingSpace = r.separator != '\t' && r.separator != ' '
	return reader
}

// each visits the rows until told to stop. It reuses their cells.
func (r records) each(visit func(cells []string) bool) error {
	reader, base := r.reader(0), 0
	for {
		start := base + int(reader.InputOffset())
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			start = len(r.data) - len(bytes.TrimLeft(r.data[start:], "\r\n"))
			if cells, base, err = r.loosely(start, err); err != nil {
				return err
			}
			reader = r.reader(base)
		}
		if len(cells) > maxColumns {
			return errors.New(r.lineAt(start) + " has more than " + strconv.Itoa(maxColumns) + " columns")
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if !visit(cells) {
			return nil
		}
	}
}

// loosely reads a row whose quotation marks are part of its text, as in 5" disk,
// and returns where it ends.
func (r records) loosely(start int, cause error) (cells []string, end int, err error) {
	if fault, ok := errors.AsType[*csv.ParseError](cause); ok && errors.Is(fault, csv.ErrBareQuote) {
		reader := r.reader(start)
		reader.LazyQuotes = true
		cells, err = reader.Read()
		for i, cell := range cells {
			// ="007" keeps a spreadsheet from dropping the zeros.
			if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
				cells[i] = cell[2 : len(cell)-1]
			}
		}
		end = start + int(reader.InputOffset())
		// A loose reader takes all the rest into a cell whose quotation never ends.
		if bytes.Count(r.data[start:end], []byte("\n")) <= fault.Line-fault.StartLine+1 || bytes.Count(r.data[start:end], []byte(`"`))%2 == 0 {
			return cells, end, err
		}
	}
	// Many programs write TSV, or a single column, with no quoting at all.
	if r.separator < ' ' {
		line, _, _ := bytes.Cut(r.data[start:], []byte("\n"))
		return strings.Split(string(line), string(r.separator)), start + len(line), nil
	}
	return nil, 0, errors.New(r.lineAt(start) + ` has a quoted cell that does not end where it should; a " within one must be doubled`)
}

func (r records) lineAt(offset int) string {
	return "line " + strconv.Itoa(1+bytes.Count(r.data[:offset], []byte("\n")))
}
