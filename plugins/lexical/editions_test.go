package main

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

func TestDocumentsThatDisagree(t *testing.T) {
	const old, superseded = "## Hotels\n\nThe hotel limit is 120 euros a night.", "SUPERSEDED: do not use.\n\n"
	const reworded, changed = "## Hotels\n\nStaff may spend up to 180 euros a night on a hotel.", "## Hotels\n\nThe hotel limit is 180 euros a night."
	for _, c := range []struct {
		name, a, b string
		// first is in the first place shown, and differs in the one marked so.
		first, differs string
		answered       bool
	}{
		{"superseded", superseded + old, reworded, "180", "120", true},
		{"older", "Effective 3 March 2024.\n\n" + old, "Effective date: 2024-11-01\n\n" + changed, "180", "120", true},
		{"newer", "Effective 3 March 2026.\n\n" + old, "Effective date: 2024-11-01\n\n" + changed, "120", "180", true},
		{"undated", old, changed, "120", "180", false},
		{"in other words", old, "## Hotels\n\nOur hotel limit is 120 euros per night.", "120", "", true},
		{"the same in both", superseded + old, old, "120", "", true},
		{"dropped since", superseded + old, "## Trains\n\nThe limit does not hold at night.", "120", "", false},
	} {
		documents := []suite.Document{suite.Markdown("a.md", "# Travel\n\n"+c.a), suite.Markdown("b.md", "# Travel\n\n"+c.b)}
		a := gather(t, documents, "What is the hotel limit?")
		out := answer.Fitted.Reason(a.ReasonInput)
		places, differing := suite.Shown(out), ""
		for _, place := range places {
			if place.Differs {
				differing += a.Framed(place)
			}
		}
		if !strings.Contains(a.Framed(places[0]), c.first) || !strings.Contains(differing, c.differs) || (differing == "") != (c.differs == "") ||
			(len(out.Claims) == 1) != c.answered {
			t.Errorf("%s: got %+v", c.name, out)
		}
	}
}

func TestANewerDocumentOnSomethingElseOutdatesNothing(t *testing.T) {
	documents := []suite.Document{
		suite.Markdown("a.md", "# Ireland\n\nEffective 2020.\n\n## Notice\n\nThe notice period is 30 days."),
		suite.Markdown("b.md", "# Canada\n\nEffective 2026.\n\n## Notice\n\nThe notice period is 14 days."),
	}
	out := answer.Fitted.Reason(gather(t, documents, "how long is the notice period in ireland").ReasonInput)
	if len(out.Claims) != 1 || !strings.Contains(out.Claims[0].Statement, "30") || out.Closest[0].Differs {
		t.Errorf("got %+v", out)
	}
}
