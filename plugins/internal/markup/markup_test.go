package markup_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/markup"
	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
)

type reader func([]byte) (string, abi.Outline)

type sample struct{ name, text, title, outline string }

var markdownSamples = []sample{
	{"front matter", "---\ntitle: \"Gifts: rules\"\ntags:\n  - a\n---\n# Gifts {#top}\n\n***\n[a]: /b\n  'c'\n", "Gifts: rules", `
furniture ---⏎title: "Gifts: rules"⏎tags:⏎  - a⏎---
heading Gifts
furniture ***
furniture [a]: /b⏎  'c'`},
	{"a break is no front matter", "---\nNot a key: at all\n\n---\n", "", `
furniture ---
paragraph Not a key: at all
furniture ---`},
	{"lists", "Gifts ~~old~~\n===\n_Staff must not:_\n* accept\n  1. cash\n  2. cars\n\n  Ever.\n* [ ] ask\n\n> Quoted.", "Gifts", `
heading Gifts ~~old~~ «~~old~~»
  lead_in _Staff must not:_
    item accept
      item 1. cash
      item 2. cars
      paragraph Ever.
    item [ ] ask
  paragraph Quoted.`},
	{"a second list has no part in the lead-in of the first", "Never:\n\n- smoke\n* spit\n\n1. Wash.\n1. Sign.\n\nNever:\n1. run\n1. shout", "", `
lead_in Never:
  item smoke
  item spit
item 1. Wash.
item 1. Sign.
lead_in Never:
  item 1. run
  item 1. shout`},
	{"a list that counts on after a paragraph keeps its lead-in", "Never:\n\n1. run\n\nFloors are wet.\n\n2. shout", "", `
lead_in Never:
  item 1. run
paragraph Floors are wet.
  item 2. shout`},
	{"a sublist indented too little", "1. One\n2. Steps:\n  1. ask\n  2. wait\n3. Three", "", `
item 1. One
item 2. Steps:
  item 1. ask
  item 2. wait
item 3. Three`},
	{"lettered clauses", "1. Provider will not:\n    a. sell; or\n    b. lend, as in\n    (d) above.\n\n        (i) ever\n\n2. Next", "", `
item 1. Provider will not:
  item a. sell; or
  item b. lend, as in⏎    (d) above.
    item (i) ever
item 2. Next`},
	{"bold headings", "## A\n\n**Note:**\n\nOne.\n\nTwo.\n\n**Do**\n\nThis.\n\n**Do not:**\n\nThat.\n\n**Stop now.**\n\n### B", "", `
heading A
  lead_in **Note:**
    paragraph One.
  paragraph Two.
  heading Do
    paragraph This.
  heading Do not:
    paragraph That.
    paragraph **Stop now.**
  heading B`},
	{"call-outs", "## A\n\n> # Myth\n> One.\n\nTwo.\n\n> **Note**\n>\n> Three.\n\nFour.", "", `
heading A
  heading Myth
    paragraph One.
  paragraph Two.
  heading Note
    paragraph Three.
  paragraph Four.`},
	{"tables", "Limits\n| | Hotel | Meal |\n|-|-|-|\n| Oslo | ~~90~~ 80 | a\\|b |\n| Rome |\n\nx | y\n--|--\n1 | 2", "", `
lead_in Limits
  table_head |Hotel|Meal
    row Oslo|~~90~~ 80 «~~90~~»|a\|b
    row Rome||
table_head x|y
  row 1|2`},
	{"definitions, notes and code", "Day\n: Not Sunday.[^1]\n\nRun:\n```sh\n~~a~~ <!-- b -->\n```\n[^1]: Or a holiday.", "", `
term Day
  paragraph Not Sunday.[^1]
lead_in Run:
  code ~~a~~ <!-- b -->
note [^1]: Or a holiday.`},
	{"withdrawn", "A <!-- b --> <DEL>c</del> `<s>` <span style='display: none'>d</span> ~e~ H~2~O ~~`f`~~`g`\n\n~~All.~~\n\n<s>\n\n# Old\n\n</s>\n\nNew {/* h */}.", "", "" +
		"paragraph A <!-- b --> <DEL>c</del> `<s>` <span style='display: none'>d</span> ~e~ H~2~O ~~`f`~~`g`" +
		" «<!-- b -->» «<DEL>c</del>» «<span style='display: none'>d</span>» «~e~» «~~`f`~~»" + `
withdrawn ~~All.~~
withdrawn <s>⏎⏎# Old⏎⏎</s>
paragraph New {/* h */}. «{/* h */}»`},
	{"templates", "{% hint %}\nTake care.\n{% endhint %}\n\n{% comment %}\n\nDraft.\n\n{% endcomment %}", "", `
furniture {% hint %}
paragraph Take care.
furniture {% endhint %}
furniture {% comment %} «{% comment %}»
withdrawn ⏎⏎Draft.⏎⏎{% endcomment %}`},
	{"HTML", "<h1 align=center>Fees</h1>\n<ul><li><p>One <b>a</b> b<li hidden>x</li></ul>\n<table><caption>Tools</caption>\n<tr><th>Site<th>Tool\n\n" +
		"    <tr><td rowspan=2>North<td>\n\nSaw\n\n<tr><td>Drill</table>\n\nAfter.", "Fees", `
heading Fees
  item One <b>a</b> b
withdrawn <li hidden>x</li>
  lead_in Tools
    table_head Site|Tool
      row North|Saw
      row |Drill
  paragraph After.`},
}

