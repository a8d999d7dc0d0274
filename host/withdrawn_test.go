package host_test

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

func TestWithdrawnTextIsLeftOutAndNothingElseIs(t *testing.T) {
	d := desk.New(t, map[string]string{
		"docs/gifts.md": "Staff may not ~~ever~~ accept gifts from any of their suppliers.\n\nTips go to charity.\n",
	})
	const standing = "Staff may not accept gifts from any of their suppliers."
	says := func(what, text string) {
		t.Helper()
		if !strings.Contains(strings.Join(strings.Fields(text), " "), standing) {
			t.Errorf("%s is %q", what, text)
		}
	}
	spec, err := record.NewSpec("May staff accept gifts?", nil)
	d.OK(err)
	runner := d.NewRunner(host.RunOptions{Corpus: d.Path("docs"), Reasoner: host.AgentReasoner})
	talk, err := runner.Converse(t.Context(), spec, host.Agent{Name: "test"})
	d.OK(err)
	hits, err := talk.Search(t.Context(), "gifts", 1)
	d.OK(err)
	says("the hit", hits[0].Shown())

	const tips = "Tips go to charity."
	_, _, err = talk.Claim(t.Context(), abi.Claim{Kind: abi.Assumed, Statement: tips, ConfidenceMethod: "none", Supports: []abi.Support{{Ref: hits[0].EvidenceID, Quote: tips}}})
	d.OK(err)
	result, err := talk.Finish(t.Context())
	d.OK(err)
	says("the closest place", result.Closest[0].Line)

	review, err := d.Review(t.Context(), result.RunID)
	d.OK(err)
	defer review.Close()
	before, _ := review.Context(review.Claims[0].Supports[0], 200)
	says("the context of a quote", before)
}

func TestHalfOfASentenceIsNeverShownForTheWhole(t *testing.T) {
	d := desk.New(t, map[string]string{
		"docs/gifts.md": "Lunch is at noon. Staff may not ~~ever~~ accept gifts from any of their suppliers. Tips go to charity.\n",
	})
	for _, question := range []string{"What about presents from suppliers?", "Accept gifts from any suppliers?", "What may staff not do?"} {
		result := d.Run(question, nil, host.RunOptions{Corpus: d.Path("docs")})
		var lines []string
		for _, place := range result.Closest {
			lines = append(lines, place.Line)
		}
		if result.Answer != nil {
			lines = append(lines, *result.Answer)
		}
		shown := strings.Join(lines, "\n")
		whole := strings.Count(shown, "Staff may not accept gifts")
		if whole == 0 || strings.Count(shown, "accept gifts") != whole || strings.Count(shown, "Staff may not") != whole {
			t.Errorf("%s\n%s", question, shown)
		}
	}
}
