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

const (
	pass     = string(abi.Pass)
	proposed = string(abi.NotApplicable)
)

// outcome is a verdict's code, or else its ruling.
func outcome(v abi.Verdict) string {
	if v.Code != "" {
		return v.Code
	}
	return string(v.Ruling)
}

func spanOf(text, part string) abi.Span {
	at := strings.Index(text, part)
	return abi.Span{at, at + len(part)}
}

func judgeIn(evidence abi.Evidence, kind abi.ClaimKind, statement string, span abi.Span) abi.Verdict {
	claim := abi.CheckedClaim{Kind: kind, Statement: statement, Supports: []abi.Citation{{Span: span}}}
	return Check(abi.CheckInput{Claims: []abi.CheckedClaim{claim}, Evidence: []abi.Evidence{evidence}}).Verdicts[0]
}

func observe(text, quote string) abi.Verdict {
	return judgeIn(abi.Evidence{Text: text}, abi.Observed, quote, spanOf(text, quote))
}

// citing returns a derived claim that cites the whole of each text.
func citing(statement string, texts ...string) abi.CheckInput {
	input := abi.CheckInput{Claims: []abi.CheckedClaim{{Kind: abi.Derived, Statement: statement}}}
	for i, text := range texts {
		id := string(rune('0' + i))
		input.Evidence = append(input.Evidence, abi.Evidence{ID: id, Text: text})
		input.Claims[0].Supports = append(input.Claims[0].Supports, abi.Citation{Ref: id, Span: abi.Span{0, len(text)}})
	}
	return input
}

func derive(statement string, texts ...string) abi.Verdict {
	return Check(citing(statement, texts...)).Verdicts[0]
}

func TestObserved(t *testing.T) {
	for _, c := range []struct{ text, quote, want string }{
		{"Logs are not kept. Records are kept seven years.", "Records are kept seven years.", pass},
		{"é😀日本語 kept 7 years", "é😀日本語 kept 7 years", pass},
		{"Kayıtlar yedi yıl saklanmaz.", "Kayıtlar yedi yıl saklanmaz", pass},
		{"记录不保存七年。日志保存一年。", "日志保存一年。", pass},
		{"Records are not kept seven years.", "not kept seven years", pass},
		{`{"value":"59.7","unit":"days"}`, "59.7", pass},

		{"Records aren’t kept seven years.", "kept seven years", negationDiffers},
		{"Records are NOT\r\nkept seven years.", "kept seven years", negationDiffers},
		{"The paint is non-toxic.", "toxic", negationDiffers},
		{"Die Akten werden nicht sieben Jahre aufbewahrt.", "sieben Jahre aufbewahrt", negationDiffers},
		{"记录不保存七年。", "保存七年", negationDiffers},
		{"The paint is nontoxic.", "toxic", cutInsideWord},
		{"The firm can't pay.", "The firm can", cutInsideWord},
		{"The fee is 1,500.", "The fee is 1", cutInsideWord},
		{"The rate is 2.5%.", "The rate is 2.5", cutInsideWord},
		{"The low was -5 degrees.", "5 degrees", cutInsideWord},
		{"The term is twenty five years.", "five years", cutInsideWord},

		{"No records, files or logs are kept.", "logs are kept", proposed},
		{"The idea that records are kept is false.", "records are kept", proposed},
		{"The firm denied that it sold the data.", "it sold the data", proposed},
		{"If the owner asks, records are deleted.", "records are deleted", proposed},
		{"The records are deleted?", "The records are deleted", proposed},
		{"The term is less than 5 years.", "5 years", proposed},
		{`{"approved":false}`, "approved", proposed},
		{"It is " + strings.Repeat("very ", 8000) + "long.", "long", proposed},
	} {
		if got := observe(c.text, c.quote); outcome(got) != c.want {
			t.Errorf("%q from %.80q: got %s (%s), want %s", c.quote, c.text, outcome(got), got.Message, c.want)
		}
	}
}

func TestAPartIsShownInItsSentence(t *testing.T) {
	const sentence = "Records are kept seven years, in the vault."
	text := "It is old. " + sentence + " Ask us."
	if got := observe(text, "kept seven years"); got.Ruling != abi.Pass || got.Sentences[0] != spanOf(text, sentence) {
		t.Errorf("got %+v", got)
	}
	// The answer cannot show what the passage lacks.
	cut := abi.Evidence{Before: "It is old. Temporary records are ", Text: "kept seven years", After: " in all. Ask us."}
	for _, kind := range []abi.ClaimKind{abi.Observed, abi.Derived} {
		got := judgeIn(cut, kind, cut.Text, abi.Span{0, len(cut.Text)})
		if want := (abi.Span{-len("Temporary records are "), len("kept seven years in all.")}); outcome(got) != proposed || got.Sentences[0] != want {
			t.Errorf("%s: got %+v, want the sentence %v", kind, got, want)
		}
	}
}

