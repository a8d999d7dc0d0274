package main

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

// markdown spares Go's literals their trouble with backticks.
func markdown(text string) []suite.Document {
	return []suite.Document{suite.Markdown("a", strings.ReplaceAll(text, "'", "`"))}
}

var handbook = markdown(`---
tags: [probation period, offices]
---
- [Probation period](#probation-period)

## Probation period

It lasts six months. Either side may then leave.

## Parental leave

Birth parents receive 20 weeks. Partners receive six weeks.

## Offices

| Office | Manager |
|---|---|
| London | Priya Nair |
| Berlin | Jonas Weber |

## Gifts

Staff must not:

- accept tickets from suppliers
- lend company cars

## Μισθός

Πότε πληρώνεται ο μισθός; Την τελευταία Παρασκευή.

## How long are tapes kept?

Nine days.

## Installing

To install the client, run:

'''sh
# Upgrading is the same
get sync-client
'''

## Options

-c, --count
: Print how many files differ.

-C, --compress
: Shrink the files in transit.

## Terms

6. Garages are let separately.
7. Rent is due on Fridays.

<!-- The mirror is maintained by nobody. -->

Meals are covered up to 40 euros. ~~The taxi limit is 200 euros.~~ The hotel limit is ~~90~~ 80 euros.
`)

func TestAnAnswerIsReadWithItsFrame(t *testing.T) {
	for _, c := range [][2]string{
		{"How long is the probation period?", "Probation period > It lasts six months."},
		{"How much parental leave do partners get?", "six weeks"},
		{"Who manages the Berlin office?", "Jonas"},
		{"Who manages the Paris office?", ""},
		{"May staff accept tickets?", "Staff must not: > accept tickets from suppliers"},
		{"Πότε πληρώνεται ο μισθός μου;", "Πότε πληρώνεται ο μισθός; Την τελευταία Παρασκευή."},
		{"How long are tapes kept?", "kept? > Nine days."},
		{"How do I install the client?", "~run:\n\n```sh\n# Upgrading is the same\nget sync-client"},
		{"What does -c do?", "~Print"},
		{"What does -C do?", "~Shrink"},
		{"What does term 7 say?", "~Rent is due"},
	} {
		expect(t, handbook, c[0], c[1])
	}
}

func TestWithdrawnTextIsNeverShown(t *testing.T) {
	for question, gone := range map[string]string{
		"Who maintains the mirror?": "nobody", "What is the taxi limit?": "200", "What is the hotel limit?": "90",
	} {
		claims, closest := shown(gather(t, handbook, question))
		if len(claims) > 0 || strings.Contains(strings.Join(closest, " "), gone) {
			t.Errorf("%s: got %q, then %q", question, claims, closest)
		}
	}
	if _, closest := shown(gather(t, handbook, "What is the hotel limit?")); !strings.Contains(strings.Join(closest, " "), "80 euros") {
		t.Errorf("the rest of the sentence is not shown: %q", closest)
	}
}

func TestASentenceComesWithTheOneThatItRefersTo(t *testing.T) {
	const want = "The archive is in the cellar. It is locked at night."
	said := statements(gather(t, markdown("Visitors sign in. "+want+" Parking is free."), "When is the archive locked?"))
	if !slices.Equal(said, []string{want}) {
		t.Errorf("got %q", said)
	}
}

func TestASentenceComesWithTheOneThatLimitsIt(t *testing.T) {
	for _, qualifier := range []string{
		" However, interns must ask first.", " This does not apply to interns.", " Interns are not eligible.",
		" Keys are at the desk. This rule was withdrawn in 2024.", "\n\nThat no longer applies.",
	} {
		want := "Staff may borrow the van." + qualifier
		said := statements(gather(t, markdown("Visitors sign in. "+want+" Parking is free."), "May staff borrow the van?"))
		if !slices.Equal(said, []string{want}) {
			t.Errorf("got %q", said)
		}
	}
}

func TestARuleIsNoAnswerWithoutItsRevocation(t *testing.T) {
	text := "Staff may borrow the van. Keys are" + strings.Repeat(" very", 110) + " small. This rule was withdrawn in the spring of 2024."
	expect(t, markdown(text), "May staff borrow the van?", "")
}

func TestARowWithoutTheCellIsNoAnswer(t *testing.T) {
	limits := markdown(`| City | Hotel limit | Meal limit | Note |
|---|---|---|---|
| Paris | 190 euros | | |
| Oslo | 210 euros | 60 euros | |
| Rome | - | 45 euros | Book early |
| Bern | 220 euros | 70 euros | |
| Riga | 90 euros | 30 euros | |
| Kyiv | | | |
`)
	for question, want := range map[string]string{
		"What is the hotel limit in Paris?": "190", "What is the meal limit in Oslo?": "60", "What is the meal limit in Rome?": "45",
		"What is the meal limit in Paris?": "", "What is the hotel limit in Rome?": "", "What is the limit in Kyiv?": "",
		"How much is the food limit in Paris?": "", "What is the note for Oslo?": "",
	} {
		expect(t, limits, question, want)
	}
}

func TestOnlyATitleGovernsTheRestOfItsParagraph(t *testing.T) {
	expect(t, markdown("**Parking.** The fee is 950 euros."), "What is the parking fee?", "950")
	expect(t, markdown("Parking is outside. The fee is 950 euros."), "What is the parking fee?", "")
}

