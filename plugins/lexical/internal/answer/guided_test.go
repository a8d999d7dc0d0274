package answer_test

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

func TestAGuidedQuoteGrowsAsFarAsBeliefIsSplit(t *testing.T) {
	const list = "Passwords expire in May.\n\n- They have sixteen letters.\n- Badges are blue.\n- Doors are locked.\n\n# Cars\n\nCars are small.\n"
	long := "Badges are blue.\n\n" + strings.Repeat("Nothing more is said of it here. ", 20) + "\n\nCars are small.\n"
	for _, c := range []struct {
		name, text  string
		beliefs     map[string]float64
		minSupports int
		want        string
	}{
		{"sure", list, map[string]float64{"Badges": 0.99, "Doors": 0.001}, 1, "Badges are blue."},
		{"split", list, map[string]float64{"Badges": 0.6, "Doors": 0.4}, 1, "Badges are blue.\n- Doors are locked."},
		{"agreement", list, map[string]float64{"Badges": 0.6, "Doors": 0.4}, 2, "Badges are blue."},
		{"another section", list, map[string]float64{"Doors": 0.6, "Cars are": 0.4}, 1, "Doors are locked."},
		{"rows", "Thing | Colour\n--|--\nBadges | blue\nDoors | red\n", map[string]float64{"Badges": 0.6, "Doors": 0.4}, 1, "Badges | blue"},
		{"two lists", "Allowed:\n\n- Badges\n\nForbidden:\n\n- Cars\n", map[string]float64{"Allowed": 0.6, "Cars": 0.4}, 1, "Allowed:\n\n- Badges"},
		{"too far", long, map[string]float64{"Badges": 0.6, "Cars": 0.4}, 1, "Badges are blue."},
		{"withdrawn", "Badges are blue.\n\n~~Hats are red.~~\n\nCars are small.\n", map[string]float64{"Badges": 0.6, "Cars": 0.4}, 1, "Badges are blue."},
	} {
		corpus, err := suite.NewCorpus([]suite.Document{suite.Markdown("a.md", c.text)}, 1, abi.Chunking{})
		if err != nil {
			t.Fatal(err)
		}
		asking, err := corpus.Ask("badges doors cars")
		if err != nil {
			t.Fatal(err)
		}
		asking.MinSupports = c.minSupports
		r := answer.Read(asking.ReasonInput)
		beliefs := make([]float64, len(r.Units))
		for i, u := range r.Units {
			for start, belief := range c.beliefs {
				if strings.HasPrefix(r.Text(answer.Quote{Evidence: u.Evidence, Span: u.Span}), start) {
					beliefs[i] = belief
				}
			}
		}
		if q, _, _ := r.Guide(beliefs).Best(); r.Text(q) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, r.Text(q), c.want)
		}
	}
}
