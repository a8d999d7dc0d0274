package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

var policies = []suite.Document{
	{ID: "retention.md", Text: `# Records retention

This policy applies to every office of the company.

## Customer records

Customer records are kept for seven years after the account is closed, and
are then destroyed by an approved contractor. Dr. Okafor, the data protection
officer, approves any exception.

## Other records

| Record | Retention period |
|---|---|
| Payroll files | 6 years |
| Job applications | 12 months |
| Camera footage | 30 days |
`},
	{ID: "leave.md", Text: "# Leave\r\n\r\n## Annual leave\r\n\r\nFull-time employees receive 25 days of paid annual leave. " +
		"Up to five unused days may be\r\ncarried over into the next year.\r\n\r\n## Sickness\r\n\r\n" +
		"Tell your manager before 10 a.m. on the first day. A doctor's note is required after three days of absence.\r\n"},
	{ID: "security.md", Text: `# Information security

Passwords must:

- be at least 14 characters long
- be stored only in the company vault

Laptops are encrypted with AES-256. A lost or stolen device must be reported to the help desk within 24 hours.

**Can I use my own phone?**

Yes, once it is enrolled in device management.
`},
	{ID: "expenses.md", Text: `Travel and expenses
===================

1. Claims must be submitted within 30 days of the trip.
2. Hotel costs are reimbursed up to $180.00 a night.
3. Flights over six hours may be booked in business class.

The finance director approves any purchase above $5,000.
`},
}