func TestDerived(t *testing.T) {
	const kept, match = "Records are kept seven years.", "The Broncos defeated the Steelers in Denver."
	for want, cases := range map[string][][2]string{
		pass: {
			{kept, "records are kept\n7 years"},
			{"It is old. " + kept + " Ask us.", kept + " Ask us."},
			{"Records **aren’t** kept.", "Records are not kept."},
			{"You cannot park here.", "You can't park here."},
			{"The fund holds $1,500,000.", "The fund holds 1.5 million dollars."},
			{"The rate rose by 5 per cent.", "The rate rose by 5%."},
			{"The hall seats two hundred and twenty-five.", "The hall seats 225."},
			{"The dose is 10mg.", "The dose is 10 milligrams."},
			{"The lease ends on 2024-02-09.", "The lease ends on February 9, 2024."},
			{"Rekordy są przechowywane 7 lat.", "Rekordy są  przechowywane 7 lat"},
		},
		proposed: {
			{kept, "Records are kept for seven years."},
			{kept, "Records are kept."},
			{kept, "The moon is made of cheese."},
			{kept, strings.Repeat(kept, 2000)},
			{"Records are kept?", "Records are kept"},
			{"Staff, who travel, are insured.", "Staff who travel are insured."},
			{"The output is 5 mW.", "The output is 5 MW."},
			{"The low was -5 degrees.", "The low was 5 degrees."},
			{"It needs version 1.10.", "It needs version 1.1."},
			{"Es kostet 1,500 Euro.", "Es kostet 1500 Euro."},
			{"Er ist schön da.", "Er ist schon da."},
			{"Staff must not:\n\n- Accept gifts.", "Accept gifts."},
			{"Myths\n\nCoffee is bad for you.", "Coffee is bad for you."},
			{`{"myths":["Tea is bad.","Coffee is bad."]}`, `"Coffee is bad."`},
			{match, "The Steelers defeated the Broncos in Denver."},

			// These are true.
			{"Records are not kept.", "No records are kept."},
			{"Staff are prohibited from sharing passwords.", "Staff are not sharing passwords."},
			{"Logs are not kept, but records are kept.", "Records are kept."},
			{"The fund holds $1.5m.", "The value of the fund is 1,500,000 dollars."},
			{"The town has 9,870 people.", "There are about 9,900 people in the town."},
			{"The firm is in Canada.", "It is a Canadian firm."},
			{"She is in the ninth grade.", "She is a pupil of grade 9."},
			{"The lease ends on 04/03/2024.", "The lease is over in March 2024."},
			{"Die Akten werden sieben Jahre aufbewahrt.", "Die Frist für Akten beträgt 7 Jahre."},
		},
		unsupportedNumber: {
			{kept, "Records are kept 70 years."},
			{kept, "The period for records is 3 years."},
			{"The fund holds $1.5 million.", "The fund holds $1.5 billion."},
			{"They sold twenty one-year passes.", "They sold 21-year passes."},
			{"Rekordy są przechowywane 7 lat.", "Rekordy są przechowywane 3 lat."},
		},
		unsupportedUnit: {{"The fund holds $15.", "The fund holds €15."}, {"The dose is 10mg.", "The dose is 10 g."}},
		unsupportedDate: {{"The lease ends in May.", "The lease ends in June."}},
		unsupportedName: {{match, "The Broncos defeated the Patriots."}},
		negationDiffers: {
			{kept, "Records aren't kept seven years."},
			{"The firm does not keep records in Oslo.", "The firm keeps records."},
			{"Les dossiers ne sont pas conservés.", "Les dossiers sont conservés."},
			{"Записи не хранятся в архиве.", "Записи хранятся в архиве."},
			{"公司的记录不保存七年。", "公司的记录保存七年。"},
		},
	} {
		for _, c := range cases {
			got := derive(c[1], c[0])
			if proved := got.Inference != "" && got.Basis == abi.ByWords; outcome(got) != want || proved != (want == pass) {
				t.Errorf("%.80q from %q: got %s (%s), want %s", c[1], c[0], outcome(got), got.Message, want)
			}
		}
	}
}

func TestANumberFromAToolIsLeftToAModel(t *testing.T) {
	const kept = "Invoices are kept for seven years."
	for statement, want := range map[string]string{
		"Invoices are kept for 700 years.": proposed, "Invoices are kept for 701 years.": unsupportedNumber,
	} {
		if got := derive(statement, kept, `{"value":"700"}`); outcome(got) != want {
			t.Errorf("%q: got %+v, want %s", statement, got, want)
		}
	}
}

