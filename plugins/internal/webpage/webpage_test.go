package webpage_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
	"github.com/spanseal/spanseal/plugins/internal/webpage"
)

func draw(t *testing.T, page webpage.Page) string {
	t.Helper()
	var reader webpage.Reader
	if err := reader.Read(page); err != nil {
		t.Fatalf("%.200q: %v", page.File, err)
	}
	text, blocks, _ := reader.Text.Finish()
	return outlinetest.Draw(t, text, blocks)
}

func check(t *testing.T, pages map[string]string) {
	t.Helper()
	for page, want := range pages {
		if got, want := draw(t, webpage.Page{File: []byte(page)}), strings.TrimPrefix(want, "\n"); got != want {
			t.Errorf("%.300s\ngives:\n%s\nwant:\n%s", page, got, want)
		}
	}
}

func TestFilesThatMisleadAReader(t *testing.T) {
	const opening = "paragraph Members may borrow tools from the shed on weekdays.\n"
	for name, want := range map[string]string{
		"html-box.html":           "field Marker: ☐ The tenant may keep pets.\nfield Notice: 90 days.",
		"html-class-strike.html":  opening + "paragraph Ladders may be taken home.\nparagraph The deposit for a ladder is 40 euros.",
		"html-math.html":          "paragraph Marker: the fee is 1/2 percent, up to 10⁶ euros.",
		"html-sub.html":           opening + "paragraph The door code of the shed is 101₂ on the keypad.",
		"xhtml-declared.xhtml":    "paragraph Marker: Faktury są przechowywane pięć lat.",
		"xhtml-empty-title.xhtml": "paragraph Marker: Invoices are kept for seven years.",
		"html-definitions.html": `
heading Approval limits
  term 0-999:
    paragraph Purchases approved by the team lead.
  term 1000-9999:
    paragraph Purchases approved by the department head.
  term 10000-99999:
    paragraph Purchases approved by the finance director.`,
		"html-rowspan.html": `
lead_in Members may borrow tools from the shed on weekdays.
  table_head Site|Tool|Deposit
    row Northgate|Ladder|40 euros
    row Northgate|Drill|25 euros
    row Southgate|Drill|60 euros`,
	} {
		check(t, map[string]string{string(outlinetest.File(t, name)): want})
	}
}

