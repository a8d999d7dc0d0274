package numbering

import "testing"

func TestSpell(t *testing.T) {
	for _, test := range []struct {
		number        int
		format, shown string
	}{
		{28, "lowerLetter", "bb"}, {28, "upperColumn", "AB"}, {1994, "upperRoman", "MCMXCIV"}, {3, "russianLower", "в"},
		{112, "ordinal", "112th"}, {22, "ordinal", "22nd"}, {42, "cardinalText", "Forty-two"}, {30, "ordinalText", "Thirtieth"},
		{21, "chineseCounting", "二十一"}, {20, "decimalEnclosedCircle", "⑳"}, {0, "lowerRoman", "0"}, {7, "unheardOf", "7"},
	} {
		if got := Spell(test.number, test.format); got != test.shown {
			t.Errorf("%d as %s: got %q, want %q", test.number, test.format, got, test.shown)
		}
	}
}