func gather(t testing.TB, documents []suite.Document, question string) abi.ReasonInput {
	t.Helper()
	corpus, err := suite.NewCorpus(documents, 2, abi.Chunking{})
	if err != nil {
		t.Fatal(err)
	}
	in, _, err := corpus.Gather(question)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func statements(in abi.ReasonInput) []string {
	var said []string
	for _, claim := range answer.Fitted.Claims(in) {
		said = append(said, claim.Statement)
	}
	return said
}

// expect checks, with the retriever's notes and without, that the best claim
// holds want, or that there is none if want is empty.
func expect(t *testing.T, documents []suite.Document, question, want string) {
	t.Helper()
	in := gather(t, documents, question)
	for range 2 {
		if said := statements(in); (want == "") != (said == nil) || said != nil && !strings.Contains(said[0], want) {
			t.Errorf("%s (notes: %v)\ngot  %q\nwant %q", question, in.Notes != nil, said, want)
		}
		in.Notes = nil
	}
}

func TestFourPolicies(t *testing.T) {
	for _, c := range [][2]string{
		{"How long are customer records kept?", "seven years"},
		{"How long do we keep customer records?", "seven years"},
		{"Who approves exceptions to the retention policy?", "Dr. Okafor, the data protection\nofficer"},
		{"What is the retention period for payroll files?", "| Payroll files | 6 years |"},
		{"How long is camera footage kept?", "30 days"},
		{"How many days of annual leave do employees get?", "25 days"},
		{"How much annual leave do I get?", "25 days"},
		{"Can unused leave be carried over?", "may be\r\ncarried over"},
		{"When do I need a doctor's note?", "three days"},
		{"What is the minimum password length in characters?", "14 characters"},
		{"Where should passwords be stored?", "vault"},
		{"How quickly must a stolen laptop be reported?", "24 hours"},
		{"Can I use my own phone?", "Yes, once"},
		{"What is the limit for hotel costs?", "$180.00"},
		{"What is the deadline for submitting expense claims?", "30 days of the trip"},
		{"business class flights", "six hours"},
		{"Are laptops encrypted?", "AES-256"},
		{"What is the capital of Australia?", ""},
		{"How long does it take to boil an egg?", ""},
		{"Who won the World Cup in 2018?", ""},
		{"How many days does Mars take to orbit the Sun?", ""},
		{"Who holds the world record in the marathon?", ""},
		{"What is the parental leave allowance for adoptive fathers?", ""},
		{"How do I book a meeting room?", ""},
		{"What is the dress code in the office?", ""},
		{"What is it?", ""},
		{"???", ""},
	} {
		expect(t, policies, c[0], c[1])
	}
}

func TestOneShortDocument(t *testing.T) {
	for _, c := range [][4]string{
		{"Records are kept for seven years.", "How long are records kept?", "seven", "How tall is the Eiffel Tower?"},
		{"Audit logs are retained for 90 days.", "How long are audit logs kept?", "90", "Who wrote Hamlet?"},
		{"The retention period is seven years.", "What is the retention period?", "seven", "What is the boiling point of water?"},
		{"Ada ran last. Grace won in May.", "Who did win?", "Grace", "Who did swim?"},
		{"Paris is the capital of France.", "What is the capital of France?", "Paris", "What is the speed of light?"},
		{"Rust is a systems programming language.", "What is Rust?", "systems", "What is Python?"},
		{"é😀日本語 kept 7 years", "How many years is it kept?", "é😀日本語 kept 7 years", "Why is the sky blue?"},
		{"  Il pleut. Le cafe\u0301 ferme a\u0300 midi.", "Quand ferme le café ?", "midi", "Qui a peint la Joconde ?"},
		{"Die Kundenunterlagen werden sieben Jahre aufbewahrt. Der Hof ist zu.", "Wie lange werden Unterlagen aufbewahrt?", "sieben", "Wer war der erste Kanzler?"},
		{"Hay un patio. Los registros se conservan durante siete años.", "¿Cuánto tiempo se conserva un registro?", "siete", "¿Quién escribió el Quijote?"},
		{"Ofis kapalı. Müşteri kayıtları yedi yıl saklanır.", "Müşteri kaydı kaç yıl saklanıyor?", "yedi", "Ankara nerede?"},
		{"Ofisi imefungwa. Kumbukumbu za wateja huhifadhiwa kwa miaka saba.", "Kumbukumbu za wateja zinahifadhiwa kwa muda gani?", "saba", "Mlima mrefu ni upi?"},
		{"المكتب مغلق. تُدفع الفواتير شهريا. تُدفع الرواتب أسبوعيا.", "متى تدفع الفاتورة؟", "شهريا", "ما هي عاصمة مصر؟"},
		{"Офис закрыт. Записи клиентов хранятся семь лет.", "Сколько лет хранится запись клиента?", "семь", "Кто написал оперу?"},
		{"Το γραφείο έκλεισε. Τα αρχεία πελατών φυλάσσονται επτά χρόνια.", "Πόσο φυλάσσεται το αρχείο πελάτη;", "επτά", "Ποιος έγραψε την Ιλιάδα;"},
		{"المكتب مغلق. تُحفظ سجلات العملاء لمدة سبع سنوات.", "كم سنة تحفظ السجلات؟", "سبع", "ما هي عاصمة مصر؟"},
		{"कार्यालय बंद है। ग्राहकों के रिकॉर्ड सात साल तक रखे जाते हैं।", "ग्राहक का रिकॉर्ड कितने साल रखा जाता है?", "सात", "भारत की राजधानी क्या है?"},
		{"办公室已关闭。客户记录保存七年。", "客户记录保存多久？", "七年", "法国的首都是哪里？"},
		{"事務所は休みです。顧客の記録は七年間保存されます。", "顧客の記録は何年保存されますか？", "七年", "富士山はどこですか？"},
		{"사무실은 닫혔습니다. 고객 기록은 7년 동안 보관됩니다.", "고객 기록을 얼마 동안 보관합니까?", "7년", "프랑스의 수도는 어디입니까?"},
		{"บันทึกของลูกค้าจะถูกเก็บไว้เจ็ดปี", "เก็บบันทึกของลูกค้าไว้กี่ปี", "เจ็ด", "เมืองหลวงฝรั่งเศสคืออะไร"},
	} {
		documents := []suite.Document{{ID: "only", Text: c[0]}}
		expect(t, documents, c[1], c[2])
		expect(t, documents, c[3], "")
	}
}

func TestAnswerInALaterChunk(t *testing.T) {
	filler := strings.Repeat("The garden behind the building is open in summer. Visitors sign in at the desk.\r\n", 60)
	const want = "Backup tapes are kept for seven years."
	in := gather(t, []suite.Document{{ID: "long", Text: "  " + filler + want + " " + filler}}, "How long are backup tapes kept?")
	if said := statements(in); !slices.Equal(said, []string{want}) {
		t.Errorf("got %q", said)
	}
}

func TestOldAndNewPolicy(t *testing.T) {
	const current = "From January 2025, customer records are kept for five years."
	documents := append([]suite.Document{{ID: "update.md", Text: "# Changes\n\n" + current + " Nothing else changes."}}, policies...)
	in := gather(t, documents, "How long are customer records kept?")
	if said := statements(in); len(said) != 2 || !slices.Contains(said, current) || !strings.Contains(strings.Join(said, ""), "seven") {
		t.Errorf("got %q", said)
	}
	in.MaxCitations = 1
	if said := statements(in); len(said) != 1 {
		t.Errorf("with one citation allowed, got %q", said)
	}
}

func TestMinSupports(t *testing.T) {
	const rule = "Customer records are kept for seven years."
	first := suite.Document{ID: "a", Text: "This is the handbook. " + rule}
	for _, c := range []struct {
		name   string
		second string
		kind   abi.ClaimKind
	}{
		{"another document", strings.Replace(rule, " are ", "\nare ", 1) + " Ask the clerk.", abi.Observed},
		{"another spelling", "Customer records are kept for 7 years.", abi.Derived},
		{"another subject", "Supplier records are kept for seven years.", ""},
		{"a duplicate", first.Text, ""},
		{"a contradiction", "Customer records are kept for three years.", ""},
	} {
		in := gather(t, []suite.Document{first, {ID: "b", Text: c.second}}, "How long are customer records kept?")
		in.MinSupports = 2
		claims := answer.Fitted.Claims(in)
		if (claims == nil) != (c.kind == "") || claims != nil && (len(claims) != 1 || claims[0].Kind != c.kind || len(claims[0].Supports) != 2) {
			t.Errorf("%s: got %+v", c.name, claims)
		}
	}
}

func TestEvidenceFromElsewhere(t *testing.T) {
	in := abi.ReasonInput{
		Question: "When does the library open?", MinSupports: 1, MaxCitations: 3,
		Notes: []abi.JSON{abi.JSON(`["another retriever's"]`), abi.JSON(`{"lexical_chunks":-4}`)},
		Evidence: []abi.Evidence{
			{ID: "weather", Text: "It will rain in the afternoon.", Score: -0.2},
			{ID: "empty"},
			{ID: "hours", Text: "Parking is free. The library opens at 9 on weekdays."},
		},
	}
	claims := answer.Fitted.Claims(in)
	if len(claims) != 1 || claims[0].Supports[0].Ref != "hours" || *claims[0].Supports[0].Span != (abi.Span{17, 52}) {
		t.Errorf("got %+v", claims)
	}
}

// contract is laid out as extract gives a PDF, a DOCX or a web page.
var contract = []suite.Document{{ID: "Acme contract.pdf", Text: strings.Join([]string{
	"Home", "Governing law", "Our story",
	"Services Agreement", "1. Fees", "1.1 Each invoice is payable within 30 days.",
	"Plan\tMonthly fee\tStorage", "Basic\t£900\t2 TB", "Plus\t£2,400\t10 TB",
	"2.1. Limitation of liability", "Damages shall not exceed the sums paid in one year.",
	"Payment methods", "Visa", "Apple Pay", "Bank transfer",
	"Confidentiality", "These obligations survive for five years.",
	"Governing law", "That of England applies.",
}, "\n\n")}}

func TestLayoutWithoutMarkup(t *testing.T) {
	for _, c := range [][2]string{
		{"What is the governing law?", "England"},
		{"What is the limitation of liability?", "not exceed"},
		{"How long does confidentiality last?", "five years"},
		{"What is the monthly fee for the Plus plan?", "£2,400"},
		{"How much storage does Basic have?", "2 TB"},
		{"Which payment methods are there?", "Visa"},
		{"Is there Apple Pay?", "Apple Pay"},
		{"What insurance is there for Initech?", ""},
		{"Where is home?", ""},
	} {
		expect(t, contract, c[0], c[1])
	}
}

func TestMarkdownLayout(t *testing.T) {
	handbook := []suite.Document{{ID: "handbook.md", Text: `---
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

## Μισθός

Πότε πληρώνεται ο μισθός; Την τελευταία Παρασκευή.
`}}
	for _, c := range [][2]string{
		{"What is the probation period?", "six months"},
		{"How much parental leave do partners get?", "six weeks"},
		{"Who manages the Berlin office?", "Jonas"},
		{"Who manages the Paris office?", ""},
	} {
		expect(t, handbook, c[0], c[1])
	}
	if said := statements(gather(t, handbook, "Πότε πληρώνεται ο μισθός μου;")); !slices.Equal(said, []string{"Την τελευταία Παρασκευή."}) {
		t.Errorf("got %q", said)
	}
}

var manual = []suite.Document{{ID: "manual.md", Text: "# Sync\n\n## Installing\n\nTo install the client, run:\n\n" +
	"```sh\n# Upgrading is the same\nget sync-client\n```\n\n" + `## Options

-c, --count
       Print how many files differ.

-C, --compress
       Shrink the files in transit.

-i, --ignore=PATTERN
       Skip what matches. With -c, such files are still counted.

## Proxies

Three kinds of proxy work:

- HTTP
- SOCKS
- SSH

| Setting | Meaning |
|---|---|
| retries | How often to try again after a timeout |
| timeout | Seconds to wait for the server |

## Terms

- **owner** _string_, optional

  The account that pays.

"License" means these terms. "Licensor" means whoever grants them.

<!-- The mirror is maintained by nobody. -->
`}}

func TestReferenceText(t *testing.T) {
	for _, c := range [][2]string{
		{"How do I install the client?", "run:\n\n```sh\n# Upgrading is the same\nget sync-client\n```"},
		{"What does -c do?", "-c, --count\n       Print"},
		{"What does -C do?", "Shrink"},
		{"What does -i do?", "Skip"},
		{"How do I shrink files?", "--compress"},
		{"Which kinds of proxy work?", "- HTTP\n- SOCKS\n- SSH"},
		{"What is the timeout?", "Seconds"},
		{"What is the owner?", "optional\n\n  The account"},
		{"What does Licensor mean?", "whoever"},
		{"Who maintains the mirror?", ""},
	} {
		expect(t, manual, c[0], c[1])
	}
}

func TestAHeadingReachesLaterPassages(t *testing.T) {
	filler := strings.Repeat("Ask the office about anything that is unclear.\n\n", 60)
	text := "# Benefits\n\n## Sabbatical\n\n" + filler + "The allowance is twelve weeks.\n\n" + filler +
		"## Bereavement\n\n" + filler + "The allowance is five days.\n\n" + filler
	for _, c := range [][2]string{{"sabbatical", "The allowance is twelve weeks."}, {"bereavement", "The allowance is five days."}} {
		said := statements(gather(t, []suite.Document{{ID: "a", Text: text}}, "What is the "+c[0]+" allowance?"))
		if !slices.Equal(said, c[1:]) {
			t.Errorf("%s: got %q", c[0], said)
		}
	}
}

func TestLinesThatEndInCarriageReturns(t *testing.T) {
	text := "# Leave\r\rStaff get 25 days\rof leave.\r\r# Pay\r\rIt comes monthly.\r"
	if said := statements(gather(t, []suite.Document{{ID: "a", Text: text}}, "How much leave do staff get?")); !slices.Equal(said, []string{"Staff get 25 days\rof leave."}) {
		t.Errorf("got %q", said)
	}
}

func FuzzClaims(f *testing.F) {
	for _, d := range slices.Concat(policies, contract, manual) {
		f.Add(d.Text, "What is the governing law for customer records?")
	}
	f.Fuzz(func(t *testing.T, text, question string) {
		evidence := []abi.Evidence{{ID: "a", Text: text}, {ID: "b", Text: text + " More."}}
		for _, claim := range answer.Fitted.Claims(abi.ReasonInput{Question: question, Evidence: evidence, MinSupports: 1 + len(text)%2}) {
			if !strings.Contains(evidence[1].Text, claim.Statement) || !(0 <= claim.Confidence && claim.Confidence <= 1) {
				t.Errorf("got %+v", claim)
			}
		}
	})
}

func TestAFileIsKnownByItsName(t *testing.T) {
	manuals := []suite.Document{{ID: "k100.txt", Text: "Capacity: 1.0 litres\n"}, {ID: "k200.txt", Text: "Capacity: 1.7 litres\n"}}
	expect(t, manuals, "What is the capacity of the K200?", "1.7")
	expect(t, manuals, "What is the capacity of the K100?", "1.0")
	expect(t, manuals, "What is the capacity of the K300?", "")
}
