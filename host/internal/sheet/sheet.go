// Package sheet writes CSV that a spreadsheet opens as text.
package sheet

import (
	"encoding/csv"
	"io"
	"strings"
)

// Writer writes rows. The caller ends with Close.
type Writer struct{ csv *csv.Writer }

// New begins a sheet with a header, and with the byte order mark without which
// Excel does not read UTF-8.
func New(w io.Writer, header ...string) (Writer, error) {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return Writer{}, err
	}
	sheet := Writer{csv.NewWriter(w)}
	sheet.csv.UseCRLF = true
	return sheet, sheet.Row(header...)
}

// Row writes cells. One that a spreadsheet would run as a formula gets an
// apostrophe before it.
func (w Writer) Row(cells ...string) error {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = cell
		if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
			safe[i] = "'" + cell
		}
	}
	return w.csv.Write(safe)
}

// Close writes what is still buffered.
func (w Writer) Close() error {
	w.csv.Flush()
	return w.csv.Error()
}
