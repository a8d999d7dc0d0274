package grounding

import (
	"testing"

	"github.com/spanseal/spanseal/abi"
)

func TestAQuoteIsShownWithItsQualifier(t *testing.T) {
	const rule = "Staff may borrow the van."
	for _, c := range []struct{ qualifier, want string }{
		{"", pass},
		{" However, interns must ask.", pass},
		{"\n\nThis does not apply to interns.", pass},
		{" Keys are at the desk. This rule was withdrawn in 2024.", proposed},
	} {
		const rest = "\n\nParking is free."
		paragraph := []abi.Block{{Kind: abi.Paragraph, Span: abi.Span{0, len(rule)}, Parent: abi.NoParent}}
		for _, evidence := range []abi.Evidence{
			{Text: rule + c.qualifier + rest},
			{Text: rule, After: c.qualifier + rest},
			{Text: rule, After: c.qualifier + rest, Outline: paragraph},
		} {
			for _, kind := range []abi.ClaimKind{abi.Observed, abi.Derived} {
				got := judgeIn(evidence, kind, rule, abi.Span{0, len(rule)})
				if outcome(got) != c.want || got.Sentences[0] != (abi.Span{0, len(rule + c.qualifier)}) {
					t.Errorf("%s in %+v: got %+v", kind, evidence, got)
				}
			}
			if revoked := Sentences(&evidence)[0].IsRevoked(); revoked != (c.want == proposed) {
				t.Errorf("in %+v it is revoked: %v", evidence, revoked)
			}
		}
	}
}
