package grounding

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
)

// observe judges a quote, which is the first place where text has it.
func observe(text, quote string) abi.Verdict {
	at := strings.Index(text, quote)
	return judgeSpan(abi.Observed, quote, text, abi.Span{at, at + len(quote)})
}

func judgeSpan(kind abi.ClaimKind, statement, text string, span abi.Span) abi.Verdict {
	return Check(abi.CheckInput{
		Claims:   []abi.CheckedClaim{{ID: "c", Kind: kind, Statement: statement, Supports: []abi.Citation{{Ref: "e", Span: span, Quote: text[span[0]:span[1]]}}}},
		Evidence: []abi.Evidence{{ID: "e", Text: text}},
	}).Verdicts[0]
}

// derive judges a statement that cites the whole of each text.
func derive(statement string, texts ...string) abi.Verdict {
	input := abi.CheckInput{Claims: []abi.CheckedClaim{{ID: "c", Kind: abi.Derived, Statement: statement}}}
	for i, text := range texts {
		id := string(rune('0' + i))
		input.Evidence = append(input.Evidence, abi.Evidence{ID: id, Text: text})
		input.Claims[0].Supports = append(input.Claims[0].Supports, abi.Citation{Ref: id, Span: abi.Span{0, len(text)}, Quote: text})
	}
	return Check(input).Verdicts[0]
}

const pass = string(abi.Pass)

// outcome is a verdict's code, or else its ruling.
func outcome(v abi.Verdict) string {
	if v.Code != "" {
		return v.Code
	}
	return string(v.Ruling)
}

func TestObserved(t *testing.T) {
	for _, c := range []struct{ text, quote, want string }{
		{"Logs are not kept. Records are kept seven years.", "Records are kept seven years.", pass},
		{"Records are kept seven years, in the vault.", "kept seven years", pass},
		{"é😀日本語 kept 7 years", "é😀日本語 kept 7 years", pass},
		{"Kayıtlar yedi yıl saklanmaz.", "Kayıtlar yedi yıl saklanmaz", pass},
		{"记录不保存七年。日志保存一年。", "日志保存一年。", pass},
		{"Although logs are not kept, records are kept seven years.", "records are kept seven years", pass},
		{"Records are kept seven years, but logs are not.", "Records are kept seven years", pass},
		{"Records are not only kept but also indexed.", "indexed", pass},
		{"Records are not kept seven years.", "not kept seven years", pass},
		{`{"value":"59.7","unit":"days"}`, "59.7", pass},

		{"Records are not kept seven years.", "kept seven years", negationDiffers},
		{"Records aren’t kept seven years.", "kept seven years", negationDiffers},
		{"Records are NOT\r\nkept seven years.", "kept seven years", negationDiffers},
		{"Records are not, in any case, kept seven years.", "kept seven years", negationDiffers},
		{"No records, files or logs are kept.", "logs are kept", negationDiffers},
		{"It is not true that, after a sale, the records are kept.", "the records are kept", negationDiffers},
		{"It is false that the records are not kept.", "the records are not kept", negationDiffers},
		{"The idea that records are kept is false.", "records are kept", negationDiffers},
		{"The firm denied that it sold the data.", "it sold the data", negationDiffers},
		{"The records are kept nowhere.", "The records are kept", negationDiffers},
		{"The firm keeps no records.", "The firm keeps", negationDiffers},
		{`{"approved":false}`, "approved", clipUnchecked},
		{`{"not_allowed":"smoking"}`, "smoking", negationDiffers},
		{"Records are deleted, unless a court objects.", "Records are deleted", droppedCondition},
		{"Records are deleted only if the owner asks.", "Records are deleted", droppedCondition},
		{"If the owner asks, records are deleted.", "records are deleted", droppedCondition},
		{"The records are deleted?", "The records are deleted", droppedCondition},
		{"The drug may cause harm.", "cause harm", droppedHedge},
		{"The paint is nontoxic.", "toxic", cutInsideWord},
		{"The paint is non-toxic.", "toxic", cutInsideWord},
		{"The firm can't pay.", "The firm can", cutInsideWord},
		{"The fee is 17 euros.", "7 euros", cutInsideWord},
		{"The fee is 1,500.", "The fee is 1", cutInsideWord},
		{"The rate is 2.5%.", "The rate is 2.5", cutInsideWord},
		{"The low was -5 degrees.", "5 degrees", cutInsideWord},
		{"The fee is 5 million euros.", "The fee is 5", cutInsideWord},
		{"The term is twenty five years.", "five years", cutInsideWord},
		{"The dose is 5 mg per kg.", "The dose is 5 mg", cutInsideWord},
		{"The term is less than 5 years.", "5 years", unsupportedNumber},
		{"Kayıtlar yedi yıl saklanır değil.", "Kayıtlar yedi yıl saklanır", clipUnchecked},
		{"Die Akten werden nicht sieben Jahre aufbewahrt.", "sieben Jahre aufbewahrt", clipUnchecked},
		{"Roken is nooit toegestaan.", "toegestaan", clipUnchecked},
		{"记录不保存七年。", "保存七年", clipUnchecked},
		{"It is " + strings.Repeat("very ", 8000) + "long.", "long", tooLong},
	} {
		if got := observe(c.text, c.quote); outcome(got) != c.want {
			t.Errorf("%q from %.80q: got %s (%s), want %s", c.quote, c.text, outcome(got), got.Message, c.want)
		}
	}
}

