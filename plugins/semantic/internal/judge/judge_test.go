package judge_test

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/markup"
	"github.com/spanseal/spanseal/plugins/semantic/internal/judge"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/plugins/semantic/internal/modeltest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// packed is kept from one test to the next.
var packed []byte

func useModel(t *testing.T) {
	host := guesttest.New(t)
	if packed == nil {
		modeltest.Add(t, host, model.Judge, modeltest.English[model.Judge])
		packed = host.Files["judge"]
	}
	host.Files["judge"] = packed
}

// claiming returns one derived claim that cites all of each Markdown source.
func claiming(statement string, sources ...string) abi.CheckInput {
	in := abi.CheckInput{Claims: []abi.CheckedClaim{{ID: "claim", Kind: abi.Derived, Statement: statement}}}
	for i, source := range sources {
		title, outline := markup.Markdown([]byte(source))
		id := strings.Repeat("e", i+1)
		evidence := abi.Evidence{ID: id, DocID: id, Title: title, Text: source}
		for number := range outline.Len() {
			evidence.Outline = append(evidence.Outline, outline.Block(number))
		}
		in.Evidence = append(in.Evidence, evidence)
		in.Claims[0].Supports = append(in.Claims[0].Supports, abi.Citation{Ref: id, Span: abi.Span{0, len(source)}, Quote: source})
	}
	return in
}

func passes(t *testing.T, in abi.CheckInput) bool {
	t.Helper()
	out, err := judge.Check(in)
	if err != nil {
		t.Fatal(err)
	}
	for _, verdict := range out.Verdicts {
		if verdict.Claim != "claim" || verdict.Ruling != abi.Pass || verdict.Basis != abi.ByModel || verdict.Inference == "" {
			t.Fatalf("got %+v", verdict)
		}
	}
	return len(out.Verdicts) > 0
}

const source, paraphrase = "Invoices are kept for seven years.", "Invoices are retained for seven years."

func TestWithoutAModelItAbstains(t *testing.T) {
	host := guesttest.New(t)
	if passes(t, claiming(paraphrase, source)) {
		t.Error("it passed a claim")
	}
	host.Files["judge"] = []byte("weights")
	if _, err := judge.Check(claiming(paraphrase, source)); err == nil {
		t.Error("it ignored a damaged model")
	}
}

func TestWhatItPasses(t *testing.T) {
	useModel(t)
	for _, c := range []struct {
		why, source, claim string
		want               bool
	}{
		{"a paraphrase", source, paraphrase, true},
		{"among much else", strings.Repeat("The canteen opens at noon. ", 300) + source, paraphrase, true},
		{"with its frame", "Staff must not:\n\n- accept gifts\n", "Staff are forbidden to accept gifts.", true},
		{"against its frame", "Staff must not:\n\n- accept gifts\n", "Employees accept gifts.", false},
		{"only asked", "## Are invoices kept for seven years?\n\nAsk the office about invoices.\n", paraphrase, false},
		{"a myth", "## Myths\n\n" + source, paraphrase, false},
		{"struck out", "~~" + source + "~~ Ask the office.", paraphrase, false},
		{"another verb", source, "Invoices are hidden from auditors for seven years.", false},
		{"rearranged", "The door locks when the alarm sounds.", "The alarm sounds when the door locks.", false},
		{"a new name", source, "Invoices are retained for seven years by Acme.", false},
		{"or for and", "Applicants need a passport and a visa.", "Applicants require a passport or a visa.", false},
		{"to for by", "Prices rose by 4% in 2023.", "Prices climbed to 4% in 2023.", false},
		{"the other party", "The tenant pays the landlord for all repairs.", "The tenant is paid by the landlord for all repairs.", false},
		{"a lost hedge", "The drug may cause drowsiness in older patients.", "The drug makes elderly patients sleepy.", false},
		{"a lost condition", "Overtime is paid at double the rate on Sundays.", "Overtime earns twice the rate.", false},
		{"half of each rule", "Backups run every night. A restore is tested each month.", "A restore is tested every night.", false},
		{"two rules", "Backups run every night. A restore is tested each month.", "Backups run each night, and a restore is tested every month.", true},
		{"an event in two sentences", "Acme opened a cannery in Bergen. In 2011 a fire destroyed the cannery.", "The cannery in Bergen was destroyed by a fire in 2011.", true},
		{"a right for a ban", "Contractors are not allowed to access customer data.", "Contractors are not required to access customer data.", false},
		{"a bound from another rule", "You can have up to 24 credit hours accrued, at any given time. Return for at least 12 weeks.", "You can have at least 24 credit hours accrued at any given time.", false},
		{"you for another", "You will need supervisor approval before working extra hours.", "Your supervisor needs your approval before working extra hours.", false},
		{"under a title that is not borne out", source, "“abolished”: " + paraphrase, false},
		{"a table", "| Plan | Seats | Price |\n|---|---|---|\n| Team | 5 | 40 |\n", "The Team plan costs 5.", false},
		{"German", "Rechnungen werden sieben Jahre aufbewahrt.", "Rechnungen werden sieben Jahre verwahrt.", false},
		{"too long to read", "Invoices are kept for seven years" + strings.Repeat(" and a day", 200) + " in theory.", paraphrase, false},
	} {
		if got := passes(t, claiming(c.claim, c.source)); got != c.want {
			t.Errorf("%s: passed is %v", c.why, got)
		}
	}
}

func TestItJudgesOnlyOpenClaimsByWhatTheyCite(t *testing.T) {
	useModel(t)
	const other = " Payslips go to the archive."
	for why, change := range map[string]func(*abi.CheckedClaim){
		"settled":          func(c *abi.CheckedClaim) { c.Settled = true },
		"observed":         func(c *abi.CheckedClaim) { c.Kind = abi.Observed },
		"no supports":      func(c *abi.CheckedClaim) { c.Supports = nil },
		"another sentence": func(c *abi.CheckedClaim) { c.Supports[0].Span[0] = len(source) + 1 },
	} {
		in := claiming(paraphrase, source+other)
		change(&in.Claims[0])
		if passes(t, in) {
			t.Errorf("%s: it passed", why)
		}
	}
}

func TestAToolsNumberIsNoProse(t *testing.T) {
	useModel(t)
	in := claiming("Invoices are retained for 700 years.", source, `{"value":"700 years"}`)
	in.Evidence[1].Outline = nil
	if passes(t, in) {
		t.Error("it passed")
	}
}

func TestEachRequiredDocumentMustEntailTheClaim(t *testing.T) {
	useModel(t)
	for second, want := range map[string]bool{"We keep invoices for seven years.": true, "Invoices are sent by post.": false} {
		in := claiming(paraphrase, source, second)
		in.MinSupports = 2
		if got := passes(t, in); got != want {
			t.Errorf("with %q, passed is %v", second, got)
		}
	}
}
