package main

import (
	"archive/zip"
	"bytes"
	"maps"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

// samples gives a file of each format, and the entry that has its text.
var samples = map[string]string{
	"lease.docx": "word/document.xml", "prices.xlsx": "xl/worksheets/sheet1.xml", "deck.pptx": "ppt/slides/slide1.xml",
	"lease.libreoffice.odt": "content.xml", "prices.libreoffice.ods": "content.xml", "deck.libreoffice.odp": "content.xml",
}

func wantError(t *testing.T, file []byte, cause string) {
	t.Helper()
	if _, err := try(t, file); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

// withHeader returns a zip file in which the header of one entry was changed.
func withHeader(t *testing.T, file []byte, name string, change func(*zip.FileHeader)) []byte {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	var changed bytes.Buffer
	copied := zip.NewWriter(&changed)
	for _, entry := range archive.File {
		if entry.Name == name {
			change(&entry.FileHeader)
		}
		if err := copied.Copy(entry); err != nil {
			t.Fatal(err)
		}
	}
	copied.Close()
	return changed.Bytes()
}

func TestABadFileOfEachFormatGetsItsCause(t *testing.T) {
	for name, entry := range samples {
		t.Run(name, func(t *testing.T) {
			file := fixture(t, "made/"+name)
			all := unzip(t, file)
			with := func(content string) []byte { return maps.Clone(all).with(entries{entry: content}).zip() }
			wantError(t, file[:len(file)/2], "damaged")
			wantError(t, with(all[entry][:len(all[entry])/2]), entry+": the XML is")
			wantError(t, with(strings.Repeat("<a>", 300)), "nested more than 256 deep")
			wantError(t, with(`<!DOCTYPE a [<!ENTITY b "c">]><a/>`), "declares entities")
			wantError(t, withHeader(t, file, entry, func(h *zip.FileHeader) { h.Name = "lost" }), "lacks "+entry)
			wantError(t, withHeader(t, file, entry, func(h *zip.FileHeader) { h.CRC32++ }), "damaged: "+entry)
			wantError(t, withHeader(t, file, entry, func(h *zip.FileHeader) { h.Flags |= 1 }), "encrypted")
			wantError(t, withHeader(t, file, entry, func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 30 }), "unpacks to more than 384 MiB")
			wantError(t, withHeader(t, file, entry, func(h *zip.FileHeader) { h.UncompressedSize64 = 10 }), "damaged: "+entry)
		})
	}
	wantError(t, nil, "damaged")
	wantError(t, entries{"a.txt": "a"}.zip(), "holds no document")
	wantError(t, openXML(`<presentation><sldIdLst><sldId r:id="lost"/></sldIdLst></presentation>`, nil).zip(), `lacks the link "lost"`)
}

func TestAFileWithAPasswordIsCalledEncrypted(t *testing.T) {
	wantError(t, []byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), "encrypted") // how those of Microsoft Office start
	manifest := entries{"META-INF/manifest.xml": "<manifest><file-entry><encryption-data/></file-entry></manifest>"}
	for _, entry := range []string{"content.xml", "encrypted-package"} {
		wantError(t, entries{"mimetype": "x", entry: "\x8F\x01"}.with(manifest).zip(), "encrypted")
	}
}

