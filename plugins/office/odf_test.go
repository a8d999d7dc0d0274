package main

import "testing"

func openDocument(kind, body string) entries {
	return entries{"content.xml": `<document-content><automatic-styles>
		<style name="Gone" family="text"><text-properties display="none"/></style>
		<style name="Power" family="text"><text-properties text-position="33% 58%"/></style>
		</automatic-styles><body><` + kind + ">" + body + "</" + kind + "></body></document-content>"}
}

func TestOpenDocumentSaysWhatItShows(t *testing.T) {
	const forms = `<forms><form><checkbox id="box" current-state="checked" label="pets"/>
		<listbox id="list"><option label="always"/><option label="not" current-selected="true"/></listbox></form></forms>`
	math := func(content string) string {
		return `<frame anchor-type="as-char"><object><math>` + content + "</math></object><image/></frame>"
	}
	for _, test := range [][2]string{
		{`<control anchor-type="as-char" control="box"/>`, "field (☒ pets)"},
		{`is<control anchor-type="as-char" control="list"/>allowed`, "field (is not allowed)"},
		{`<placeholder>&lt;name&gt;</placeholder>`, "field (____)"},
		{`<content-control showing-place-holder="true">Choose</content-control>`, "field (____)"},
		{`<fieldmark-start type="vnd.oasis.opendocument.field.FORMTEXT"/><fieldmark-end/>`, "field (____)"},
		{`<drop-down><label value="always"/><label value="not"/>not</drop-down>`, "field (not)"},
		{`10<span style-name="Power">6</span><span style-name="Gone">no</span><hidden-text is-hidden="true">no</hidden-text>`, "paragraph (10⁶)"},
		{`a<s c="2000000000"/>b<line-break/>c<hidden-paragraph/>`, "paragraph (a b⏎c)"},
		{`<hidden-paragraph is-hidden="true"/>`, ""},
		{"3" + math("<mfrac><mn>1</mn><mn>2</mn></mfrac>"), "paragraph (3 1/2)"},
		{math("<mroot><mn>8</mn><mn>3</mn></mroot><mo>=</mo><msubsup><mi>x</mi><mn>1</mn><mi>n</mi></msubsup>"), "paragraph (³√8=x₁^n)"},
		{math(`<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts><mfenced open="["><mi>a</mi><mi>b</mi></mfenced>`), "paragraph (₆¹⁴C[a,b))"},
	} {
		want(t, openDocument("text", forms+`<section display="none"><p>no</p></section><p>(`+test[0]+")</p>").zip(), test[1])
	}
}

func TestOpenDocumentObjectsAreHandedOnOrReported(t *testing.T) {
	file := openDocument("text", `<p>See<frame><object href="./Object 1"/></frame><frame><object-ole href="./Object 2"/></frame></p>`).with(entries{
		"Object 1/content.xml": openDocument("spreadsheet", `<table name="S"><table-row><table-cell><p>7</p></table-cell></table-row></table>`)["content.xml"],
		"Object 2":             "x",
	}).zip()
	want(t, file, "paragraph See\n+ Object 1.ods\n! Object 2: it is an OLE object, which only its own program can read")
	got := open(t, file)
	wantSheet(t, got.host.Blob(got.Parts[0].File), "paragraph 7")
}

func TestRepeatsOfAnOpenDocumentSheetAreSpelledOut(t *testing.T) {
	wantSheet(t, openDocument("spreadsheet", `<table name="S">
		<table-row number-rows-repeated="2"><table-cell number-columns-repeated="2"><p>1</p><annotation><p>no</p></annotation></table-cell>
			<table-cell value="0.5"/><table-cell number-columns-repeated="16381"/></table-row>
		<table-row-group><table-row visibility="filter"><table-cell><p>no</p></table-cell></table-row></table-row-group>
		<table-row><table-cell><p>2</p></table-cell><table-cell formula="of:=1+1"/></table-row>
		<table-row number-rows-repeated="2000000000"><table-cell number-columns-repeated="16384"/></table-row></table>`).zip(),
		"row 1|1|0.5\nrow 1|1|0.5\nrow 2|\uFFFD|\n! formulas of S: the file does not store their results; open it in a spreadsheet program and save it")
}
