package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/internal/outlinetest"
)

const (
	firstHalf  = "The owner shall return the deposit to the tenant in no more than"
	secondHalf = "thirty days after the keys are handed back."
	sentence   = firstHalf + " " + secondHalf
)

func TestASentenceIsWholeWhateverInterruptsIt(t *testing.T) {
	head := func(n int) string { return at(50, 770, "Lease") + at(500, 770, fmt.Sprint(n)) }
	for name, c := range map[string]struct {
		pages []string
		want  string
	}{
		"a column's end": {[]string{at(20, 300, firstHalf) + at(320, 600, secondHalf)}, "paragraph " + sentence},
		"a page's end, with a footnote and running heads": {
			[]string{head(7) + at(50, 200, firstHalf) + styled("/Plain 8", 50, 170, "* Or by post."), head(8) + at(50, 700, secondHalf)},
			"furniture Lease 7\nparagraph " + sentence + "\nnote * Or by post.\nfurniture Lease 8",
		},
		"a figure": {
			[]string{at(50, 200, firstHalf), at(50, 600, "Figure 2: The keys.") + at(50, 500, secondHalf)},
			"paragraph " + sentence + "\nparagraph Figure 2: The keys.",
		},
		"a note in the margin": {
			[]string{at(50, 500, firstHalf) + styled("/Plain 8", 450, 500, "See the", "schedule.") + at(50, 488, secondHalf)},
			"paragraph " + sentence + "\nparagraph See the schedule.",
		},
		"a stamp across it": {
			[]string{at(50, 500, firstHalf) + text("/Plain 60 Tf 0.7 0.7 -0.7 0.7 90 400 Tm (DRAFT) Tj") + at(50, 488, secondHalf)},
			"paragraph " + sentence + "\nnote DRAFT",
		},
		"numbers of every fifth line": {
			[]string{at(50, 500, slices.Repeat([]string{"and the owner shall return the deposit to the tenant"}, 11)...) +
				at(20, 500, "5") + at(20, 440, "10") + at(20, 380, "15")},
			"furniture 5 10 15\nparagraph" + strings.Repeat(" and the owner shall return the deposit to the tenant", 11),
		},
	} {
		t.Run(name, func(t *testing.T) { wantOutline(t, pdfOf(c.pages...), c.want) })
	}
}

