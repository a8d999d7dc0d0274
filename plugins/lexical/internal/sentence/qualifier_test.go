package sentence

import (
	"strings"
	"testing"
)

func TestQualifiers(t *testing.T) {
	for _, c := range []struct {
		// after has "|" between sentences, and "¶" before one that opens a block.
		after   string
		count   int
		revoked bool
	}{
		{"Parking is free.|However, it is full by nine.", 0, false},
		{"¶Unless you say so, mail is forwarded.", 0, false},
		{"¶Parking is free.|This does not apply to vans.", 0, false},
		{"But why?", 0, false},
		{"Butter is free.", 0, false},
		{"However, interns must ask.|But not on Fridays.|Parking is free.", 2, false},
		{"¶**However,** interns must ask.", 1, false},
		{"Unless it snows.", 1, false},
		{"Interns are not eligible.", 1, false},
		{"Note that it is only for drivers.", 1, false},
		{"¶If you stay in government, the above restrictions don't apply.", 1, false},
		{"Keys are at the desk.|This applies only to drivers.", 2, false},
		{"This benefit is suspended if you leave.", 1, false},
		{"It was abolished in 1900.", 1, false},
		{"Dies gilt nicht für Praktikanten.", 1, false},
		{"Néanmoins, il faut demander.", 1, false},
		{"Однако стажёры спрашивают.", 1, false},
		{"但实习生除外。", 1, false},
		{"然而实习生除外。", 1, false},
		{"This rule was withdrawn in 2024.", 1, true},
		{"Keys are at the desk.|¶Update: this no longer applies.", 2, true},
		{"That is a myth.", 1, true},
	} {
		var sequels []Sequel
		for text := range strings.SplitSeq(c.after, "|") {
			text, opens := strings.CutPrefix(text, "¶")
			sequels = append(sequels, Sequel{text, opens})
		}
		if count, revoked := Qualifiers(sequels); count != c.count || revoked != c.revoked {
			t.Errorf("%s: got %d, %v", c.after, count, revoked)
		}
	}
}
