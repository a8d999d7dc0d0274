package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The readers ignore prefixes, so these tests leave them out.

func word(body string, others entries) []byte {
	return openXML("<document><body>"+body+"</body></document>", others).zip()
}

func run(properties, text string) string {
	return "<r><rPr>" + properties + "</rPr><t>" + text + "</t></r>"
}

func plain(text string) string { return run("", text) }

func para(properties string, content ...string) string {
	return "<p><pPr>" + properties + "</pPr>" + strings.Join(content, "") + "</p>"
}

func styled(style, text string) string { return para(`<pStyle val="`+style+`"/>`, plain(text)) }

func numbered(list, level int, text string) string {
	return para(fmt.Sprintf(`<numPr><ilvl val="%d"/><numId val="%d"/></numPr>`, level, list), plain(text))
}

func level(number int, format, pattern, more string) string {
	return fmt.Sprintf(`<lvl ilvl="%d"><start val="1"/><numFmt val=%q/><lvlText val=%q/>%s</lvl>`, number, format, pattern, more)
}

func field(form, code, result string) string {
	if result != "" {
		result = `<r><fldChar fldCharType="separate"/></r>` + result
	}
	return `<r><fldChar fldCharType="begin">` + form + `</fldChar></r>` + code + result + `<r><fldChar fldCharType="end"/></r>`
}

func code(text string) string { return "<r><instrText>" + text + "</instrText></r>" }

func TestNumbersFollowOverridesAndRestarts(t *testing.T) {
	numbering := `<numbering><abstractNum abstractNumId="0">` +
		level(0, "upperRoman", "Article %1", "") + level(1, "decimalZero", "%1.%2", "<isLgl/>") +
		level(2, "lowerRoman", "(%3)", `<lvlRestart val="0"/>`) + `</abstractNum>
		<abstractNum abstractNumId="1"><numStyleLink val="Legal"/></abstractNum>
		<abstractNum abstractNumId="2">` + level(0, "bullet", "&#xF0A8;", `<rPr><rFonts ascii="Wingdings"/></rPr>`) + `</abstractNum>
		<num numId="1"><abstractNumId val="0"/></num>
		<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="9"/></lvlOverride></num>
		<num numId="3"><abstractNumId val="0"/><lvlOverride ilvl="0">` + level(0, "ordinalText", "%1:", "") + `</lvlOverride></num>
		<num numId="4"><abstractNumId val="1"/></num><num numId="5"><abstractNumId val="2"/></num></numbering>`
	styles := `<styles><style styleId="Legal"><pPr><numPr><numId val="1"/></numPr></pPr></style></styles>`
	const item = `<numPr><ilvl val="0"/><numId val="1"/></numPr>`
	want(t, word(numbered(1, 0, "a")+numbered(1, 1, "b")+numbered(1, 2, "c")+
		para(item+"<rPr><del/></rPr>", "<del>"+plain("deleted, and not counted")+"</del>")+
		numbered(1, 0, "d")+numbered(1, 1, "e")+numbered(1, 2, "f")+
		para(item, run("<strike/>", "struck out, and counted"))+
		numbered(4, 0, "g")+numbered(2, 0, "h")+numbered(2, 0, "i")+numbered(3, 0, "j")+numbered(0, 0, "k")+numbered(5, 0, "l"),
		entries{"numbering.xml": numbering, "styles.xml": styles}), `
item Article I a
  item 1.01 b
    item (i) c
item Article II d
  item 2.01 e
    item (ii) f
item Article IV g
item Article IX h
item Article X i
item Eleventh: j
lead_in k
  item ☐ l`)
}

