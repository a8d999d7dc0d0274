package numfmt

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// Common formats are held to LibreOffice by the tests of the plugin.
func TestRareFormats(t *testing.T) {
	for _, test := range []struct {
		code  string
		value float64
		shown string
	}{
		{"General", 1.5e20, "1.5E+20"},
		{"General", 1e-12, "1E-12"},
		{"0.0E-0", 9990, "1.0E4"},
		{".00", 12.5, "12.50"},
		{"[Color10]0;[<-5]0", -1, "-1"},
		{`[=1]"yes";[=0]"no";General`, -2, "-2"},
		{`0" @ 5%; ok"`, 3, "3 @ 5%; ok"},
		{"[h]:mm", -1.5, "-36:00"},
		{"h:mm a/p", 0.75, "6:00 p"},
		{`[$-411]ggge"年"m"月"`, 45351, "2024年2月"},
		{"[$-F800]x", 45351, "Thursday, February 29, 2024"},
		{"yyyy", 1e9, Overflow},
	} {
		if got := Parse(test.code).Number(test.value, Excel1900); got != test.shown {
			t.Errorf("%v as %s: got %q, want %q", test.value, test.code, got, test.shown)
		}
	}
}

func TestAShownNumberIsWithinHalfItsLastPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		places := 1 + random.IntN(4)
		value := random.NormFloat64() * math.Pow10(random.IntN(12)-4)
		shown := Parse("#,##0."+strings.Repeat("0", places)).Number(value, Excel1900)
		read, err := strconv.ParseFloat(strings.ReplaceAll(shown, ",", ""), 64)
		if err != nil || math.Abs(read-value) > 0.501*math.Pow10(-places) {
			t.Fatalf("%v shows as %q", value, shown)
		}
	}
}

func FuzzFormat(f *testing.F) {
	for _, code := range []string{`_("$"* #,##0.00_);[Red]\(0.0E+0\);"-"??;@`, "[>=1][$€-407]# ??/16", "[h]:mm:ss.00 AM/PM dddd", "General%"} {
		f.Add(code, -1234.5)
	}
	f.Fuzz(func(t *testing.T, code string, value float64) {
		format := Parse(code)
		if shown := format.Number(value, Mac1904) + format.Text("é"); utf8.ValidString(code) && !utf8.ValidString(shown) {
			t.Fatalf("got %q", shown)
		}
	})
}
