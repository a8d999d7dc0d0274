package main

import (
	"fmt"
	"strings"
	"testing"
)

func slides(shapes string, others entries) []byte {
	slide := openXML(`<sld><cSld><bg><bgPr><solidFill><srgbClr val="FFFFFF"/></solidFill></bgPr></bg><spTree>`+shapes+"</spTree></cSld></sld>", others)
	return slide.with(entries{
		"_rels/.rels":         `<Relationships><Relationship Type="x/officeDocument" Target="deck.xml"/></Relationships>`,
		"_rels/deck.xml.rels": `<Relationships><Relationship Id="one" Type="x/slide" Target="main.xml"/></Relationships>`,
		"deck.xml":            `<presentation><sldIdLst><sldId id="256" r:id="one"/></sldIdLst></presentation>`,
	}).zip()
}

func at(y int) string {
	return fmt.Sprintf(`<spPr><xfrm><off x="0" y="%d"/><ext cx="90" cy="90"/></xfrm></spPr>`, y)
}

func box(y int, paragraphs ...string) string {
	return "<sp><nvSpPr/>" + at(y) + "<txBody>" + strings.Join(paragraphs, "") + "</txBody></sp>"
}

func TestBulletsHaveTheirNumbersAndBoxesTheirOwnLists(t *testing.T) {
	bullet := func(level int, kind, text string) string {
		return fmt.Sprintf(`<p><pPr lvl="%d">%s</pPr>%s</p>`, level, kind, plain(text))
	}
	const digit, letter = `<buAutoNum type="arabicPeriod" startAt="3"/>`, `<buAutoNum type="alphaLcParenBoth"/>`
	want(t, slides(box(500, bullet(0, `<buFont typeface="Wingdings"/><buChar char="ü"/>`, "smile"))+
		box(0, para("", plain("Do not:")), bullet(0, digit, "run"), bullet(1, letter, "up"), bullet(1, letter, "down"),
			"<p/>", bullet(0, digit, "dive"), bullet(1, letter, "in")), nil), `
lead_in Do not:
  item 3. run
    item (a) up
    item (b) down
  item 4. dive
    item (a) in
item ✓ smile`)
}

func TestASlideSaysWhatItShows(t *testing.T) {
	white := run(`<solidFill><srgbClr val="FFFFFF"/></solidFill>`, "white")
	want(t, slides(
		box(0, para("", plain("10"), `<r><rPr baseline="30000"/><t>6</t></r><r><rPr strike="sngStrike"/><t>no</t></r>`, white,
			run(`<sym typeface="Symbol"/>`, " \uF06Dg m"), run("<noFill/>", "no")))+
			"<pic>"+at(200)+"</pic>"+box(200, para("", white))+
			`<sp><nvSpPr><cNvPr hidden="1"/></nvSpPr><txBody>`+para("", plain("no"))+"</txBody></sp>"+
			`<sp><nvSpPr><nvPr><ph type="ftr"/></nvPr></nvSpPr><txBody>`+para("", plain("Draft"))+"</txBody></sp>", nil),
		"paragraph 10⁶ μg m\nparagraph white\nfurniture Draft")
	want(t, slides("<pic/>", nil), "! slide 1: it has pictures and no text")
}

func TestSmartArtIsANestedList(t *testing.T) {
	point := func(id string) string { return `<pt modelId="` + id + `"><t>` + para("", plain(id)) + "</t></pt>" }
	model := `<dataModel><ptLst><pt modelId="0" type="doc"/>` + point("Cook") + point("Captain") + point("Mate") + `</ptLst><cxnLst>
		<cxn srcId="Captain" destId="Cook" srcOrd="1"/><cxn srcId="0" destId="Captain"/><cxn srcId="Captain" destId="Mate" srcOrd="0"/>
		<cxn srcId="Cook" destId="Captain"/><cxn type="presOf" srcId="0" destId="Cook"/></cxnLst></dataModel>`
	want(t, slides(`<graphicFrame><graphic><graphicData><relIds r:dm="data"/></graphicData></graphic></graphicFrame>`, entries{"data.xml": model}),
		"item Captain\n  item Mate\n  item Cook")
}