func TestDerived(t *testing.T) {
	const kept, match = "Records are kept seven years.", "The Broncos defeated the Steelers in Denver."
	const revenue = "Revenue was $4.2 million in 2022 and $5.1 million in 2023."
	const table = "| plan | price |\n|---|---|\n| Basic | 10 |\n| Pro | 25 |"
	for _, c := range []struct{ cited, statement, want string }{
		{kept, "Records are kept for 7 years.", pass},
		{kept, "Records are kept three years.", unsupportedNumber},
		{kept, "Records are kept seven months.", unsupportedUnit},
		{kept, "Records are kept at least seven years.", unsupportedNumber},
		{kept, "Records aren't kept seven years.", negationDiffers},
		{kept, "The moon is made of cheese.", unsupportedWords},
		{kept, "It is.", unsupportedWords},
		{kept, "Records are kept seven years in Oslo.", unsupportedName},
		{"Records are not kept seven years.", kept, negationDiffers},
		{"Records are not kept.", "No records are kept.", pass},
		{"No records are kept.", "Records are never kept.", pass},
		{"The firm failed to pay the tax.", "The firm did not pay the tax.", pass},
		{"The drug is safe and it is not cheap.", "The drug is not safe and it is cheap.", negationDiffers},
		{"The drug is safe for young children.", "The drug is unsafe for young children.", oppositeWord},
		{"The drug reduced mortality in older men.", "The drug increased mortality in older men.", oppositeWord},
		{"The drug may reduce mortality.", "The drug reduces mortality.", droppedHedge},
		{"The drug may reduce mortality.", "The drug might reduce mortality.", pass},
		{"Fees are refunded if the goods are faulty.", "Fees are refunded.", droppedCondition},
		{"Fees are refunded if the goods are faulty.", "If the goods are faulty, fees are refunded.", pass},
		{"Fees are refunded unless the goods are used.", "Fees are refunded if the goods are used.", droppedCondition},

		{"The fund holds $1,500,000.00.", "The fund holds 1.5 million dollars.", pass},
		{"The fund holds $1.5 million.", "The fund holds $1.5 billion.", unsupportedNumber},
		{"The fund holds $15.", "The fund holds €15.", unsupportedUnit},
		{"The rate rose by 5 per cent.", "The rate rose by 5%.", pass},
		{"The hall seats two hundred twenty-five.", "The hall seats 225.", pass},
		{"The low was -5 degrees.", "The low was 5 degrees.", unsupportedNumber},
		{"The dose is 10mg.", "The dose is 10 milligrams.", pass},
		{"The dose is 10mg.", "The dose is 10 g.", unsupportedUnit},
		{"The trail is 5 to 10 km long.", "The trail is 5 km to 10 km long.", pass},
		{"It needs version 1.10.2.", "It needs version 1.1.02.", unsupportedNumber},
		{"He had 11 sacks and 4 tackles.", "He had 4 sacks and 11 tackles.", misplaced},
		{"He had 11 sacks and 4 tackles.", "He had 4 sacks.", misplaced},
		{"He had 11 sacks and 4 tackles.", "He had 4 tackles.", pass},
		{"He had 11 sacks and 4 tackles.", "He had 4 tackles and 11 sacks.", pass},
		{revenue, "In 2023, revenue was $5.1 million.", pass},
		{revenue, "In 2022, revenue was $5.1 million.", misplaced},
		{revenue, "Revenue was $4.2 million in 2023.", misplaced},
		{table, "The Pro plan price is 25.", pass},
		{table, "The Basic plan price is 25.", misplaced},
		{"The limit is 50 km/h.", "The limit is 50 kilometres an hour.", pass},
		{"The fee is 20 euros a month for members.", "The fee is 20 euros per year for members.", unsupportedUnit},
		{"The price of rye bread doubled.", "The price of rye bread tripled.", unsupportedWords},
		{"The lease ends on 2024-02-29.", "The lease ends on February 29th, 2024.", pass},
		{"The lease ends on 2024-03-04.", "The lease ends on 3 April 2024.", unsupportedDate},
		{"Tesla died on 7 January 1943.", "Tesla died in 1943.", pass},
		{"The lease ends in May.", "The lease ends in June.", unsupportedDate},

		{match, "The Broncos defeated the Patriots.", unsupportedName},
		{match, "The Steelers defeated the Broncos.", misplaced},
		{match, "The Steelers were defeated by the Broncos.", pass},
		{match, "The Broncos were defeated by the Steelers.", misplaced},
		{match, "In Denver, the Broncos defeated the Steelers.", pass},
		{"Anna, the daughter of Boris, leads the firm.", "Anna leads the firm.", pass},
		{"Anna leads the firm.", "Boris leads the firm.", unsupportedName},
		{"Vitamin D is stored in the liver.", "Vitamin A is stored in the liver.", unsupportedName},
		{"Vitamin A is stored in the liver.", "Vitamin D is stored in the liver.", unsupportedName},
		{"The A380 is the largest.", "The A350 is the largest.", unsupportedName},

		{`{"city":"Z\u00fcrich","note":"rain\nexpected","days":3}`, "Rain is expected in Zürich for 3 days.", pass},
		{`{"loan":"L7","approved":false}`, "Loan L7 is approved.", negationDiffers},
		{`{"loan":"L7","approved":false}`, "Loan L7 is not approved.", pass},
		{`{"sizes":[1,234]}`, "The size is 1,234.", unsupportedNumber},

		{"Die Akten werden 7,5 Jahre aufbewahrt.", "Die Akten werden 7,50 Jahre aufbewahrt.", pass},
		{"Die Akten werden nicht aufbewahrt.", "Die Akten werden aufbewahrt.", negationDiffers},
		{"Die Akten werden sieben Jahre aufbewahrt.", "Die Akten werden drei Jahre aufbewahrt.", unsupportedWords},
		{"Les dossiers ne sont pas conservés.", "Les dossiers sont conservés.", negationDiffers},
		{"Los archivos no se guardan.", "Los archivos se guardan.", negationDiffers},
		{"Записи не хранятся в архиве.", "Записи хранятся в архиве.", negationDiffers},
		{"公司的记录保存七年。", "公司的记录保存三年。", unsupportedWords},
		{"公司的记录不保存七年。", "公司的记录保存七年。", negationDiffers},
		{"Rekordy nie są przechowywane 7 lat.", "Rekordy są przechowywane 7 lat.", string(abi.NotApplicable)},
		{"Rekordy są przechowywane 7 lat.", "Rekordy są przechowywane 7 lat.", pass},
		{"Rekordy są przechowywane 7 lat.", "Rekordy są przechowywane 3 lat.", unsupportedNumber},
		{kept, strings.Repeat(kept, 2000), tooLong},
	} {
		got := derive(c.statement, c.cited)
		if outcome(got) != c.want || (got.Inference != "") != (c.want == pass) {
			t.Errorf("%.80q from %q: got %s (%s%s), want %s", c.statement, c.cited, outcome(got), got.Message, got.Inference, c.want)
		}
	}
}

