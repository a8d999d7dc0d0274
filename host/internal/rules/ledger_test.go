package rules

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// policy returns a passage that holds a whole document, in which "90" is struck out.
func policy() *Item {
	var w outline.Text
	for _, block := range []struct {
		kind  abi.BlockKind
		level int
		text  string
	}{
		{abi.Heading, 1, "Conduct"}, {abi.Heading, 2, "Gifts"},
		{abi.Paragraph, 0, "Staff must not:"}, {abi.Item, 1, "accept gifts"}, {abi.Item, 2, "such as tickets"}, {abi.Item, 1, "give tips."},
		{abi.Heading, 2, "Hotels"},
		{abi.TableHead, 0, "City|Paid in|Limit"}, {abi.Row, 0, "Paris||190"}, {abi.Row, 0, "Oslo|kroner|220"},
		{abi.Paragraph, 0, "A meal costs 90 40 euros."},
	} {
		w.Start(block.kind, block.level)
		for i, cell := range strings.Split(block.text, "|") {
			if i > 0 {
				w.NextCell()
			}
			w.Write(cell)
		}
	}
	text, blocks, _ := w.Finish()
	item := &Item{Text: string(text), Evidence: record.Evidence{DocID: "policy", Span: &abi.Span{0, len(text)}}}
	for i := range blocks.Len() {
		item.Outline = append(item.Outline, blocks.Block(i))
	}
	item.Outline = append(item.Outline, abi.Block{Kind: abi.Withdrawn, Span: locate(item.Text, "90 4"), Parent: blocks.Len() - 1})
	item.Outline[blocks.Len()].Span[1]--
	return item.identified()
}

// settle proposes a claim, has one check give a verdict on it, and disposes of it.
func settle(t *testing.T, l *Ledger, claim abi.Claim, verdict abi.Verdict) record.Disposition {
	_, ids := l.Propose(abi.ReasonOutput{Claims: []abi.Claim{claim}})
	verdict.Claim = ids[0]
	output, err := json.Marshal(abi.CheckOutput{Verdicts: []abi.Verdict{verdict}})
	must.OK(t, err)
	return l.Dispose(ids[0], []Verdicts{ReadVerdicts("check.run", output, nil)})
}

func ledgerWith(format Format, items ...*Item) *Ledger {
	l := NewLedger(format, record.Constraints{MinSupports: 1, RequireCitation: true})
	for _, item := range items {
		l.Admit(item)
	}
	return l
}

func observed(item *Item, quote string) abi.Claim {
	return abi.Claim{Kind: abi.Observed, Statement: quote, Supports: []abi.Support{{Ref: item.ID, Quote: quote}}}
}

func derived(statement string, supports ...abi.Support) abi.Claim {
	return abi.Claim{Kind: abi.Derived, Statement: statement, Supports: supports}
}

var pass = abi.Verdict{Ruling: abi.Pass}

func TestALineIsReadWithItsFrame(t *testing.T) {
	item := policy()
	for quote, want := range map[string]string{
		"accept gifts":                  "Conduct › Gifts: Staff must not: accept gifts",
		"such as tickets":               "Conduct › Gifts: Staff must not: accept gifts: such as tickets",
		"Staff must not: accept gifts":  "Conduct › Gifts: Staff must not: accept gifts",
		": accept gifts":                "Conduct › Gifts: Staff must not: accept gifts",
		"such as tickets give tips.":    "Conduct › Gifts: Staff must not: accept gifts: such as tickets; give tips.",
		"190":                           "Conduct › Hotels: City: Paris; Limit: 190",
		"Paris 190 Oslo kroner 220":     "Conduct › Hotels: City: Paris; Limit: 190; City: Oslo; Paid in: kroner; Limit: 220",
		"City Paid in Limit Paris 190":  "Conduct › Hotels: City: Paris; Limit: 190",
		"Gifts Staff must not: accept ": "Conduct: Gifts; Staff must not: accept",
	} {
		l := ledgerWith(Latest, item)
		if disposition := settle(t, l, observed(item, quote), pass); disposition.Basis != abi.ByQuote {
			t.Errorf("%q: %+v", quote, disposition)
		} else if got := l.Ending(record.ModeAsk).Answer; got != want {
			t.Errorf("%q reads\n%s\nwant\n%s", quote, got, want)
		}
	}
}