var plainSamples = []sample{
	{"headings", "Rules\n=====\n\nParking\n-------\nPay first.\n\n2. Fees\n\n2.1 Late Fees.\n\nThey are\ndue.\n\n== Other ==\n", "Rules", `
heading Rules
  heading Parking
    paragraph Pay first.
    heading 2. Fees
      heading 2.1 Late Fees.
        paragraph They are⏎due.
  heading Other`},
	{"clauses", "1. The tenant must not:\n(a) keep pets, as in section\n4. of the act; or\n(b) smoke:\n(i) indoors;\n(ii) outdoors.\n2. The owner may:\n  • enter\n\n    with notice.\n\n2.5 million agree.", "", `
item 1. The tenant must not:
  item (a) keep pets, as in section⏎4. of the act; or
  item (b) smoke:
    item (i) indoors;
    item (ii) outdoors.
item 2. The owner may:
  item enter
    paragraph with notice.
paragraph 2.5 million agree.`},
	{"a clause ends a heading", "1. Terms.\n\nA day is short.\n\n2. Fees. They are due\nmonthly.\n\n  All else is free.", "", `
heading 1. Terms.
  paragraph A day is short.
item 2. Fees. They are due⏎monthly.
paragraph All else is free.`},
	{"a paragraph a line", "Tools are lent.\nMembers must not:\na. sell them.\nAll may come.", "", `
paragraph Tools are lent.
lead_in Members must not:
  item a. sell them.
paragraph All may come.`},
	{"forms", "Insured?\nYes\nNo\nUnknown\n\nTick one:\n[x] Cash\n[ ] Card\nName: ______\n\nIs it free?\n\nYes\n\n// not a comment", "", `
lead_in Insured?
  field Yes
  field No
  field Unknown
lead_in Tick one:
  field [x] Cash
  field [ ] Card
  field Name: ______
paragraph Is it free?
paragraph Yes
paragraph // not a comment`},
	{"a grid", "+---+---+\n| a | b |\n+===+===+\n| 1 |   |\n+---+---+", "", `
table_head a|b
  row 1|`},
}