func TestStructureIsInferred(t *testing.T) {
	row := func(y float64, cells ...string) (content string) {
		for i, cell := range cells {
			content += at(50+120*float64(i), y, cell)
		}
		return content
	}
	for name, c := range map[string]struct {
		pages []string
		want  string
	}{
		"numbered clauses keep their numbers": {
			[]string{at(50, 500, "1.", "2.", "3.") + at(70, 500, "Pay the rent.", "Lock the door.", "Feed the cat.")},
			"item 1. Pay the rent.\nitem 2. Lock the door.\nitem 3. Feed the cat.",
		},
		"a paragraph after a short list is no part of its last item": {
			[]string{at(50, 600, "Owners must not:") + at(70, 579, `\225 pump bilge water out`, `\225 light fires on the pontoon`) +
				at(50, 546, "These are free of charge.") + at(70, 525, `\225 Showers`) + at(50, 504, "Ask at the gate.") + at(50, 483, "Bring a towel.")},
			"lead_in Owners must not:\n  item pump bilge water out\n  item light fires on the pontoon\n" +
				"lead_in These are free of charge.\n  item Showers\nparagraph Ask at the gate.\nparagraph Bring a towel.",
		},
		"clauses nest without an indent": {
			[]string{styled("/Bold 10", 50, 530, "Use of the flat") + at(50, 500, "4.1 The tenant shall not:", `\(a\) sublet;`, `\(b\) smoke.`, "4.2 Rent is due monthly.")},
			"heading Use of the flat\n  item 4.1 The tenant shall not:\n    item (a) sublet;\n    item (b) smoke.\n  item 4.2 Rent is due monthly.",
		},
		"a list goes on over a page with another margin": {
			[]string{at(50, 212, "Do not:") + at(60, 200, `\225 smoke;`), at(90, 700, `\225 shout.`)},
			"lead_in Do not:\n  item smoke;\n  item shout.",
		},
		"bullets nest by a small indent": {
			[]string{at(50, 500, `\225 Fruit`) + at(58, 488, `\225 apples`, `\225 pears`) + at(50, 464, `\225 Bread`)},
			"item Fruit\n  item apples\n  item pears\nitem Bread",
		},
		"the second bullet of Word": {
			[]string{at(50, 500, `\225 Fruit`) + styled("/Fixed 10", 68, 488, "o") + at(86, 488, "apples") + styled("/Fixed 10", 68, 476, "o") + at(86, 476, "pears") + at(50, 464, `\225 Bread`)},
			"item Fruit\n  item apples\n  item pears\nitem Bread",
		},
		"an inner list starts a page": {
			[]string{at(50, 200, `\225 Fruit`), at(80, 700, `\225 apples`) + at(50, 688, `\225 Bread:`), at(80, 600, `\225 rye`)},
			"item Fruit\n  item apples\nitem Bread:\n  item rye",
		},
		"terms": {
			[]string{at(50, 500, "Notice") + at(80, 488, "A signed letter.") + at(50, 470, "Term") + at(80, 458, "One year.")},
			"term Notice\n  paragraph A signed letter.\nterm Term\n  paragraph One year.",
		},
		"code": {
			[]string{at(50, 520, "Run this:") + styled("/Fixed 10", 60, 500, "a    = 1", "long = 2", "b    = 3")},
			"lead_in Run this:\n  code a = 1⏎long = 2⏎b = 3",
		},
		"values printed on a form afterwards": {
			[]string{at(50, 500, "Rent:", "Deposit:") + at(50, 200, "Sign here.") + at(150, 500, "850", "1700")},
			"field Rent: 850\nfield Deposit: 1700\nparagraph Sign here.",
		},
		"a table goes on over a page": {
			[]string{row(224, "Item", "In", "Out") + row(212, "Seeds", "310", "") + row(200, "Water", "", "275"), row(700, "Hose", "5", "40") + row(688, "Rake", "", "12")},
			"table_head Item|In|Out\n  row Seeds|310|\n  row Water||275\n  row Hose|5|40\n  row Rake||12",
		},
		"a repeated head is no furniture": {
			[]string{row(760, "Item", "Cost") + row(740, "Seeds", "310"), row(760, "Item", "Cost") + row(740, "Hose", "40")},
			"table_head Item|Cost\n  row Seeds|310\ntable_head Item|Cost\n  row Hose|40",
		},
		"only the columns are ruled": {
			[]string{"45 460 240 52 re 165 460 m 165 512 l 45 497 m 285 497 l S " + row(500, "Item", "Cost") + row(486, "Seeds", "310") + row(474, "Hose", "40")},
			"table_head Item|Cost\n  row Seeds|310\n  row Hose|40",
		},
		"a table is drawn by columns": {
			[]string{at(50, 500, "Item", "Seeds", "Hose") + at(170, 500, "Cost", "310", "40")},
			"table_head Item|Cost\n  row Seeds|310\n  row Hose|40",
		},
		"a cell wraps in a table that is drawn by lines": {
			[]string{row(500, "Record", "Years") + row(488, "Invoices from outside", "10") + row(476, "the country") + row(464, "Applications", "1")},
			"table_head Record|Years\n  row Invoices from outside the country|10\n  row Applications|1",
		},
	} {
		t.Run(name, func(t *testing.T) { wantOutline(t, pdfOf(c.pages...), c.want) })
	}
}

func TestAHyphenAtTheEndOfALine(t *testing.T) {
	wantTexts(t, map[string]string{
		at(50, 500, "It is a well-", "known fact."):                            "It is a well-known fact.",
		at(50, 500, "The docu-", "ment is a document."):                        "The document is a document.",
		at(50, 500, "Both the pre-", "and the post-war rents."):                "Both the pre- and the post-war rents.",
		at(50, 500, "An or-", "gan-", "isa-", "tion, non-", "stop, non-stop."): "An organisation, non-stop, non-stop.",
	})
}

// book returns pages of headings, paragraphs that run over their ends, and
// running heads. One paragraph runs for more pages than any range follows.
func book(random *rand.Rand, pages int) (contents []string, words []string) {
	for number := 1; number <= pages; number++ {
		content, y := at(50, 770, "A book")+at(300, 30, fmt.Sprint(number)), 700.0
		for ; y > 600; y -= 12 {
			line := fmt.Sprintf("line%03dx%g of the text. It goes on and on and on", number, y)
			if endless := 10 < number && number < 50; !endless && random.IntN(4) == 0 {
				content += at(50, y, line+".") + styled(fmt.Sprint("/Bold ", 12+4*random.IntN(3)), 50, y-30, "A heading")
				y -= 40
			} else {
				content += at(50, y, line)
			}
			words = append(words, strings.Fields(line)[0])
		}
		contents = append(contents, content)
	}
	return contents, words
}

