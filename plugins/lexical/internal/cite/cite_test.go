package cite_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/markup"
	"github.com/spanseal/spanseal/plugins/lexical/internal/cite"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
)

// given returns an answer with its sources, which are outlined or not.
func given(answer string, outlined bool, sources ...string) abi.ReasonInput {
	in := abi.ReasonInput{Question: "What are the rules?", Answer: &abi.Answer{Text: answer}}
	for i, text := range sources {
		id := "doc" + strconv.Itoa(i+1) + ".md"
		evidence := abi.Evidence{ID: "ev-" + id, DocID: id, Text: text}
		_, outline := markup.Markdown([]byte(text))
		for number := 0; outlined && number < outline.Len(); number++ {
			evidence.Outline = append(evidence.Outline, outline.Block(number))
		}
		in.Evidence, in.Answer.Sources = append(in.Evidence, evidence), append(in.Answer.Sources, id)
	}
	return in
}

func claimsOf(t testing.TB, in abi.ReasonInput) []abi.Claim {
	t.Helper()
	out, err := cite.Reason(in)
	if err != nil {
		t.Fatal(err)
	}
	return out.Claims
}

func TestEachSentenceBecomesAStatementThatStandsAlone(t *testing.T) {
	for answer, want := range map[string]string{
		"Staff get 25 days [1]. Dr. Lee approves them.[2] Ask by 3 p.m. on Friday【1†notes】.":        "Staff get 25 days.|Dr. Lee approves them.|Ask by 3 p.m. on Friday.",
		"Yes, according to the provided context, staff get **25 days** (Source 1).":                 "Staff get 25 days.",
		"Sure! The handbook states that staff get 25 days. Would you like more? I hope this helps!": "Staff get 25 days.",
		"According to Alice, staff get 25 days.":                                                    "According to Alice, staff get 25 days.",
		"Here are the key points:\n\n1. **Leave:** Staff get 25 days.\n2. **Hotels**: 190 euros":    "Staff get 25 days.|Hotels: 190 euros",
		"Staff must not:\r\n- accept gifts\r\n- Lend money to any customer.\r\n":                    "Staff must not: accept gifts|Staff must not: Lend money to any customer.",
		"Acme was fined in 2020:\n\n- The board resigned at once.":                                  "Acme was fined in 2020:|The board resigned at once.",
		"- Hotels\n  - 190 euros in Paris\n- Taxis are never paid for.":                             "Hotels: 190 euros in Paris|Taxis are never paid for.",
		"## Leave\n\n**Holiday**\nStaff get 25 days.\n\n## What is not allowed\n\nStaff sell days.": "Staff get 25 days.|What is not allowed: Staff sell days.",
		"# Staff get 40 days\n\nAsk for them.":                                                      "Staff get 40 days|Ask for them.",
		"| City | Limit |\n|---|---|\n| Paris | 190 [1] |\n| Oslo | 210 |":                          "City: Paris; limit: 190|City: Oslo; limit: 210",
		"Run this:\n\n```sh\nmake a[1]\nmake b\n```\n\nDone it is.":                                 "make a[1]\nmake b|Done it is.",
		"Contractors get 10 days. They can sell them. Their pay is fixed.":                          "Contractors get 10 days.|Contractors can sell them.|Contractors' pay is fixed.",
		"Staff get 25 days. This applies to interns. It is rude to ask.":                            "Staff get 25 days.|Staff get 25 days. This applies to interns.|It is rude to ask.",
		"Staff get 25 days.\n\nSources:\n- [1] leave.md\n\n[2]: https://example.com/a":              "Staff get 25 days.",
		"It fell (2) points in [2019], to .5 of `a[1]`.":                                            "It fell (2) points in 2019, to .5 of a1.",
		"**Paris**": "Paris",
		"员工有25天假期[1]。经理负责批准。": "员工有25天假期。|经理负责批准。",
	} {
		var got []string
		for _, claim := range claimsOf(t, given(answer, true, "Nothing.", "More.")) {
			_, text, _ := strings.Cut(claim.Statement, "”: ")
			got = append(got, cmp.Or(text, claim.Statement))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q:\n got %q\nwant %q", answer, strings.Join(got, "|"), want)
		}
	}
}

var handbook = []string{
	"# Leave\n\nEmployees get 25 days of holiday. Records are kept seven years.\n\nThe warranty lasts two years. It covers repairs.\n",
	"# Gifts\n\nStaff must not:\n\n- accept gifts from suppliers\n\n## Myths\n\nCash is always fine.\n\n# Logs\n\nLogs are kept three years.\n",
	"| City | Limit |\n|---|---|\n| Paris | 190 |\n| Oslo | 210 |\n",
}

// outcome says what words alone make of a claim, and what it cites first.
func outcome(in abi.ReasonInput, claim abi.Claim) (ruling, quote string) {
	checked := abi.CheckedClaim{Kind: claim.Kind, Statement: claim.Statement}
	for _, support := range claim.Supports {
		i := slices.IndexFunc(in.Evidence, func(e abi.Evidence) bool { return e.ID == support.Ref })
		if i < 0 {
			return "unknown source", ""
		}
		checked.Supports = append(checked.Supports, abi.Citation{Ref: support.Ref, Span: *support.Span, Quote: in.Evidence[i].Text[support.Span[0]:support.Span[1]]})
	}
	verdict := grounding.Check(abi.CheckInput{Claims: []abi.CheckedClaim{checked}, Evidence: in.Evidence}).Verdicts[0]
	return string(verdict.Ruling), checked.Supports[0].Quote
}

