package main

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

var policies = []suite.Document{
	suite.Markdown("retention.md", `# Records retention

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
`),
	suite.Markdown("leave.md", "# Leave\r\n\r\n## Annual leave\r\n\r\nFull-time employees receive 25 days of paid annual leave. "+
		"Up to five unused days may be\r\ncarried over into the next year.\r\n\r\n## Sickness\r\n\r\n"+
		"Tell your manager before 10 a.m. on the first day. A doctor's note is required after three days of absence.\r\n"),
	suite.Markdown("security.md", `# Information security

Passwords must:

- be at least 14 characters long
- be stored only in the company vault

Laptops are encrypted with AES-256. A lost or stolen device must be reported to the help desk within 24 hours.

**Can I use my own phone?**

Yes, once it is enrolled in device management.
`),
	suite.Markdown("expenses.md", `Travel and expenses
===================

1. Claims must be submitted within 30 days of the trip.
2. Hotel costs are reimbursed up to $180.00 a night.
3. Flights over six hours may be booked in business class.

The finance director approves any purchase above $5,000.
`),
}

func gather(t rapid.TB, documents []suite.Document, question string) suite.Asking {
	t.Helper()
	corpus, err := suite.NewCorpus(documents, 2, abi.Chunking{})
	if err != nil {
		t.Fatal(err)
	}
	asking, err := corpus.Ask(question)
	if err != nil {
		t.Fatal(err)
	}
	return asking
}

// shown returns the claims and the closest places, each after its frame.
func shown(a suite.Asking) (claims, closest []string) {
	out := answer.Fitted.Reason(a.ReasonInput)
	for _, place := range suite.Shown(out) {
		closest = append(closest, a.Framed(place))
	}
	return closest[:len(out.Claims)], closest[len(out.Claims):]
}

func statements(a suite.Asking) (said []string) {
	for _, claim := range answer.Fitted.Reason(a.ReasonInput).Claims {
		said = append(said, claim.Statement)
	}
	return said
}

// expect checks, with the retriever's notes and without, that the best claim
// holds want, or that there is none if want is empty. After a "~", want may
// instead be in the closest place, with no claim.
func expect(t *testing.T, documents []suite.Document, question, want string) {
	t.Helper()
	a := gather(t, documents, question)
	want, near := strings.CutPrefix(want, "~")
	for range 2 {
		claims, closest := shown(a)
		if near && len(claims) == 0 {
			claims = closest
		}
		if (want == "") != (len(claims) == 0) || want != "" && !strings.Contains(claims[0], want) {
			q, _ := answer.Fitted.Best(answer.Read(a.ReasonInput))
			t.Errorf("%s (notes: %v) %.2f\ngot  %q, then %q\nwant %q", question, a.Notes != nil, answer.Fitted.Probability(answer.Read(a.ReasonInput), q), claims, closest, want)
		}
		a.Notes = nil
	}
}

func TestFourPolicies(t *testing.T) {
	for _, c := range [][2]string{
		{"How long are customer records kept?", "seven years"},
		{"How long do we keep customer records?", "seven years"},
		{"Who approves exceptions to the retention policy?", "~Dr. Okafor, the data protection\nofficer"},
		{"What is the retention period for payroll files?", "Payroll files | 6 years"},
		{"How long is camera footage kept?", "30 days"},
		{"How many days of annual leave do employees get?", "25 days"},
		{"How much annual leave do I get?", "25 days"},
		{"Can unused leave be carried over?", "may be\r\ncarried over"},
		{"When do I need a doctor's note?", "three days"},
		{"What is the minimum password length in characters?", "~14 characters"},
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
		{"Rumour says that receipts are kept for ever.", "How long are receipts kept?", "for ever", "How long are tapes kept?"},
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
		{"المكتب مغلق. تُدفع الفواتير شهريا. تُدفع الرواتب أسبوعيا.", "متى تدفع الفاتورة؟", "~شهريا", "ما هي عاصمة مصر؟"},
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
		claims := answer.Fitted.Reason(in.ReasonInput).Claims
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
	claims := answer.Fitted.Reason(in).Claims
	if len(claims) != 1 || claims[0].Supports[0].Ref != "hours" || *claims[0].Supports[0].Span != (abi.Span{17, 52}) {
		t.Errorf("got %+v", claims)
	}
}

func TestNearMissesInTheExampleHandbook(t *testing.T) {
	handbook, err := suite.ReadFolder("../../examples/handbook")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{"How long are invoices kept?", "seven years"},
		{"Are invoices kept?", "seven years"},
		{"How much parental leave is there?", "20 weeks"},
		{"How much vacation do I get?", "~28 days"},
		{"When do we delete invoices?", "~seven years"},
		{"Who may sign a lease?", ""},
		{"How much does a taxi cost at most?", ""},
		{"Can a manager view payroll?", ""},
	} {
		expect(t, handbook, c[0], c[1])
	}
}

func TestWeakAnswersDoNotAddUp(t *testing.T) {
	var documents []suite.Document
	for i, text := range []string{"Annual leave is 25 days.", "Sick leave is 10 days.", "Study leave is 5 days."} {
		documents = append(documents, suite.Document{ID: strconv.Itoa(i), Text: text})
	}
	if claims, closest := shown(gather(t, documents, "How many days is adoption leave?")); len(claims) != 0 || len(closest) != 3 {
		t.Errorf("got %q, then %q", claims, closest)
	}
}

func TestAnotherThingIsNotTheOneAskedFor(t *testing.T) {
	for _, c := range [][2]string{
		{"The maximum dose for adults is 4000 mg a day.", "What is the maximum dose for children?"},
		{"Acme is a vendor. The bank account of vendor Acme is 00-1234.", "Who is the CEO of vendor Acme?"},
		{"# Leave\n\nParental leave requests go to HR. Annual leave is 25 days. Sick leave is 10 days.", "How many days is parental leave?"},
		{"Monthly rent: ________ euros", "What is the monthly rent?"},
	} {
		expect(t, []suite.Document{suite.Markdown("a", c[0])}, c[1], "")
	}
}

func TestAFileIsKnownByItsName(t *testing.T) {
	manuals := []suite.Document{{ID: "k100.txt", Text: "Capacity: 1.0 litres\n"}, {ID: "k200.txt", Text: "Capacity: 1.7 litres\n"}}
	expect(t, manuals, "What is the capacity of the K200?", "1.7")
	expect(t, manuals, "What is the capacity of the K100?", "1.0")
	expect(t, manuals, "What is the capacity of the K300?", "")
}
