package grounding

import (
	"testing"

	"github.com/spanseal/spanseal/abi"
)

// under returns a passage of one block, which another block before it governs.
func under(governor abi.BlockKind, frame string, kind abi.BlockKind, text string) abi.Evidence {
	return abi.Evidence{Text: text, Outline: []abi.Block{
		{Kind: governor, Span: abi.Span{-5000, -5000 + len(frame)}, Parent: abi.NoParent, Text: frame},
		{Kind: kind, Span: abi.Span{0, len(text)}},
	}}
}

func TestADerivedClaimIsJudgedWithItsFrame(t *testing.T) {
	gifts := under(abi.LeadIn, "Staff must not:", abi.Item, "accept gifts.")
	myth := under(abi.Heading, "Myths", abi.Paragraph, "Coffee is bad for you.")
	office := under(abi.Heading, "Oslo in 2024", abi.Paragraph, "The office is shut.")
	across := under(abi.LeadIn, "Staff ", abi.Item, "must not: accept gifts.")
	across.Outline[0].Span, across.Outline[1].Span = abi.Span{-len("Staff "), len("must not:")}, spanOf(across.Text, "accept gifts.")
	for _, c := range []struct {
		evidence        abi.Evidence
		statement, want string
	}{
		{gifts, "Accept gifts.", negationDiffers},
		{gifts, "Staff must not accept gifts.", pass},
		{gifts, "Staff mustn't: Accept gifts", pass},
		{across, "Staff accept gifts.", negationDiffers},
		{myth, "Coffee is bad for you.", proposed},
		{myth, "Coffee is not bad for you.", proposed},
		{myth, "Myths: coffee is bad for you.", pass},
		{office, "The office in Oslo is shut in 2024.", proposed},
		{office, "The office in Bergen is shut.", unsupportedName},
	} {
		if got := judgeIn(c.evidence, abi.Derived, c.statement, c.evidence.Outline[1].Span); outcome(got) != c.want {
			t.Errorf("%q: got %+v, want %s", c.statement, got, c.want)
		}
	}
}

func TestASentenceEndsWithItsBlock(t *testing.T) {
	const text = "what we do not\nkeep records"
	evidence := abi.Evidence{Text: text, Outline: []abi.Block{
		{Kind: abi.Paragraph, Span: spanOf(text, "what we do not"), Parent: abi.NoParent},
		{Kind: abi.Paragraph, Span: spanOf(text, "keep records"), Parent: abi.NoParent},
	}}
	span := evidence.Outline[1].Span
	if got := judgeIn(evidence, abi.Observed, "keep records", span); got.Ruling != abi.Pass || got.Sentences[0] != span {
		t.Errorf("got %+v", got)
	}
}

func TestACellIsShownInItsRow(t *testing.T) {
	evidence := under(abi.TableHead, "Plan\tPrice", abi.Row, "Basic\t10")
	for _, cell := range []string{"Basic", "10"} {
		evidence.Outline = append(evidence.Outline, abi.Block{Kind: abi.Cell, Span: spanOf(evidence.Text, cell), Parent: 1})
	}
	if got := judgeIn(evidence, abi.Observed, "10", spanOf(evidence.Text, "10")); got.Ruling != abi.Pass || got.Sentences[0] != evidence.Outline[1].Span {
		t.Errorf("got %+v", got)
	}
}

func TestWithdrawnTextSupportsNothing(t *testing.T) {
	const text = "Refunds are paid within ~~90 days~~ 14 days."
	evidence := abi.Evidence{Text: text, Outline: []abi.Block{
		{Kind: abi.Paragraph, Span: abi.Span{0, len(text)}, Parent: abi.NoParent},
		{Kind: abi.Withdrawn, Span: spanOf(text, "~~90 days~~")},
	}}
	for statement, want := range map[string]string{
		"Refunds are paid within 90 days.": unsupportedNumber, "Refunds are paid within 14 days.": pass,
	} {
		if got := judgeIn(evidence, abi.Derived, statement, spanOf(text, "14 days")); outcome(got) != want {
			t.Errorf("%q: got %+v, want %s", statement, got, want)
		}
	}
}