var rstSamples = []sample{
	{"all", "====\nFees\n====\n\n.. Draft:\n\n   90 euros.\n\n.. _top:\n\n.. warning::\n\n   Pay.\n\nRun::\n\n   a\n\n   b\n\nDay\n   Not Sunday.\n\n" +
		"====  ===\nCity  Fee\n====  ===\nKöln  5\n      6\n====  ===\n\n.. [1] A note.", "Fees", `
heading Fees
withdrawn .. Draft:⏎⏎   90 euros.
furniture .. _top:
  term warning::
    paragraph Pay.
  lead_in Run::
    code a⏎⏎   b
  term Day
    paragraph Not Sunday.
  table_head City|Fee
    row Köln|5
    row |6
  note [1] A note.`},
}

var asciiDocSamples = []sample{
	{"all", "= Fees\n:toc:\n\n////\nDraft\n\n90\n////\n\nPay [.line-through]#9#4.\n// old\nNow.\n\n.Banned\n* pets\n** cats\n\nDay:: Not Sunday.\n\n" +
		"[source]\n----\n// code\n----\n\n|===\n|City |Fee\n\n|Oslo\n|5\n|===", "Fees", `
heading Fees
furniture :toc:
withdrawn ////⏎Draft⏎⏎90⏎////
  paragraph Pay [.line-through]#9#4.⏎// old⏎Now. «[.line-through]#9#» «// old»
  lead_in Banned
    item pets
      item cats
  term Day
    paragraph Not Sunday.
furniture [source]
  code // code
  table_head City|Fee
    row Oslo|5`},
}

func check(t *testing.T, read reader, samples []sample) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			for _, text := range []string{s.text, "\uFEFF" + strings.ReplaceAll(s.text, "\n", "\r\n"), strings.ReplaceAll(s.text, "\n", "\r")} {
				title, blocks := read([]byte(text))
				if title != s.title {
					t.Errorf("the title is %q, want %q", title, s.title)
				}
				if !strings.Contains(text, "\n") {
					text = strings.ReplaceAll(text, "\r", "\n")
				}
				if outlinetest.Want(t, []byte(text), blocks, s.outline); t.Failed() {
					t.Fatalf("for %q", text)
				}
			}
		})
	}
}

func TestMarkdown(t *testing.T)         { check(t, markup.Markdown, markdownSamples) }
func TestPlain(t *testing.T)            { check(t, markup.Plain, plainSamples) }
func TestReStructuredText(t *testing.T) { check(t, markup.ReStructuredText, rstSamples) }
func TestAsciiDoc(t *testing.T)         { check(t, markup.AsciiDoc, asciiDocSamples) }

func TestAnyMarkupGivesAnOutline(t *testing.T) {
	pieces := strings.Split("\n,\n,\n,\n\n,\n\n, ,  ,    ,\t,\r,a,Bé b.,:,: ,::,# ,> ,- ,* ,1. ,2.,(a) ,|,| ,-|-,---,====,== ==,|===,+--+,~~,~,**,`,```,[a]: b,[^a]: ,[ ] ,"+
		"<s>,</s>,<!--,-->,<table>,</table>,<tr>,<td rowspan=2>,<li>,<h1>,{/*,*/},.. ,//,////,[line-through]#,#", ",")
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text []byte
		for range 30 {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		for i, read := range []reader{markup.Markdown, markup.Plain, markup.ReStructuredText, markup.AsciiDoc} {
			if _, blocks := read(text); blocks.Check(len(text)) != nil {
				t.Fatalf("reader %d gives a malformed outline of %q", i, text)
			}
		}
	}
}

func fuzz(f *testing.F, samples []sample, readers ...reader) {
	for _, s := range samples {
		f.Add([]byte(s.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		before := bytes.Clone(text)
		for _, read := range readers {
			_, blocks := read(text)
			if err := blocks.Check(len(text)); err != nil || !bytes.Equal(text, before) {
				t.Fatalf("the text was changed, or: %v", err)
			}
		}
	})
}

func FuzzMarkdown(f *testing.F) { fuzz(f, markdownSamples, markup.Markdown) }

func FuzzPlain(f *testing.F) {
	fuzz(f, append(append(plainSamples, rstSamples...), asciiDocSamples...), markup.Plain, markup.ReStructuredText, markup.AsciiDoc)
}
