package numeral

import "testing"

func TestSpellings(t *testing.T) {
	for number, want := range map[int][3]string{1: {"I", "A", "A"}, 26: {"XXVI", "Z", "Z"}, 28: {"XXVIII", "AB", "BB"}, 94: {"XCIV", "CP", "PPPP"}} {
		if got := [3]string{Roman(number), Column(number), Repeated(number, Latin)}; got != want {
			t.Errorf("%d is spelled %q, want %q", number, got, want)
		}
	}
}
