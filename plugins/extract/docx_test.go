package main

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"
)

func zipOf(t *testing.T, parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		w, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(w, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func wordParts(body string) map[string]string {
	return map[string]string{
		"_rels/.rels": `<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/>
			<Relationship Type="x/core-properties" Target="core.xml"/></Relationships>`,
		"core.xml": `<cp:coreProperties><dc:title>Lease</dc:title></cp:coreProperties>`,
		"word/_rels/document2.xml.rels": `<Relationships><Relationship Type="x/styles" Target="styles.xml"/>
			<Relationship Type="x/footnotes" Target="footnotes.xml"/></Relationships>`,
		"word/document2.xml": `<?xml version="1.0"?><w:document><w:body>` + body + `</w:body></w:document>`,
		"word/footnotes.xml": `<w:footnotes><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnotes>`,
		"word/styles.xml": `<w:styles><w:style w:styleId="Clause"><w:basedOn w:val="berschrift1"/></w:style>
			<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style></w:styles>`,
	}
}

func TestDOCXHasItsChangesAccepted(t *testing.T) {
	got := read(t, ".docx", zipOf(t, wordParts(`
		<w:p><w:pPr><w:pStyle w:val="Clause"/></w:pPr><w:r><w:t>Ter</w:t></w:r><w:r><w:t>ms</w:t></w:r></w:p>
		<w:p><w:pPr><w:pStyle w:val="Clause"/></w:pPr></w:p>
		<w:p><w:pPr><w:tabs><w:tab w:val="left"/></w:tabs><w:rPr><w:del/><w:vanish/></w:rPr></w:pPr>
			<w:r><w:t xml:space="preserve">Kept </w:t></w:r>
			<w:del><w:r><w:delText>three</w:delText></w:r></w:del>
			<w:moveFrom><w:r><w:t>four</w:t></w:r></w:moveFrom>
			<w:r><w:rPr><w:strike/></w:rPr><w:t>five</w:t></w:r>
			<w:r><w:rPr><w:vanish/></w:rPr><w:t>six</w:t></w:r>
			<w:ins><w:r><w:rPr><w:strike w:val="0"/><w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange></w:rPr><w:t>seven</w:t></w:r></w:ins>
			<w:r><w:instrText>PAGE</w:instrText><w:tab/><w:t>years &amp; a</w:t><w:noBreakHyphen/><w:t>half.</w:t></w:r>
			<w:r><mc:Choice><w:p><w:r><w:t>Boxed.</w:t></w:r></w:p></mc:Choice>
			<mc:Fallback><w:p><w:r><w:t>Boxed.</w:t></w:r></w:p></mc:Fallback></w:r>
		</w:p>`)))
	if want := "Terms\n\nKept seven years & a-half.\n\nBoxed.\n\nA note.\n\n"; got.text != want {
		t.Errorf("got %q, want %q", got.text, want)
	}
	if got.Title != "Lease" || got.where("Kept") != "Terms" || got.where("A note") != "" {
		t.Errorf("%+v", got.ExtractOutput)
	}
}