func TestCalculationsCanBeCited(t *testing.T) {
	const price, lease = "A licence costs $19.90, and the team needs 3 licences.", "The lease runs from 2024-02-01 to 2025-03-01."
	const leave = "Staff get 28 days of leave, and carry over up to 5 days."
	for _, c := range []struct{ cited, result, statement, want string }{
		{price, `{"value":"59.7"}`, "The 3 licences cost $59.70 in total.", pass},
		{price, "59.7\n", "3 licences cost $59.70.", pass},
		{price, `{"value":"59.7"}`, "The 3 licences cost $59.80 in total.", unsupportedNumber},
		{price, `{"value":"59.7"}`, "The 3 licences cost €59.70 in total.", unsupportedUnit},
		{"The fee is 19.90 euros a month.", `{"value":"238.8"}`, "The fee is 238.80 euros a year.", pass},
		{lease, `{"value":"394","unit":"days"}`, "The lease runs for 394 days.", pass},
		{lease, `{"value":"394","unit":"days"}`, "The lease runs for 394 weeks.", unsupportedUnit},
		{leave, `{"value":"33"}`, "Staff get up to 33 days of leave.", pass},
		{leave, `{"value":"33"}`, "Staff get more than 33 days of leave.", unsupportedNumber},
		{lease, `{"value":"394","unit":"days"}`, "The lease runs for up to 394 days.", unsupportedNumber},
	} {
		if got := derive(c.statement, c.cited, c.result); outcome(got) != c.want {
			t.Errorf("%q: got %s (%s), want %s", c.statement, outcome(got), got.Message, c.want)
		}
	}
}