func TestWhatIsMentionedNearbyIsNotFalse(t *testing.T) {
	const cited = "She keeps the records for seven years after a sale."
	evidence := abi.Evidence{Title: "Payroll Ledger", Text: "Anna joined ten years ago, in 2019. " + cited}
	for statement, want := range map[string]string{
		"Since 2019, the records are kept by Anna.":     proposed,
		"She keeps the Payroll Ledger for seven years.": proposed,
		"She never keeps the records for ten years.":    proposed,
		"She keeps the records for ten years.":          unsupportedNumber,
	} {
		if got := judgeIn(evidence, abi.Derived, statement, spanOf(evidence.Text, cited)); outcome(got) != want {
			t.Errorf("%q: got %+v, want %s", statement, got, want)
		}
	}
}

func TestEachDocumentThatIsNeededMustProveIt(t *testing.T) {
	const kept = "Records are kept seven years."
	for other, want := range map[string]string{"Records are kept 7 years.": pass, "Records are blue.": proposed} {
		input := citing(kept, kept, other)
		input.MinSupports = 2
		if got := Check(input).Verdicts[0]; outcome(got) != want {
			t.Errorf("beside %q: got %+v, want %s", other, got, want)
		}
		if Agree(&input.Evidence[0], abi.Span{0, len(kept)}, &input.Evidence[1], abi.Span{0, len(other)}) != (want == pass) {
			t.Errorf("beside %q: Agree differs from the check", other)
		}
	}
}

// holds checks what is true of any verdict.
func holds(t interface{ Fatalf(string, ...any) }, statement, text string, span abi.Span) {
	for kind, said := range map[abi.ClaimKind]string{abi.Observed: text[span[0]:span[1]], abi.Derived: statement} {
		got := judgeIn(abi.Evidence{Text: text}, kind, said, span)
		if s := got.Sentences[0]; s[0] < 0 || s[0] > span[0] || s[1] < span[1] || s[1] > len(text) {
			t.Fatalf("the sentences %v do not surround %v", s, span)
		}
		if (got.Ruling == abi.Reject) != (got.Code != "" && got.Message != "") || !utf8.ValidString(got.Message) {
			t.Fatalf("malformed verdict %+v", got)
		}
	}
	if got := observe(text, text); got.Ruling != abi.Pass {
		t.Fatalf("the whole text was not passed: %+v", got)
	}
}

func TestAnyClaimGetsAWellFormedVerdict(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split(`the|is| | | |not|no|n't|non-|and|if|hundred|more than|May|Anna|, |. |(|)|:|?|-|.|7|1,000|2024-02-29|million|twenty|kg|$|%|½|不|的|ไม่|é|{"a":"|"}|\u00e9|`+"\n", "|"))
	rapid.Check(t, func(t *rapid.T) {
		part := func(least int) string { return strings.Join(rapid.SliceOfN(piece, least, 12).Draw(t, "part"), "") }
		before, quote, after := part(0), part(1), part(0)
		holds(t, part(0)+quote, before+quote+after, abi.Span{len(before), len(before + quote)})
	})
}

func TestNoOtherSequenceOfWordsIsProved(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("the a is not or and by to 5 50 5.0 -5 tenant tenants , %")), 1, 4)
	rapid.Check(t, func(t *rapid.T) {
		one, other := strings.Join(words.Draw(t, "one"), " "), strings.Join(words.Draw(t, "other"), " ")
		for _, said := range []string{one, other} {
			if got := derive("They say "+said+" here.", "They say "+one+" here."); (got.Ruling == abi.Pass) != (said == one) {
				t.Fatalf("%q from %q: got %+v", said, one, got)
			}
		}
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

func TestTheExamplesInTheREADME(t *testing.T) {
	manual, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	observed, derived, _ := strings.Cut(string(manual), "## Derived claims")
	row := regexp.MustCompile("(?m)^\\| ([^|]+) \\| ([^|]+) \\| (?:(validated)|(proposed)|rejected: `([a-z_]+)`) \\|")
	for section, verdict := range map[string]func(source, claim string) abi.Verdict{
		observed: observe,
		derived:  func(source, claim string) abi.Verdict { return derive(claim, source) },
	} {
		rows := row.FindAllStringSubmatch(section, -1)
		if len(rows) == 0 {
			t.Error("a section has no examples")
		}
		for _, cells := range rows {
			want := strings.NewReplacer("validated", pass, "proposed", proposed).Replace(strings.Join(cells[3:], ""))
			if got := outcome(verdict(cells[1], cells[2])); got != want {
				t.Errorf("%s got %s", cells[0], got)
			}
		}
	}
}