func TestABlankFormIsShownWithAllItsOptions(t *testing.T) {
	const form = "Has the supplier passed an audit?\n\nYes\n\nNo\n\nNot applicable"
	if claims, closest := shown(gather(t, markdown(form), "Has the supplier passed an audit?")); len(claims) > 0 || !slices.Equal(closest, []string{form}) {
		t.Errorf("got %q, then %q", claims, closest)
	}
}

func TestALeadInIsQuotedWithAllItsListOrNotClaimed(t *testing.T) {
	const filler, lead = "The garden is open in summer. ", "These allergens are in the soup:"
	for _, items := range []int{8, 40} {
		list := lead + strings.Repeat("\n- sesame seed oil", items) + "\n- peanuts"
		for n := 55; n < 70; n++ {
			text := strings.Repeat(filler, n) + "\n\n" + list + "\n\n" + strings.Repeat(filler, 150)
			claims, closest := shown(gather(t, markdown(text), "What allergens are in the soup?"))
			if items == 8 && !slices.Contains(slices.Concat(claims, closest), list) || items > 8 && strings.Contains(strings.Join(claims, ""), lead+"\n") {
				t.Errorf("after %d sentences: got %q, then %q", n, claims, closest)
			}
		}
	}
}

func TestAHeadingReachesLaterPassages(t *testing.T) {
	filler := strings.Repeat("Ask the office about anything that is unclear.\n\n", 60)
	text := "# Benefits\n\n## Sabbatical\n\n" + filler + "The allowance is twelve weeks.\n\n" + filler +
		"## Bereavement\n\n" + filler + "The allowance is five days.\n\n" + filler
	expect(t, markdown(text), "What is the sabbatical allowance?", "twelve weeks")
	expect(t, markdown(text), "What is the bereavement allowance?", "five days")
}

func TestLinesThatEndInCarriageReturns(t *testing.T) {
	text := "# Leave\r\rStaff get 25 days\rof leave.\r\r# Pay\r\rIt comes monthly.\r"
	if said := statements(gather(t, markdown(text), "How much leave do staff get?")); !slices.Equal(said, []string{"Staff get 25 days\rof leave."}) {
		t.Errorf("got %q", said)
	}
}

// checkPlaces asks a question of a text, and checks what must hold of any result.
func checkPlaces(t rapid.TB, text, question string, chunkChars int) (suite.Asking, abi.ReasonOutput) {
	documents := []suite.Document{suite.Markdown("a", text), {ID: "b", Text: text + "\n\nMore."}}
	corpus, err := suite.NewCorpus(documents, 1, abi.Chunking{ChunkChars: &chunkChars})
	if err != nil {
		t.Fatal(err)
	}
	a, err := corpus.Ask(question)
	if err != nil {
		t.Fatal(err)
	}
	out := answer.Fitted.Reason(a.ReasonInput)
	if len(out.Closest) > 3 || slices.ContainsFunc(out.Claims, func(c abi.Claim) bool { return !(c.Confidence > 0.5 && c.Confidence <= 1) }) {
		t.Fatalf("got %+v", out)
	}
	places := suite.Shown(out)
	for i, place := range places {
		overlaps := func(span abi.Span) bool { return span[0] < place.Span[1] && place.Span[0] < span[1] }
		evidence := a.Evidence[slices.IndexFunc(a.Evidence, func(e abi.Evidence) bool { return e.ID == place.Ref })]
		quote := evidence.Text[place.Span[0]:place.Span[1]]
		if quote == "" || utf8.RuneCountInString(quote) > 600 || utf8.ValidString(text) && !utf8.ValidString(quote) ||
			slices.ContainsFunc(evidence.Outline, func(b abi.Block) bool { return b.Kind == abi.Withdrawn && overlaps(b.Span) }) ||
			slices.ContainsFunc(places[:i], func(p abi.Place) bool { return p.Ref == place.Ref && overlaps(p.Span) }) {
			t.Fatalf("%q in %+v", quote, places)
		}
	}
	return a, out
}

func TestPlacesInOddMarkdown(t *testing.T) {
	fragment := rapid.SampledFrom([]string{
		"Records are kept:", "Records are kept. ", "Tapes", "records ", "7 years", "It is so. ", " ", "  ", "\t", "\n", "\n\n", "\r\n", "\n# ",
		"\n- ", "\n  - ", "\n1. ", "\n> ", "\n| ", "\n|-|\n", "\n```", "\n---\n", "\n===\n", "<!--", "-->", "~~", "记录。", "?", "**",
		strings.Repeat("and records ", 30),
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(fragment, 1, 60).Draw(t, "text"), "")
		checkPlaces(t, text, "How are records kept?", rapid.IntRange(1, 900).Draw(t, "chars"))
		a, out := checkPlaces(t, text, "How are records kept?", len(text)+10)
		for i, verdict := range grounding.Check(toCheck(a.ReasonInput, out.Claims)).Verdicts {
			if verdict.Ruling != abi.Pass {
				t.Fatalf("%q: %+v", out.Claims[i].Statement, verdict)
			}
		}
	})
}

func FuzzReason(f *testing.F) {
	for _, d := range slices.Concat(policies, handbook) {
		f.Add(d.Text, "What is the hotel limit for customer records?")
	}
	f.Add("Records are kept:\n\nRecords are kept.", "How are records kept?")
	f.Add(policies[2].Text, strings.Repeat("word 记录 x1 ", 30)+policies[2].Text)
	f.Fuzz(func(t *testing.T, text, question string) { checkPlaces(t, text, question, 700) })
}