func TestInferenceNamesWhatWasNotFound(t *testing.T) {
	got := derive("Payroll records are retained seven years.", "Payroll records are kept seven years.")
	if !strings.Contains(got.Inference, `Not in them: "retained".`) || !strings.Contains(got.Inference, "not checked") {
		t.Errorf("got %+v", got)
	}
}

func TestSentencesReachBeyondThePassage(t *testing.T) {
	evidence := abi.Evidence{ID: "e", Before: "It is old. Records are not ", Text: "kept seven years", After: " in all. Ask us."}
	for _, kind := range []abi.ClaimKind{abi.Observed, abi.Derived} {
		got := Check(abi.CheckInput{Evidence: []abi.Evidence{evidence}, Claims: []abi.CheckedClaim{{
			Kind: kind, Statement: evidence.Text, Supports: []abi.Citation{{Ref: "e", Span: abi.Span{0, 16}, Quote: evidence.Text}},
		}}}).Verdicts[0]
		if want := (abi.Span{-len("Records are not "), len("kept seven years in all.")}); got.Code != negationDiffers || got.Sentences[0] != want {
			t.Errorf("%s: got %+v, want the sentence %v", kind, got, want)
		}
	}
}

func TestClaimsOnClaims(t *testing.T) {
	const premise = "Records are not kept seven years."
	whole := []abi.Citation{{Ref: "premise", Span: abi.Span{0, len(premise)}, Quote: premise}}
	clip := []abi.Citation{{Ref: "premise", Span: abi.Span{16, 32}, Quote: premise[16:32]}}
	claims := []abi.CheckedClaim{
		{ID: "a", Kind: abi.Derived, Statement: "Records are not kept 7 years.", Supports: whole},
		{ID: "b", Kind: abi.Derived, Statement: "They are kept 7 years.", Supports: clip},
		{ID: "premise", Kind: abi.Assumed, Statement: premise},
	}
	for _, want := range [][]string{{pass, negationDiffers, string(abi.NotApplicable)}, {pass, clipUnchecked}} {
		for i, got := range Check(abi.CheckInput{Claims: claims[:len(want)]}).Verdicts {
			if outcome(got) != want[i] {
				t.Errorf("claim %s of %d: got %s, want %s", got.Claim, len(want), outcome(got), want[i])
			}
		}
	}
}

