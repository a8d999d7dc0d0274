//go:build unix

package bench

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

// BenchmarkOfficeRows reads tables of ten columns in the sandbox, under its
// default limits. Fuel for each row stays level if the work is linear.
func BenchmarkOfficeRows(b *testing.B) {
	t := newTable(b, "format\trows\tfile\ttime\tfuel for each row\tof the fuel allowed")
	engine, err := sandbox.New(b.Context(), sandbox.Options{})
	must.OK(b, err)
	defer engine.Close()
	limits := project.DefaultLimits(record.PluginSource{Builtin: "office"})
	plugin, err := engine.Load(b.Context(), builds.Named("office").Module(), sandbox.Config{Limits: limits})
	must.OK(b, err)
	for _, format := range officeTables {
		for _, rows := range []int{format.rows / 10, format.rows} {
			file := format.file(b, rows)
			input := fmt.Appendf(nil, `{"file":0,"extension":%q,"first_page":1,"max_pages":1}`, filepath.Ext(format.sample))
			var result sandbox.Result
			took := timed(func() {
				result, err = plugin.Do(b.Context(), sandbox.Call{Function: "extract", Input: input, Blobs: []sandbox.Blob{bytes.NewReader(file)}})
			})
			must.OK(b, err)
			if got := bytes.Count(result.Blobs[0], []byte("Bolt ")); got != rows {
				b.Fatalf("%s gave %d of %d rows", format.sample, got, rows)
			}
			allowed := float64(limits.Fuel) + float64(limits.FuelPerByte)*float64(len(file))
			t.row("%s\t%d\t%.1f MB\t%v\t%d\t%.0f%%", filepath.Ext(format.sample), rows, float64(len(file))/1e6, took, int(result.Fuel)/rows, 100*float64(result.Fuel)/allowed)
		}
	}
}

func officeSample(b *testing.B, name string) []byte {
	return readFile(b, filepath.Join(testkit.ModuleDir(b, "github.com/spanseal/spanseal"), "plugins/office/testdata/made", name))
}

// officeTable says how to put rows into an entry of a sample, in place of those
// from the first start to the first end. The formats take the row's number, the
// column's letter and a value.
type officeTable struct {
	rows                                         int
	sample, entry, start, end, row, text, number string
}

var officeTables = []officeTable{
	{
		100_000, "prices.xlsx", "xl/worksheets/sheet3.xml", "<row", "</sheetData>", `<row r="%d">%s</row>`,
		`<c r="%[2]c%[1]d" t="inlineStr"><is><t>Bolt %[3]d</t></is></c>`, `<c r="%[2]c%[1]d" s="3"><v>%[3]d.25</v></c>`,
	},
	{
		100_000, "prices.libreoffice.ods", "content.xml", "<table:table-row", "</table:table>", `<table:table-row table:style-name="ro1">%[2]s</table:table-row>`,
		`<table:table-cell office:value-type="string" calcext:value-type="string"><text:p>Bolt %[3]d</text:p></table:table-cell>`,
		`<table:table-cell office:value-type="float" office:value="%[3]d.25" calcext:value-type="float"><text:p>%[3]d.25</text:p></table:table-cell>`,
	},
	{
		50_000, "rules.libreoffice.docx", "word/document.xml", "<w:tr>", "</w:tbl>", `<w:tr>%[2]s</w:tr>`,
		`<w:tc><w:tcPr><w:tcW w:w="900" w:type="dxa"/></w:tcPr><w:p><w:r><w:t>Bolt %[3]d</w:t></w:r></w:p></w:tc>`,
		`<w:tc><w:tcPr><w:tcW w:w="900" w:type="dxa"/></w:tcPr><w:p><w:r><w:t>%[3]d.25</w:t></w:r></w:p></w:tc>`,
	},
}

func (o officeTable) file(b *testing.B, rows int) []byte {
	sample := officeSample(b, o.sample)
	entries, err := zip.NewReader(bytes.NewReader(sample), int64(len(sample)))
	must.OK(b, err)
	var file bytes.Buffer
	packed := zip.NewWriter(&file)
	for _, entry := range entries.File {
		if entry.Name != o.entry {
			must.OK(b, packed.Copy(entry))
			continue
		}
		stream, err := entry.Open()
		must.OK(b, err)
		content, err := io.ReadAll(stream)
		must.OK(b, err)
		into, err := packed.Create(entry.Name)
		must.OK(b, err)
		o.write(into, string(content), rows)
	}
	must.OK(b, packed.Close())
	return file.Bytes()
}

func (o officeTable) write(into io.Writer, content string, rows int) {
	random := rand.New(rand.NewPCG(1, 1))
	fmt.Fprint(into, content[:strings.Index(content, o.start)])
	for row := 1; row <= rows; row++ {
		cells := fmt.Appendf(nil, o.text, row, 'A', row)
		for column := 'B'; column <= 'J'; column++ {
			cells = fmt.Appendf(cells, o.number, row, column, random.IntN(1000))
		}
		fmt.Fprintf(into, o.row, row, cells)
	}
	fmt.Fprint(into, content[strings.Index(content, o.end):])
}