func TestHeadingsComeFromStylesLevelsAndLooks(t *testing.T) {
	others := entries{
		"numbering.xml": `<numbering><abstractNum abstractNumId="0">` + level(0, "decimal", "%1.", `<pStyle val="berschrift1"/>`) +
			level(1, "decimal", "%1.%2", `<pStyle val="Clause"/>`) + `</abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>`,
		"styles.xml": `<styles><style styleId="Mine"><basedOn val="berschrift1"/></style>
			<style styleId="berschrift1"><name val="heading 1"/><pPr><numPr><numId val="1"/></numPr></pPr></style>
			<style styleId="Clause"><name val="heading 2"/><pPr><numPr><numId val="1"/></numPr></pPr></style>
			<style styleId="Entry"><name val="toc 1"/></style><style styleId="Loop"><basedOn val="Loop"/></style></styles>`,
	}
	want(t, word(styled("Entry", "Rent 2")+styled("Mine", "Rent")+styled("Clause", "The tenant pays on the first day of each month.")+
		para(`<outlineLvl val="2"/>`, plain("Delay"))+styled("Loop", "It costs more.")+
		para("", run("<b/>", "Holidays"))+para("", plain("They do not count."))+para("", run("<b/>", "Pay on time."))+para("", plain("Thanks")),
		others), `
furniture Rent 2
heading 1. Rent
  item 1.1 The tenant pays on the first day of each month.
  heading Delay
    paragraph It costs more.
    heading Holidays
      paragraph They do not count.
      paragraph Pay on time.
      paragraph Thanks`)
}

func TestAParagraphSaysWhatItShows(t *testing.T) {
	control := func(properties, content string) string {
		return "<sdt><sdtPr>" + properties + "</sdtPr><sdtContent>" + content + "</sdtContent></sdt>"
	}
	const white = `<color val="FFFFFF"/>`
	styles := entries{"styles.xml": `<styles><style styleId="Gone"><rPr><vanish/></rPr></style>
		<style styleId="Power"><rPr><vertAlign val="superscript"/></rPr></style></styles>`}
	for _, test := range [][2]string{
		{control("<dropDownList/>", plain("not")), "field (not)"},
		{control("<dropDownList/><showingPlcHdr/>", plain("Choose ")+plain("an item.")), "field (____)"},
		{control(`<checkbox><checked val="1"/></checkbox>`, `<r><sym font="Wingdings 2" char="F052"/></r>`), "field (☑)"},
		{control("<text/>", plain("Ada")), "paragraph (Ada)"},
		{field(`<ffData><checkBox><default val="0"/><checked/></checkBox></ffData>`, code("FORMCHECKBOX"), ""), "field (☒)"},
		{field("<ffData><textInput/></ffData>", code("FORMTEXT"), plain("\u2002\u2002")), "field ( ____)"},
		{field("<ffData><textInput/></ffData>", code("FORMTEXT"), plain("Ada")), "field (Ada)"},
		{field("", code("IF ")+field("", code("REF x"), plain("inner"))+code(` = 1 "a" "b"`), plain("b")), "paragraph (b)"},
		{field("", code(`SYMBOL 179 \f "Symbol"`), ""), "paragraph (≥)"},
		{field("", code(`EQ \f(1,2)`), ""), "paragraph (\uFFFD)\n! EQ fields: the file does not store what they show"},
		{`<fldSimple instr="DATE">` + plain("1 May") + "</fldSimple>", "paragraph (1 May)"},
		{"<moveFrom>" + plain("no") + "</moveFrom><moveTo><hyperlink>" + plain("yes") + "</hyperlink></moveTo>", "paragraph (yes)"},
		{run(`<strike val="0"/><rPrChange><rPr><vanish/></rPr></rPrChange>`, "yes") + run("<dstrike/>", "no"), "paragraph (yes)"},
		{run(`<rStyle val="Gone"/>`, "no") + run(`<rStyle val="Gone"/><vanish val="0"/>`, "yes"), "paragraph (yes)"},
		{run(white, "no") + run(white+`<shd val="clear" fill="000080"/>`, "yes") + run(`<highlight val="black"/>`, "no"), "paragraph (yes)"},
		{plain("a") + run(white, " ") + plain("b"), "paragraph (a b)"},
		{plain("10") + run(`<rStyle val="Power"/>`, "-3") + run(`<position val="-6"/>`, "2") + run(`<position val="1"/>`, "5"), "paragraph (10⁻³₂5)"},
		{`<r><sym font="Unheard Of" char="F041"/><noBreakHyphen/><br/><t>&#x3bc;&amp;</t></r>`, "paragraph (\uFFFD-⏎μ&)"},
		{"<r><ruby><rt>" + plain("kan") + "</rt><rubyBase>" + plain("漢") + "</rubyBase></ruby></r>", "paragraph (漢)"},
	} {
		want(t, word(para("", plain("("), test[0], plain(")")), styles), test[1])
	}
	raised := `<vertAlign val="superscript"/>`
	want(t, word(para("", plain("2"), run(raised, "n"), run(raised, "+1")), nil), "paragraph 2^(n+1)")
	want(t, word(para("", run(`<position val="8"/>`, "10"), run(`<position val="8"/>`, "6")), nil), "paragraph 106")
	want(t, word(para("", `<r><drawing><anchor behindDoc="1"/></drawing></r>`, run(white, "Cover"), `<r><br type="page"/></r>`)+
		para("", run(white, "no")), nil), "paragraph Cover")
}