// In each, a reader sees "yes" and nothing else.
var hidingPages = []string{
	`<script>no</script><style>no{}</style><template><style>p{display:none}</style>no</template><p hidden>no<dialog>no</dialog><!-- no --><p>yes`,
	`<div style="DISPLAY: none"><p style="display:block">no</div><del>no</del><ins>yes</ins><s>no</s>`,
	`<p style="visibility : hidden">no <b style="visibility: visible">yes</b>`,
	`<p style="font-size:0">no <i style="font-size:2em">no</i> <b style="font: 9pt serif">yes</b>`,
	`<p style="text-decoration-line: underline line-through"><b style="text-decoration:none">no</b></p><s style="text-decoration:none">yes</s>`,
	`<p style="opacity:0">no<p style="position:absolute;left:-9999px">no<p style="max-height:0;overflow:hidden">no<p style="clip:rect(1px, 1px, 1px, 1px)">no<p style="opacity:0;animation:in 1s">yes`,
	`<p style="color:#FFF">no<p style="background:black">no<p><font color=white>no</font><div style="background:#123"><p style="color:white">yes`,
	`<link rel=stylesheet href=dark.css><p style="color:white">yes<p style="color:white;background:rgb(254,255,255)">no`,
	`<style>#a{display:block} div p.x{display:none} .y{display:none!important}</style><div><p class=x id=a>yes<p class=x>no<p class=y style="display:block">no`,
	`<p class=a>no<p class=b>yes</p><style>.b{display:none} .a,.b:not(.c,.d){display:none} p.b.b{display:block}</style>`,
	`<style>@media print{.a{display:none}} @media (max-width:600px){.a{display:none}} @media only screen and (min-width:40em){.b{display:none}}</style><style media=print>p{display:none}</style><p class=a>yes<p class=b>no`,
	`<style><!-- @font-face{font-family:a} p{color red;;} @keyframes a{from{opacity:0}} ul>li:nth-child(2), [data-x="1"]{display:none} .a:hover{display:none} --></style><p data-x=1>no<p class=a>yes`,
	`<style>body{display:none} [hidden]{display:block}</style><p hidden>yes`,
	`<style>:is(.a,.b) > i{display:none} :where(#c){display:none} p{display:block}</style><p class=b><i>no</i><p id=c>yes`,
	`<style>.a,.b{color:red; #c{display:none} &.d{display:none} @media print{display:none} > i{@media screen{display:none}} .e &{opacity:0}} u{display:none}</style>
	<div class=a><b id=c>no</b><i>no</i>yes<u>no</u></div><p class="b d">no<div class=e><p class=a>no</div>`,
	`<style>:root{--d:none;--loop:var(--loop)} p{display:var(--d)} b{visibility:var(--unset, hidden)} i{opacity:var(--loop)}</style><p>no<p style="--d:block"><b>no</b><i>yes</i>`,
	`<ruby>yes<rt>no</rt></ruby><svg><title/><desc>no</desc></svg><span role=doc-pagebreak>7</span>`,
	`<?xml version="1.0"?><html><head><script src="a"/><style>/*<![CDATA[*/ p > b{display:none} /*]]>*/</style></head><p><s/><![CDATA[yes]]><b>no</b></p></html>`,
}

func TestWhatIsHiddenIsLeftOut(t *testing.T) {
	for _, page := range hidingPages {
		check(t, map[string]string{page: "paragraph yes"})
	}
}

var inlinePages = map[string]string{
	"un<b>bro</b>ken\n\t words&nbsp;&amp; soft&shy;ly":                                                            "paragraph unbroken words & softly",
	"a<br>b<br> <br>c<pre>d\n\ne</pre>":                                                                           "paragraph a⏎b\nparagraph c\ncode d⏎e",
	`<div style="display:flex"><span>5</span><span>200</span></div>`:                                              "paragraph 5 200",
	`2<sup>n+1</sup> 10<sup>-<b>3</b></sup> 1<sup>st</sup> V<sub>max</sub> 7<sup>[2]</sup>`:                       "paragraph 2^(n+1) 10⁻³ 1st V_max 7[2]",
	`10<span style="vertical-align:super">6 </span>cells`:                                                         "paragraph 10⁶ cells",
	`Pay 5<span class=sidenote>0 if retired</span> euros`:                                                         "paragraph Pay 5 [0 if retired] euros",
	`<style>.n::before{content:"not\20"} a:after{content:"\f08e ↗"}</style>It is <b class=n>free</b> <a>here</a>`: "paragraph It is not free here",

	`2<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>, <math><mn>3</mn><mfrac><mn>1</mn><mn>4</mn></mfrac></math>`:                                                       "paragraph 2 1/2, 3 1/4",
	`<math><mi>y</mi><mo>=</mo><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac><msqrt><msub><mi>x</mi><mn>1</mn></msub></msqrt></math>`:               "paragraph y=((a+1)/2)√x₁",
	`<span style="display:none"><math><semantics><msup><mi>e</mi><mi>x</mi></msup><annotation>tex</annotation></semantics></math></span><span aria-hidden=true>ex</span>`: "paragraph e^x",

	`<input type=radio checked style="opacity:0">Yes<input type=RADIO>No<input type=hidden value=1><input type=password value=2>`:             "field ☒ Yes ☐ No ____",
	`<p>Term:<select><option>1 year<option selected>2 years</select><p><select><option disabled>Pick<option>A</select><textarea>b</textarea>`: "field Term: 2 years\nfield A b",

	"\uFEFF<p>é":                                         "paragraph é",
	"\xFF\xFE<\x00p\x00>\x00\x16\x04":                    "paragraph Ж",
	"<meta charset=windows-1251>\xE4\xE0":                "paragraph да",
	"<meta charset=iso-2022-jp>\x1B$B$\"\x1B(B":          "paragraph あ",
	"<!--" + strings.Repeat("x", 2000) + "--><p>déjà vu": "paragraph déjà vu",
	`<?xml version="1.0"?><p>a<br/><m:math><m:msup><m:mn>2</m:mn><m:mn>3</m:mn></m:msup></m:math></p>`: "paragraph a⏎2³",
}