func TestWithdrawnTextIsNeitherCitedNorShown(t *testing.T) {
	item := policy()
	l := ledgerWith(Latest, item)
	for _, claim := range []abi.Claim{observed(item, "costs 90"), derived("It is 90.", abi.Support{Ref: item.ID})} {
		if got := settle(t, l, claim, abi.Verdict{Ruling: abi.Pass, Inference: "all"}); got.Status != record.Rejected || got.Marks[0].Code != CitesWithdrawn {
			t.Errorf("%q: %+v", claim.Statement, got)
		}
	}
	sentence := locate(item.Text, "A meal costs 90 40 euros.")
	settle(t, l, observed(item, "40 euros"), abi.Verdict{Ruling: abi.Pass, Sentences: []abi.Span{sentence}})
	if got := l.Ending(record.ModeAsk).Answer; got != "Conduct › Hotels: A meal costs 40 euros." {
		t.Errorf("the answer is %q", got)
	}
}

func TestWhatBecomesOfAClaim(t *testing.T) {
	item := policy()
	sum := ReadToolResult(&record.Call{ID: "call", Function: "calc.calculate"}, []byte(`{"expression": "7 * 100"}`), []byte(`{"value":"700"}`))
	tips, result := abi.Support{Ref: item.ID, Quote: "give tips."}, abi.Support{Ref: "call", Quote: "700"}
	judged, proved := abi.Verdict{Ruling: abi.Pass, Inference: "read"}, abi.Verdict{Ruling: abi.Pass, Inference: "same words", Basis: abi.ByWords}
	for _, c := range []struct {
		claim   abi.Claim
		verdict abi.Verdict
		status  record.Status
		basis   abi.Basis
		// said is the answer, or else the code of the first mark.
		said string
	}{
		{derived("Conduct: Gifts: Staff must not give tips", tips), proved, record.Validated, abi.ByWords, "Conduct: Gifts: Staff must not give tips (derived)"},
		{derived("No tipping.", tips), judged, record.Validated, abi.ByModel, "No tipping. (derived, judged)"},
		{derived("700 years.", tips, result), judged, record.Validated, abi.ByModel, `700 years. (derived, judged, with calc.calculate {"expression": "7 * 100"})`},
		{observed(sum, "700"), pass, record.Validated, abi.ByTool, `700 (from calc.calculate {"expression": "7 * 100"})`},
		{derived("No tipping.", tips), pass, record.Proposed, "", Unchecked},
		{derived("Tip freely.", tips), abi.Verdict{Ruling: abi.Reject, Code: "flipped"}, record.Rejected, "", "flipped"},
		{observed(item, "give tips."), abi.Verdict{Ruling: abi.NotApplicable}, record.Proposed, "", Unchecked},
		{observed(item, "take bribes"), pass, record.Rejected, "", QuoteNotFound},
		{abi.Claim{Kind: abi.Observed, Statement: "Tip.", Supports: []abi.Support{tips}}, pass, record.Rejected, "", NotTheQuote},
		{derived("No tipping."), judged, record.Rejected, "", Uncited},
		{abi.Claim{Kind: abi.Assumed, Statement: "It rains."}, judged, record.Proposed, "", Assumption},
	} {
		l := ledgerWith(Latest, item, sum)
		got := settle(t, l, c.claim, c.verdict)
		said := l.Ending(record.ModeAsk).Answer
		if said == "" {
			said = got.Marks[0].Code
		}
		if got.Status != c.status || got.Basis != c.basis || said != c.said {
			t.Errorf("%q is %s by %q: %s", c.claim.Statement, got.Status, got.Basis, said)
		}
	}
}

func TestAClaimIsNoSounderThanTheOneThatItCites(t *testing.T) {
	item, judged := policy(), abi.Verdict{Ruling: abi.Pass, Inference: "read"}
	for ruling, want := range map[abi.Ruling]record.Status{abi.Pass: record.Validated, abi.Reject: record.Rejected, abi.NotApplicable: record.Proposed} {
		l := ledgerWith(Latest, item)
		premise := settle(t, l, observed(item, "give tips."), abi.Verdict{Ruling: ruling})
		if got := settle(t, l, derived("No tipping.", abi.Support{Ref: premise.Claim}), judged); got.Status != want {
			t.Errorf("after %s it is %s", ruling, got.Status)
		}
	}
}

func TestFormat1KeepsItsBareLines(t *testing.T) {
	item := policy()
	l := ledgerWith(1, item)
	settle(t, l, observed(item, "accept gifts"), pass)
	got := settle(t, l, derived("No tipping.", abi.Support{Ref: item.ID, Quote: "give tips."}), abi.Verdict{Ruling: abi.Pass, Inference: "read"})
	if answer := l.Ending(record.ModeAsk).Answer; answer != "accept gifts\nNo tipping. (derived)" || got.Basis != "" {
		t.Errorf("the answer is %q, and the basis %q", answer, got.Basis)
	}
}

