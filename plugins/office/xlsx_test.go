package main

import (
	"fmt"
	"strings"
	"testing"
)

const sheetStyles = `<styleSheet><fonts><font/><font><b/></font><font><color rgb="FFFFFFFF"/></font></fonts>
	<cellXfs><xf/><xf fontId="1"/><xf numFmtId="14"/><xf fontId="2"/></cellXfs></styleSheet>`

func workbook(settings, sheet string, others entries) []byte {
	return openXML(`<workbook>`+settings+`<sheets><sheet name="S" r:id="sheet"/></sheets></workbook>`,
		entries{"sheet.xml": "<worksheet>" + sheet + "</worksheet>", "styles.xml": sheetStyles}.with(others)).zip()
}

// grid spells lines of cells that bars part. A star makes a cell bold.
func grid(lines string) string {
	var xml strings.Builder
	for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
		xml.WriteString("<row>")
		for cell := range strings.SplitSeq(line, "|") {
			text := strings.TrimPrefix(cell, "*")
			fmt.Fprintf(&xml, `<c t="inlineStr" s="%d"><is><t>%s</t></is></c>`, len(cell)-len(text), text)
		}
		xml.WriteString("</row>")
	}
	return "<sheetData>" + xml.String() + "</sheetData>"
}

// wantSheet compares what stands under the sheet's name.
func wantSheet(t *testing.T, file []byte, picture string) {
	t.Helper()
	picture = strings.ReplaceAll("\n"+strings.TrimSpace(picture), "\n", "\n  ")
	want(t, file, "heading S"+strings.ReplaceAll(picture, "\n  ! ", "\n! "))
}

func TestASheetIsCutIntoTablesAndText(t *testing.T) {
	for name, test := range map[string][2]string{
		"blank rows and a spacing column within a table": {"Item||Cost|Tax\n\nrope||3|1\n\n\noar||9|2", `
table_head Item|Cost|Tax
  row rope|3|1
  row oar|9|2`},
		"text rows after a blank one": {"Name|Town\nAda|Bath\n\nBo|York\nCy|Hull", `
table_head Name|Town
  row Ada|Bath
  row Bo|York
  row Cy|Hull`},
		"figures set apart from their names": {"Item|Unit||2023|2024\nrope|m||3|4\noar|pair||9|8", `
table_head Item|Unit|2023|2024
  row rope|m|3|4
  row oar|pair|9|8`},
		"a second table of the same width": {"Item|Cost\nrope|3\n\nZone|Days\ncoast|2", `
table_head Item|Cost
  row rope|3
table_head Zone|Days
  row coast|2`},
		"a preamble right above the head": {"Stock\nDate:|1 May\nItem|Cost|Tax|Bin\nrope|3|1|7", `
lead_in Stock⏎Date: 1 May
  table_head Item|Cost|Tax|Bin
    row rope|3|1|7`},
		"bands and a total": {"*Town|*Sales\n*North\nYork|3\n\n*South\nBath|4\n\nTotal|7", `
term North
  table_head Town|Sales
    row York|3
term South
  table_head Town|Sales
    row Bath|4
table_head Town|Sales
  row Total|7`},
		"a row with one cell filled": {"Name|Desk\nAda|4\nBo\nCy|5", "table_head Name|Desk\n  row Ada|4\n  row Bo|\n  row Cy|5"},
		"one column":                 {"Banned\nknives\nflares", "table_head Banned\n  row knives\n  row flares"},
		"instructions":               {"Read this.\nDo not:\nsort\nprint", "paragraph Read this.\nlead_in Do not:\n  item sort\n  item print"},
	} {
		t.Run(name, func(t *testing.T) { wantSheet(t, workbook("", grid(test[0]), nil), test[1]) })
	}
}

func TestMergedCellsAreRepeatedWhereTheyShow(t *testing.T) {
	merges := `<mergeCells><mergeCell ref="B1:C1"/><mergeCell ref="A3:A5"/></mergeCells>`
	wantSheet(t, workbook("", grid("|Fare\nRoute|Adult|Child\nIsle|1|2\n|5|3\n|6|4")+merges, nil), `
table_head |Fare|Fare
  table_head Route|Adult|Child
    row Isle|1|2
    row Isle|5|3
    row Isle|6|4`)
	hidden := strings.Replace(grid("Route|Adult\n\nIsle|1\n|5"), `<row><c t="inlineStr" s="0"><is><t>Isle`, `<row hidden="1"><c t="inlineStr"><is><t>Isle`, 1)
	wantSheet(t, workbook("", hidden+`<mergeCells><mergeCell ref="A3:A4"/></mergeCells>`, nil), "table_head Route|Adult\n  row Isle|5")
}

func TestADeclaredTableHasItsHead(t *testing.T) {
	sheet := grid("Size|10|20\nsmall|1|2") + `<tableParts><tablePart r:id="table"/></tableParts>`
	wantSheet(t, workbook("", sheet, entries{
		"table.xml":            `<table ref="A1:C2"/>`,
		"_rels/sheet.xml.rels": `<Relationships><Relationship Id="table" Target="table.xml"/></Relationships>`,
	}), "table_head Size|10|20\n  row small|1|2")
}

func TestACellSaysWhatItShows(t *testing.T) {
	const uncomputed = "\uFFFD\n! formulas of S: the file does not store their results; open it in a spreadsheet program and save it"
	shared := entries{"sharedStrings.xml": `<sst><si><t>a_x000D_b_x005F_x000D_</t><rPh><t>no</t></rPh></si>
		<si><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r></si></sst>`}
	for _, test := range []struct{ settings, cell, after, shown string }{
		{cell: `<c t="s"><v>0</v></c>`, shown: "a b_x000D_"},
		{cell: `<c t="s"><v>1</v></c>`, shown: "10⁶"},
		{cell: `<c s="2"><v>45293</v></c>`, shown: "2024-01-02"},
		{cell: `<c s="2"><v>59</v></c>`, shown: "1900-02-28"},
		{cell: `<c s="2" t="d"><v>2024-01-02T10:00:00</v></c>`, shown: "2024-01-02"},
		{cell: `<c s="2"><v>1</v></c>`, settings: `<workbookPr date1904="1"/>`, shown: "1904-01-02"},
		{cell: `<c><v>0.30000000000000004</v></c>`, shown: "0.3"},
		{cell: `<c><f>A2</f><v>0</v></c>`, shown: "0"},
		{cell: `<c><f>A2</f><v>0</v></c>`, settings: `<calcPr fullCalcOnLoad="1"/>`, shown: uncomputed},
		{cell: `<c t="str"><f>""</f><v/></c><c s="3"><v>1</v></c><c><v>2</v></c>`, shown: "2"},
		{cell: `<c s="3"><v>1</v></c>`, after: "<conditionalFormatting/>", shown: "1"},
	} {
		wantSheet(t, workbook(test.settings, "<sheetData><row>"+test.cell+"</row></sheetData>"+test.after, shared), "paragraph "+test.shown)
	}
}

func TestEveryOneOfManyRowsIsUnderItsHead(t *testing.T) {
	const rows = 100_000
	got := open(t, workbook("", grid("Item|Cost"+strings.Repeat("\nrope|3", rows)), nil))
	if count := strings.Count(got.picture(t), "\n    row rope|3"); count != rows {
		t.Errorf("got %d rows", count)
	}
}