func TestWordsReadAsTheyShow(t *testing.T) { check(t, inlinePages) }

var structuredPages = map[string]string{
	`<p>Never give:<p style='mso-list:l0 level1 lfo1'><![if !supportLists]><span style='mso-list:Ignore'>1.<span>&nbsp;</span></span><![endif]>over 50 <font face=Symbol>m</font>g
	<p style='mso-list:l0 level2 lfo1'><span style='font-family:"Symbol",serif'><span style='mso-list:Ignore'>·</span></span>at night
	<p style='mso-list:l0 level1 lfo1'><span style='font-family:Wingdings;mso-list:Ignore'>¨</span>by mouth`: `
lead_in Never give:
  item 1. over 50 μg
    item at night
  item ☐ by mouth`,

	`<nav><h2>Menu</h2><ul><li>Home</ul></nav><h1>Gifts <div>2027</div></h1><p>Staff must not
	<ol start=3><li><p>accept<p>Ever.<ol type=a><li>cash<li hidden>x<li value=9>cars</ol><li><ul><li>ask</ul></ol>
	<ol style="list-style: upper-roman inside" start=4 reversed><li>x<li>y</ol><aside>By the way.</aside><p>End.`: `
furniture Menu
furniture Home
heading Gifts 2027
  lead_in Staff must not
    item 3. accept
      lead_in Ever.
        item a. cash
        item i. cars
    item 4.
      item ask
    item IV. x
    item III. y
  note By the way.
  paragraph End.`,

	`<style>ol{counter-reset:c;list-style:none} li:before{counter-increment:c;content:counters(c,".")}</style>
	<ol><li>One<ol><li>Sub<li>Sub</ol><li>Two</ol>`: `
item 1 One
  item 1.1 Sub
  item 1.2 Sub
item 2 Two`,

	`<h2>Cover</h2><aside><h2>Excluded</h2><p>Floods.</aside><p>Fire.<details><summary>Abroad?</summary><p>No.<p>Never.</details>
	<fieldset><legend>Pets</legend><div><input type=checkbox>Dogs</div></fieldset><section class=footnotes><ol><li>A note.</ol></section>`: `
heading Cover
  heading Excluded
    paragraph Floods.
  lead_in Fire.
    term Abroad?
      paragraph No.
      paragraph Never.
    term Pets
      field ☐ Dogs
  note 1. A note.`,

	`<table><caption>Limits</caption><thead><tr><td rowspan=2><td colspan=2>Hotel<tr><td>Low<td>High</thead>
	<tr><th colspan=3>Allowed<tr><th>Oslo<td><td rowspan=9><p>5<p>200<tr><th>Rome
	<tbody><tr><th colspan=3>Closed<tr><th>Bern<td style="display:none">1<td><s>2</s><td>3<br>4</table>`: `
lead_in Limits
  table_head Allowed
    table_head |Hotel|Hotel
      table_head |Low|High
        row Oslo||5; 200
        row Rome||5; 200
  table_head Closed
    table_head |Hotel|Hotel
      table_head |Low|High
        row Bern||3; 4`,

	`<table><tr><td><h1>Fees</h1><table><tr><td><b>City</b><td><b>Fee</b><tr><td>Oslo<td>low</table><td><p>Side.</table>
	<table><tr><td>Name<td>Ann<tr><td>Age<td>5</table><table><tr><td><p>One.<p>Two.</table>`: `
heading Fees
  table_head City|Fee
    row Oslo|low
  lead_in Side.
    row Name|Ann
    row Age|5
  paragraph One.
  paragraph Two.`,
}

