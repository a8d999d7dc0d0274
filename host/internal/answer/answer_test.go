package answer

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

func TestACitationNamesEveryPageOfItsQuote(t *testing.T) {
	item := &rules.Item{Text: strings.Repeat("x", 30), Evidence: record.Evidence{DocID: "a.pdf", Span: &abi.Span{100, 130}, Sections: []abi.Section{
		{Start: 0, Page: 2, Label: "ii"}, {Start: 110, Page: 3, Label: "1"}, {Start: 120, Page: 4},
	}}}
	for span, want := range map[abi.Span]string{
		{0, 10}:  "a.pdf, page 2 (numbered ii), bytes 100–110",
		{5, 15}:  "a.pdf, pages 2–3 (numbered ii–1), bytes 105–115",
		{20, 30}: "a.pdf, page 4, bytes 120–130",
	} {
		if got := origin(item, span).Where; got != want {
			t.Errorf("%v is at %q", span, got)
		}
	}
}

func TestTheBestClaimDecidesWhetherConfidenceIsLow(t *testing.T) {
	for best, low := range map[float64]bool{0.3: true, 0.6: false} {
		result := &Result{Answer: new("three lines"), Claims: []Claim{{Confidence: best}, {Confidence: 0.3}, {Confidence: 0.3}}}
		if doubts := claimDoubts(result); (len(doubts) == 1 && doubts[0].Code == "low_confidence") != low {
			t.Errorf("at %v the doubts are %v", best, doubts)
		}
	}
}

func TestALinkShowsOnlyItsWords(t *testing.T) {
	const text = "Use [the form](https://example.org/a?b=1) or [this](#below), not f[i](x)."
	if got := link().ReplaceAllString(text, "$1"); got != "Use the form or this, not f[i](x)." {
		t.Error(got)
	}
}