func TestWhatWordsMakeOfTheLastSentence(t *testing.T) {
	const open = string(abi.NotApplicable)
	for _, c := range []struct{ answer, ruling, quote string }{
		{"However, records are kept **7 years** [1].", "pass", "Records are kept seven years."},
		{"Records are kept three years.", "reject", "Records are kept seven years."},
		{"Records are retained for seven years.", open, "Records are kept seven years."},
		{"Records are not kept seven years.", "reject", "Records are kept seven years."},
		{"Records are kept seven years [2].", "reject", "Logs are kept three years."},
		{"Records are kept seven years [doc2.md][1-2].", "pass", "Records are kept seven years."},
		{"Records are kept seven years [4].", "unknown source", ""},
		{"Staff must not:\n* Accept gifts from suppliers", "pass", "accept gifts from suppliers"},
		{"Staff may:\n* accept gifts from suppliers", open, "accept gifts from suppliers"},
		{"Accept gifts from suppliers.", "", "accept gifts from suppliers"},
		{"- **Holiday:** Employees get 25 days of holiday.", "pass", "Employees get 25 days of holiday."},
		{"- **Storage:** Logs are kept three years.", "pass", "Logs are kept three years."},
		{"- **Oslo:** Logs are kept three years.", open, "Logs are kept three years."},
		{"## Gifts\nThe warranty lasts two years.", open, "The warranty lasts two years."},
		{"Cash is always fine.", open, "Cash is always fine."},
		{"The warranty lasts two years. It covers repairs.", "pass", "It covers repairs."},
		{"The lease is short. It covers repairs.", open, "It covers repairs."},
		{"|City|Limit|\n|-|-|\n|Oslo|210|", "pass", "Oslo | 210"},
		{"The limit in Oslo is 250.", open, "Oslo | 210"},
		{"Urlaub gibt es reichlich [1].", open, "Leave"},
	} {
		for _, outlined := range []bool{true, false} {
			in := given(c.answer, outlined, handbook...)
			claims := claimsOf(t, in)
			ruling, quote := outcome(in, claims[len(claims)-1])
			if ruling != c.ruling && (c.ruling != "" || ruling == "pass") || !strings.Contains(quote, c.quote) {
				t.Errorf("%q, outlined %v: %s by %q", c.answer, outlined, ruling, quote)
			}
		}
	}
}

func TestAMarkNamesEveryPassageOfItsDocument(t *testing.T) {
	in := given("Logs are kept three years [doc1.md, p. 3].", true, "Records are kept seven years.", "Logs are kept three years.")
	in.Evidence[1].DocID, in.Answer.Sources[1] = "doc1 (2).md", "doc1 (2).md"
	if ruling, quote := outcome(in, claimsOf(t, in)[0]); ruling != "pass" {
		t.Errorf("%s by %q", ruling, quote)
	}
}

func TestWithdrawnWordsAreNotCited(t *testing.T) {
	in := given("Refunds take 90 days.", true, "Refunds take ~~90~~ 14 days.")
	claim := claimsOf(t, in)[0]
	if ruling, quote := outcome(in, claim); ruling != "reject" || quote != "Refunds take " || len(claim.Supports) != 2 {
		t.Errorf("%s by %q, of %d supports", ruling, quote, len(claim.Supports))
	}
}

func spansLieInTheirTexts(t *testing.T, answer, source string) {
	if !utf8.ValidString(answer) || !utf8.ValidString(source) || len(answer) > 1000 {
		return
	}
	for _, outlined := range []bool{true, false} {
		for _, claim := range claimsOf(t, given(answer, outlined, source)) {
			if claim.Statement == "" || !utf8.ValidString(claim.Statement) || !utf8.ValidString(answer[claim.Span[0]:claim.Span[1]]) {
				t.Fatalf("%q gave %+v", answer, claim)
			}
			for _, support := range claim.Supports {
				if support.Span != nil && !utf8.ValidString(source[support.Span[0]:support.Span[1]]) {
					t.Fatalf("%q gave %+v", source, support)
				}
			}
		}
	}
}

func TestAnyMixtureOfMarkupIsRead(t *testing.T) {
	pieces := strings.Split("\n,\n,\n\n,\r\n, , ,. ,:,: ,- ,  - ,# ,|,|-|,**,```,~~,[,],[1],(,),【1】,é,It ,They get ,Fees are ,5 days,Yes,Sources,?,{\"a\":1}", ",")
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var mixed strings.Builder
		for range random.IntN(16) {
			mixed.WriteString(pieces[random.IntN(len(pieces))])
		}
		return mixed.String()
	}
	for range 2000 {
		spansLieInTheirTexts(t, text(), text())
	}
}

func FuzzSpansLieInTheirTexts(f *testing.F) {
	f.Add("A b [1]. It is c.\n\n| a |\n|-|\n|\n```\nx", "# H\n\nA b:\n- c\n  - d. E\n\n|a|b|\n|c")
	f.Add("Leave: According to the context.\n\n# Yes\n\nWhy? No, [a](b) if you ask.", "Leave is short.")
	f.Fuzz(spansLieInTheirTexts)
}