func TestARangeKeepsAListWithItsLeadInAndRowsWithTheirHead(t *testing.T) {
	cells := func(y float64, left, right string) string { return at(50, y, left) + at(200, y, right) }
	file := pdfOf(
		at(50, 200, "Staff must not:"),
		at(60, 700, `\225 take gifts.`)+styled("/Bold 14", 50, 260, "Limits")+cells(224, "Meal", "Euros")+cells(212, "Lunch", "20"),
		cells(700, "Dinner", "40")+cells(688, "Tea", "5"),
	)
	for first, want := range map[int]string{
		1: "lead_in Staff must not:\n  item take gifts.",
		2: "heading Limits\n  table_head Meal|Euros\n    row Lunch|20\n    row Dinner|40\n    row Tea|5",
		3: "",
	} {
		got, err := readRange(t, file, first, 1)
		if err != nil {
			t.Fatal(err)
		}
		outlinetest.Want(t, got.Words, got.Blocks, want)
	}
}

func TestRangesGiveTheTextAndLevelsOfTheWhole(t *testing.T) {
	pages, words := book(rand.New(rand.NewPCG(1, 2)), 60)
	files := [][]byte{pdfOf(pages...)}
	for _, name := range []string{"policy-pdftex.pdf", "paper-pdftex.pdf", "effects-chromium.pdf"} {
		files = append(files, outlinetest.File(t, "programs/"+name))
	}
	levels := func(d outlinetest.Document) (levels []int) {
		for i := range d.Blocks.Len() {
			if block := d.Blocks.Block(i); block.Kind == "heading" {
				levels = append(levels, block.Level)
			}
		}
		return levels
	}
	for _, file := range files {
		whole := read(t, file)
		for _, size := range []int{1, 7} {
			var text []byte
			var ranks []int
			for first := 1; first <= whole.Pages+1; first += size {
				part, err := readRange(t, file, first, size)
				if err != nil {
					t.Fatal(err)
				}
				if last := len(part.Sections) - 1; last >= 0 && part.Sections[last].Page > first+size+32 {
					t.Errorf("the range from page %d reads on to page %d", first, part.Sections[last].Page)
				}
				text, ranks = append(text, part.Words...), append(ranks, levels(part)...)
			}
			if !bytes.Equal(text, whole.Words) || !slices.Equal(ranks, levels(whole)) {
				t.Errorf("ranges of %d give\n%s\nand the whole\n%s", size, text, whole.Words)
			}
		}
	}
	whole := read(t, files[0])
	for _, word := range words {
		if n, page := bytes.Count(whole.Words, []byte(word+" ")), sectionOf(whole, word).Page; n != 1 || !strings.HasPrefix(word, fmt.Sprintf("line%03d", page)) {
			t.Errorf("%s is there %d times, on page %d", word, n, page)
		}
	}
}

// Whatever layout is inferred, it must not lose a word. Only a merged cell repeats one.
func TestNoWordIsLostOnAnyPage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 100 {
		var pages, words []string
		ruled := random.IntN(2) == 0
		for range 3 {
			content, places := "", random.Perm(6 * 16)[:random.IntN(60)]
			if random.IntN(2) == 0 {
				slices.Sort(places)
			}
			for _, place := range places {
				x, y, word := float64(10+place%6*95), float64(770-place/6*12-place/48*550), fmt.Sprintf("w%dw", len(words))
				line := pick("", "", `\225 `, "1. ", "Table ", "7 ", "a b c ") + word + pick("", "", ".", ":", "-", " 12")
				content += styled(pick("/Plain 10", "/Plain 10", "/Bold 10", "/Plain 7", "/Fixed 9", "/Bold 12"), x, y, line)
				if words = append(words, word); ruled {
					content += fmt.Sprintf("%g %g %s %s re S\n", x-2, y-2, pick("95", "190", "0"), pick("12", "24", "0"))
				}
			}
			pages = append(pages, content)
		}
		var text []byte
		for page := range pages {
			got, err := readRange(t, pdfOf(pages...), page+1, 1)
			if err != nil {
				t.Fatal(err)
			}
			text = append(text, got.Words...)
		}
		for _, word := range words {
			if n := bytes.Count(text, []byte(word)); n == 0 || n > 1 && !ruled {
				t.Fatalf("%s is %d times in\n%s\nfrom %q", word, n, text, pages)
			}
		}
	}
}