func TestEquationsAreSpelledOnOneLine(t *testing.T) {
	with := func(name string, parts ...string) string {
		xml := ""
		for part := range slices.Chunk(parts, 2) {
			if !strings.HasPrefix(part[1], "<") {
				part[1] = plain(part[1])
			}
			xml += "<" + part[0] + ">" + part[1] + "</" + part[0] + ">"
		}
		return "<" + name + ">" + xml + "</" + name + ">"
	}
	half := with("f", "num", "1", "den", "2")
	for spelled, math := range map[string]string{
		"3 1/2 x":      plain("3") + half + plain("x"),
		"(a+b)/(cd)":   with("f", "num", "a+b", "den", "cd"),
		"(1/2)/3":      with("f", "num", half, "den", "3"),
		"(1/2)²":       with("sSup", "e", half, "sup", "2"),
		"e^(n+1) y":    with("sSup", "e", "e", "sup", "n+1") + plain("y"),
		"2 ³√8":        plain("2") + with("rad", "deg", "3", "e", "8"),
		"√2 3":         with("rad", "e", "2") + plain("3"),
		"∑_(i=1)^n x₁": with("nary", "naryPr", `<chr val="∑"/>`, "sub", "i=1", "sup", "n", "e", with("sSub", "e", "x", "sub", "1")),
		"[a|b)":        with("d", "dPr", `<begChr val="["/>`, "e", "a", "e", "b"),
		"sin x":        with("func", "fName", "sin", "e", "x"),
		"1, 2; 3, 4":   "<m>" + with("mr", "e", "1", "e", "2") + with("mr", "e", "3", "e", "4") + "</m>",
		"7":            "<del>" + plain("5") + "</del>" + run("<strike/>", "6") + "<r><ins><t>7</t></ins></r>",
	} {
		want(t, word(para("", "<oMath>"+math+"</oMath>"), nil), "paragraph "+spelled)
	}
}

func TestABoxWithAListWaitsForTheEndOfAnother(t *testing.T) {
	numbering := `<numbering><abstractNum abstractNumId="0">` + level(0, "bullet", "•", "") + `</abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>`
	content := "<txbxContent>" + para("", plain("Staff may:")) + numbered(1, 0, "smile") + "</txbxContent>"
	box := "<r><AlternateContent><Choice><drawing>" + content + "</drawing></Choice><Fallback><pict>" + content + "</pict></Fallback></AlternateContent></r>"
	hidden := `<r><drawing><anchor><docPr hidden="1"/>` + content + "</anchor></drawing></r>"
	want(t, word(para("", plain("Staff must not:"), box, hidden)+numbered(1, 0, "shout")+numbered(1, 0, "spit")+para("", plain("Thanks.")),
		entries{"numbering.xml": numbering}), `
lead_in Staff must not:
  item shout
  item spit
lead_in Staff may:
  item smile
paragraph Thanks.`)
}

func TestOnlyNotesAndMarginsThatShowAreRead(t *testing.T) {
	note := func(id, text string) string {
		return `<footnote id="` + id + `">` + para("", plain(text)) + "</footnote>"
	}
	want(t, word(para("", plain("Pay 10"), `<r><footnoteReference id="1" customMarkFollows="1"/><t>7</t></r>`, plain(" now."),
		`<del><r><footnoteReference id="2"/></r></del>`)+
		`<sectPr><headerReference type="first" r:id="unused"/><footerReference type="default" r:id="footer"/></sectPr>`,
		entries{
			"footnotes.xml": "<footnotes>" + note("1", "In euros.") + note("2", "no") + note("3", "no") + "</footnotes>",
			"unused.xml":    "<hdr>" + para("", plain("no")) + "</hdr>",
			"footer.xml":    "<ftr>" + para("", plain("Draft")) + "</ftr>",
		}), "paragraph Pay 10 now.\nnote In euros.\nfurniture Draft")
}