func TestHugeRepeatsAreRefused(t *testing.T) {
	const cells, text = "more than 5 million cells", "more than 128 MiB of text"
	table := func(kind, rows, columns string) []byte {
		return openDocument(kind, `<table><table-row number-rows-repeated="`+rows+`">
			<table-cell number-columns-repeated="`+columns+`"><p>a</p></table-cell></table-row></table>`).zip()
	}
	wantError(t, table("spreadsheet", "1000000", "1000"), cells)
	wantError(t, table("text", "2000000000", "1000"), cells)
	wantError(t, table("text", "1", "2000000000"), cells)
	wantError(t, table("spreadsheet", "2000000", "1"), "rows outside 1 to 1048576")
	wantError(t, workbook("", `<sheetData><row r="2000000"><c><v>1</v></c></row></sheetData>`, nil), "rows outside 1 to 1048576")
	wantError(t, workbook("", `<sheetData><row><c><v>1</v></c></row><row r="1000"><c r="XFD1000"><v>1</v></c></row></sheetData>
		<mergeCells><mergeCell ref="A1:XFD999"/></mergeCells>`, nil), cells)
	wantError(t, workbook("", "<sheetData><row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 200)+"</row></sheetData>",
		entries{"sharedStrings.xml": "<sst><si><t>" + strings.Repeat("a", 1<<20) + "</t></si></sst>"}), text)
}

func TestAFileReadsTheSameHoweverItWasPacked(t *testing.T) {
	inUTF16 := func(xml string) string {
		var encoded []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + xml)) {
			encoded = append(encoded, byte(unit), byte(unit>>8))
		}
		return string(encoded)
	}
	for name, entry := range samples {
		file := fixture(t, "made/"+name)
		all, picture := unzip(t, file), open(t, file).picture(t)
		for _, xml := range []string{"\uFEFF" + all[entry], inUTF16(all[entry]), strings.ReplaceAll(all[entry], `" `, "\"\r\n\t")} {
			want(t, maps.Clone(all).with(entries{entry: xml}).zip(), picture)
		}
		want(t, withHeader(t, file, entry, func(h *zip.FileHeader) { h.Name = strings.ToUpper(strings.ReplaceAll(entry, "/", `\`)) }), picture)
	}
}

// FuzzContent puts the same XML into each place of each format. What is read
// from it must have a well-formed outline.
func FuzzContent(f *testing.F) {
	f.Add(numbered(1, 1, "a:") + para("", field("", code("SYMBOL 1"), ""), "<oMath><f><num>"+plain("1")+"</num></f></oMath>") +
		`<abstractNum abstractNumId="0">` + level(1, "lowerRoman", "%1.%2", "") + `</abstractNum><num numId="1"><abstractNumId val="0"/></num>`)
	f.Add(`<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr>` + styled("a", "b") + `</tc></tr><tr><tc/><tc><tcPr><vMerge/></tcPr></tc></tr></tbl>`)
	f.Add(grid("a|*b\n\n1|2") + `<cols><col min="2" max="2" hidden="1"/></cols><mergeCells><mergeCell ref="A1:B3"/></mergeCells>`)
	f.Add(box(0, `<p><pPr lvl="1"><buAutoNum type="a"/></pPr>`+plain("a")+"</p>") + "<grpSp>" + box(9, para("", plain("b"))) + "</grpSp>")
	f.Add(`<h outline-level="2">a</h><list><list-item><p>b<note><note-body><p>c</p></note-body></note></p></list-item></list>
		<table><table-row number-rows-repeated="2"><table-cell number-columns-spanned="2"><p>1</p></table-cell></table-row></table>
		<page><frame x="1cm"><object><math><msup><mi>x</mi></msup></math></object></frame></page>`)
	f.Fuzz(func(t *testing.T, xml string) {
		rooted := "<root>" + xml + "</root>"
		checkWellFormed(t, word(xml, entries{"numbering.xml": rooted, "styles.xml": rooted}))
		checkWellFormed(t, workbook("", xml, entries{"sharedStrings.xml": rooted, "styles.xml": rooted}))
		checkWellFormed(t, slides(xml, nil))
		for _, kind := range []string{"text", "spreadsheet", "presentation"} {
			checkWellFormed(t, openDocument(kind, xml).with(entries{"styles.xml": rooted}).zip())
		}
	})
}

func checkWellFormed(t *testing.T, file []byte) {
	if got, err := try(t, file); err == nil && !utf8.ValidString(got.picture(t)) {
		t.Fatalf("the text is not UTF-8: %q", got.picture(t))
	}
}