func TestStructure(t *testing.T) { check(t, structuredPages) }

func TestALongPageReadsTheSameInPieces(t *testing.T) {
	page := webpage.Page{File: []byte(strings.Repeat(`<h2>Fees</h2><div class=old><p>no<p>no</div><ol type=a><li>x<ul><li>y<li>z</ul><li>w</ol>
		<table><tr><th>A<th>B`+strings.Repeat(`<tr><td rowspan=3><p>1<p>2<td>3<tr><td>4<tr><td>5`, 90)+`</table>`, 2) + "<style>.old p{display:none}</style>")}
	want := draw(t, page)
	for tokens := 1; tokens < 15; tokens++ {
		webpage.CutEvery(t, tokens)
		if got := draw(t, page); got != want {
			t.Fatalf("in pieces of %d:\n%s\nwant:\n%s", tokens, got, want)
		}
	}
}

func TestBadPagesGetAClearError(t *testing.T) {
	for page, want := range map[string]string{
		"PK\x03\x04\x00\x00":                     "binary",
		strings.Repeat("<div>", 1000):            "cannot be parsed",
		"<math>" + strings.Repeat("<mrow>", 200): "more than 100 deep",
		strings.Repeat(" ", webpage.MaxSize+1):   "larger than 128 MiB",
		"<table><tr><th colspan=999 rowspan=0>" + strings.Repeat("x", 1<<20) + "<td>": "repeat more than 64 MiB",
	} {
		if err := new(webpage.Reader).Read(webpage.Page{File: []byte(page)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", page, err, want)
		}
	}
}

func wellFormed(t *testing.T, page string) {
	var reader webpage.Reader
	if reader.Read(webpage.Page{File: []byte(page)}) != nil {
		return
	}
	if text, blocks, _ := reader.Text.Finish(); !utf8.Valid(text) || blocks.Check(len(text)) != nil || bytes.Contains(text, []byte("SECRET")) {
		t.Fatalf("%q gives a malformed text or outline, or a hidden word: %q", page, text)
	}
}

func TestAnyTagsGiveAnOutlineWithoutHiddenWords(t *testing.T) {
	names := strings.Fields("table tr td th thead caption ol li dl dt dd p h2 aside nav details summary sup pre math mfrac msup mn br input select option textarea span")
	extras := []string{"", "", "", " rowspan=2", " colspan=3", " hidden", " class=footnote", " style=display:inline", " style=display:block"}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		page := "<style>.x{display:none}</style>"
		for range 25 {
			name := names[random.IntN(len(names))]
			page += []string{"<" + name + extras[random.IntN(len(extras))] + ">", "<" + name + ">", "</" + name + ">", "a 1", " "}[random.IntN(5)]
		}
		if !strings.Contains(page, "<textarea") && !strings.Contains(page, "<option") { // these show any text in them
			page += "<b class=x>SECRET</b>"
		}
		webpage.CutEvery(t, 1+i%50)
		wellFormed(t, page)
	}
}

func FuzzRead(f *testing.F) {
	for _, page := range hidingPages {
		f.Add(page, false)
	}
	for _, pages := range []map[string]string{inlinePages, structuredPages} {
		for page := range pages {
			f.Add(page, true)
		}
	}
	f.Fuzz(func(t *testing.T, page string, inPieces bool) {
		if inPieces {
			webpage.CutEvery(t, 3)
		}
		wellFormed(t, strings.ReplaceAll(page, "SECRET", ""))
	})
}