// An export without its corpus can give a passage any outline.
func TestAForgedOutlineAddsNoText(t *testing.T) {
	number := rapid.OneOf(rapid.IntRange(-12, 24), rapid.IntRange(-12, 24), rapid.SampledFrom([]int{math.MinInt, math.MaxInt}))
	block := rapid.Custom(func(t *rapid.T) abi.Block {
		return abi.Block{
			Kind: rapid.SampledFrom([]abi.BlockKind{abi.Heading, abi.Item, abi.TableHead, abi.Row, abi.Cell, abi.Withdrawn, "other"}).Draw(t, "kind"),
			Span: abi.Span{number.Draw(t, "start"), number.Draw(t, "end")}, Parent: number.Draw(t, "parent"),
			Text: rapid.SampledFrom([]string{"", "héad"}).Draw(t, "text"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		item := &Item{Text: "sóme words"}
		item.Outline = rapid.SliceOfN(block, 0, 12).Draw(t, "outline")
		line := item.identified().Line(abi.Span{0, len(item.Text)})
		if slices.ContainsFunc([]rune(line), func(r rune) bool { return !strings.ContainsRune("héad sóme words ›:;", r) }) {
			t.Fatalf("the line is %q", line)
		}
	})
}

func TestAForgedOutlineCannotMultiplyItsText(t *testing.T) {
	const count = 2000
	for _, kind := range []abi.BlockKind{abi.Paragraph, abi.Heading, abi.TableHead} {
		item := &Item{Text: strings.Repeat("x", count)}
		for i := range count {
			item.Outline = append(item.Outline, abi.Block{Kind: kind, Span: abi.Span{-1, count}, Parent: i - 1, Text: "y"})
		}
		if line := item.identified().Line(abi.Span{0, count}); len(line) > 2*count {
			t.Errorf("with blocks of the kind %s, the line has %d bytes", kind, len(line))
		}
	}
	item := &Item{Text: "words"}
	item.Outline = []abi.Block{{Kind: abi.Heading, Span: abi.Span{-5, 0}, Parent: abi.NoParent}, {Kind: abi.TableHead, Span: abi.Span{0, 0}},
		{Kind: abi.Cell, Span: abi.Span{math.MaxInt, -5}}, {Kind: abi.Row, Span: abi.Span{0, 5}, Parent: 1}, {Kind: abi.Cell, Span: abi.Span{0, 5}}}
	if line := item.identified().Line(abi.Span{0, 5}); line != "words" {
		t.Errorf("the line is %q", line)
	}
}

func TestAWithdrawnSpanMayHoldAnother(t *testing.T) {
	item := &Item{Text: "a b c d e"}
	item.Outline = []abi.Block{{Kind: abi.Paragraph, Span: abi.Span{0, 9}, Parent: abi.NoParent},
		{Kind: abi.Withdrawn, Span: abi.Span{2, 8}}, {Kind: abi.Withdrawn, Span: abi.Span{2, 3}}}
	if item.identified().citable(abi.Span{6, 7}) {
		t.Error("what follows the inner span can be cited")
	}
}

func TestALineLosesNothingThatIsQuoted(t *testing.T) {
	item := policy()
	head := locate(item.Text, "Hotels City Paid in Limit")
	if got := item.Line(abi.Span{head[0], head[1] + 1}); !strings.Contains(got, "Limit") {
		t.Errorf("a head with no row reads %q", got)
	}
	quote := locate(item.Text, "kron")
	item.Text = item.Text[:quote[1]]
	if got := item.identified().Line(quote); got != "Conduct › Hotels: City: Oslo; Paid in: kron" {
		t.Errorf("a cell that the passage cuts reads %q", got)
	}
}

func TestALineShowsWhereItsFrameIsClipped(t *testing.T) {
	item := &Item{Text: "smoke", Evidence: record.Evidence{Outline: []abi.Block{
		{Kind: abi.Heading, Span: abi.Span{-30, -25}, Parent: abi.NoParent, Text: "Rules", Clipped: true},
		{Kind: abi.LeadIn, Span: abi.Span{-10, -2}, Text: "do this:", Clipped: true},
		{Kind: abi.Item, Span: abi.Span{0, 5}, Parent: 1},
	}}}
	if got := item.identified().Line(abi.Span{0, 5}); got != "Rules …: … do this: smoke" {
		t.Errorf("got %q", got)
	}
}