func TestTablesHaveAHeadOnlyWhereOneShows(t *testing.T) {
	row := func(properties string, cells ...string) string {
		xml := "<tr><trPr>" + properties + "</trPr>"
		for _, cell := range cells {
			if !strings.HasPrefix(cell, "<") {
				cell = para("", plain(cell))
			}
			xml += "<tc>" + cell + "</tc>"
		}
		return xml + "</tr>"
	}
	bold := func(text string) string { return para("", run("<b/>", text)) }
	for rows, picture := range map[string]string{
		row("<tblHeader/>", "Size", "10", "20") + row("<del/>", "no", "no") + row("<hidden/>", "no", "no") + row(`<gridBefore val="1"/>`, "a", "b"): "table_head Size|10|20\n  row |a|b",

		row("", "Allowed", "Forbidden") + row("", "cats", "dogs"):                  "table_head Allowed|Forbidden\n  row cats|dogs",
		row("", "Region", "2023", "2024") + row("", "North", "5", "6"):             "table_head Region|2023|2024\n  row North|5|6",
		row("", "Invoices", "7 years") + row("", "Leases", "12 years"):             "row Invoices|7 years\nrow Leases|12 years",
		row("", bold("Owner"), "Ada") + row("", bold("Tenant"), "Bo"):              "row Owner|Ada\nrow Tenant|Bo",
		row("", para("", plain("Laid out."))+para("", plain("In a box.")), "Too."): "paragraph Laid out.\nparagraph In a box.\nparagraph Too.",

		row("", "Name", "Ada") + row("", "Age", "36") + row("", "Town", "Bath") + row("", "Flat", "2") + row("", "Pet", "cat"): `
row Name|Ada
row Age|36
row Town|Bath
row Flat|2
row Pet|cat`,
	} {
		want(t, word("<tbl>"+rows+"</tbl>", nil), picture)
	}
}

func TestEmbeddedFilesAreHandedOnOrReported(t *testing.T) {
	book := fixture(t, "made/prices.xlsx")
	object := func(program, id string) string {
		return `<r><object><OLEObject ProgID="` + program + `" r:id="` + id + `"/></object></r>`
	}
	file := word(para("", plain("Pay "), object("Excel.Sheet.12", "book"), object("Equation.3", "sum"), plain(" now."))+`<altChunk r:id="lost"/>`,
		entries{"book.xlsx": string(book), "sum.bin": "x"})
	want(t, file, "paragraph Pay \uFFFD now.\n+ book.xlsx\n"+
		"! sum.bin: it is an OLE object, which only its own program can read\n! object lost: its content is not in the file")
	if got := open(t, file); !slices.Equal(got.host.Blob(got.Parts[0].File), book) {
		t.Error("the workbook has changed")
	}
}

func TestAScanIsUnread(t *testing.T) {
	const scan = "<r><drawing><graphicData><pic/></graphicData></drawing></r>"
	if got := open(t, word(para("", scan), nil)); !slices.Equal(got.Unread, []int{1}) {
		t.Errorf("a scan: %v", got.Unread)
	}
	if got := open(t, word(para("", scan, plain("A caption.")), nil)); got.Unread != nil {
		t.Errorf("a text with a picture: %v", got.Unread)
	}
}

func TestATableStyleSetsItsFirstRowApart(t *testing.T) {
	styles := `<styles><style styleId="Dark"><tblStylePr type="firstRow"><tcPr><shd val="clear" fill="000080"/></tcPr></tblStylePr></style></styles>`
	cell := func(properties, text string) string { return "<tc>" + para("", run(properties, text)) + "</tc>" }
	const white = `<color val="FFFFFF"/>`
	want(t, word(`<tbl><tblPr><tblStyle val="Dark"/><tblLook val="04A0"/></tblPr>
		<tr>`+cell(white, "Size")+cell(white, "10 m")+"</tr><tr>"+cell("", "small")+cell("", "5")+"</tr></tbl>", entries{"styles.xml": styles}),
		"table_head Size|10 m\n  row small|5")
}