func TestTitleCountsAsCited(t *testing.T) {
	const text = "It is kept seven years."
	got := Check(abi.CheckInput{
		Evidence: []abi.Evidence{{ID: "e", Title: "The Payroll Ledger", Text: text}},
		Claims: []abi.CheckedClaim{{Kind: abi.Derived, Statement: "The Payroll Ledger is kept seven years.",
			Supports: []abi.Citation{{Ref: "e", Span: abi.Span{0, len(text)}, Quote: text}}}},
	}).Verdicts[0]
	if got.Ruling != abi.Pass {
		t.Errorf("got %+v", got)
	}
}

// holds checks what is true of any verdict.
func holds(t interface{ Fatalf(string, ...any) }, statement, text string, span abi.Span) {
	for kind, said := range map[abi.ClaimKind]string{abi.Observed: text[span[0]:span[1]], abi.Derived: statement} {
		got := judgeSpan(kind, said, text, span)
		if s := got.Sentences[0]; s[0] < 0 || s[0] > span[0] || s[1] < span[1] || s[1] > len(text) {
			t.Fatalf("the sentences %v do not surround %v", s, span)
		}
		if (got.Ruling == abi.Reject) != (got.Code != "" && got.Message != "") || !utf8.ValidString(got.Message+got.Inference) {
			t.Fatalf("malformed verdict %+v", got)
		}
	}
	if got := observe(text, text); got.Ruling != abi.Pass {
		t.Fatalf("the whole text was not passed: %+v", got)
	}
}

func TestAnyClaimGetsAWellFormedVerdict(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split(`the|is| | | |not|no|n't|non-|that|if|only|more than|by|May|Anna|, |. |(|)|:|?|-|.|7|1,000|2024-02-29|million|twenty|kg|$|%|½|不|的|ไม่|é|{"a":"|"}|\u00e9|`+"\n", "|"))
	rapid.Check(t, func(t *rapid.T) {
		part := func(least int) string { return strings.Join(rapid.SliceOfN(piece, least, 12).Draw(t, "part"), "") }
		before, quote, after := part(0), part(1), part(0)
		holds(t, part(0)+quote, before+quote+after, abi.Span{len(before), len(before + quote)})
	})
}

func FuzzCheck(f *testing.F) {
	f.Add("Anna didn't pay $1,500.50 on 2024-02-29.", "It is false that ", "Anna paid twenty-five", " per cent, unless (if) 10kg.")
	f.Add("Zürich 不 ½", `{"a":[1,-2],"b":"Z\u00fc`, "rich", `\n. It is."}`)
	f.Fuzz(func(t *testing.T, statement, before, quote, after string) {
		if quote != "" && utf8.ValidString(statement+" "+before+" "+quote+" "+after) {
			holds(t, statement, before+quote+after, abi.Span{len(before), len(before + quote)})
		}
	})
}

func TestTheManualsExamples(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/grounding.md")
	if err != nil {
		t.Fatal(err)
	}
	observed, derived, _ := strings.Cut(string(manual), "## Derived claims")
	row := regexp.MustCompile("(?m)^\\| ([^|]+) \\| ([^|]+) \\| `([a-z_]+)` \\|")
	for section, verdict := range map[string]func(source, claim string) abi.Verdict{
		observed: observe,
		derived:  func(source, claim string) abi.Verdict { return derive(claim, source) },
	} {
		rows := row.FindAllStringSubmatch(section, -1)
		if len(rows) == 0 {
			t.Error("a section has no examples")
		}
		for _, cells := range rows {
			if got := outcome(verdict(cells[1], cells[2])); got != cells[3] {
				t.Errorf("%s got %s", cells[0], got)
			}
		}
	}
}
