package main

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

func answer(host *guesttest.Host, expression string) (string, error) {
	var out result
	err := host.CallJSON(calculate, request{expression}, &out)
	if out.Approximate {
		out.Value += "…"
	}
	return strings.TrimSpace(out.Value + " " + out.Unit), err
}

func TestAnswers(t *testing.T) {
	host := guesttest.New(t)
	for expression, want := range map[string]string{
		"0.1 + 0.2":                              "0.3",
		"19.90 * 3":                              "59.7",
		"010 + .5":                               "10.5",
		"9007199254740993 + 2":                   "9007199254740995",
		"1 / 3 * 3":                              "1",
		"2 / 3":                                  "0.66666666666666666667…",
		"1 / 3 / 10^30":                          "0." + strings.Repeat("0", 30) + "33333333333333333333…",
		"10 - 4 - 3":                             "3",
		"2 + 3 * 4":                              "14",
		"-2^2":                                   "-4",
		"2^3^2":                                  "512",
		"2 ** -2":                                "0.25",
		"200 * (1 + 7.5%)":                       "215",
		"round(1000 * (1 + 5%/365)^(365*30), 2)": "4481.23",
		"round(2.675, 2)":                        "2.68",
		"round(-2.5)":                            "-3",
		"round(1250, -2)":                        "1300",
		"floor(-1.5) + ceil(1.2) * abs(-10)":     "18",
		"mean(1, 2, 6) + sum(1,2)":               "6",
		"min(3, -1, 2)":                          "-1",
		"0.1 + 0.2 = 0.3":                        "true",
		"1 != 1":                                 "false",
		"1 != 2":                                 "true",
		"2 <= 1":                                 "false",
		"2024 - 02 - 29":                         "1993",
		"2024-1999":                              "25",
		"2025-03-01 - 2024-02-01":                "394 days",
		"9999-12-31-0001-01-01":                  "3652058 days",
		"2024-02-28 + 2":                         "2024-03-01",
		"1900-03-01 - 1":                         "1900-02-28",
		"add_months(2024-01-31, 1)":              "2024-02-29",
		"add_years(2024-02-29, -1)":              "2023-02-28",
		"years_between(1990-06-15, 2025-06-14)":  "34 years",
		"months_between(2024-03-31, 2024-01-31)": "-2 months",
		"max(2024-01-01, 2023-12-31)":            "2024-01-01",
		"weekday(2000-01-01)":                    "Saturday",
		"2024-01-01 > 2023-12-31":                "true",
	} {
		if got, err := answer(host, expression); got != want || err != nil {
			t.Errorf("%s = %s, %v; want %s", expression, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	host := guesttest.New(t)
	for expression, want := range map[string]string{
		"":                        "expected a number",
		"1 / 0":                   "division by zero",
		"0^-1":                    "division by zero",
		"1,250 + 3":               "without separators",
		"sum(1,250, 300)":         "without separators",
		"7 % -2":                  "per cent",
		"(1 + 2":                  "expected ) at byte 6",
		"2^0.5":                   "whole number",
		"9^9^9":                   "whole number",
		"9^999999":                "too long",
		"10^2000":                 "too long",
		"sqrt(2)":                 "no function sqrt",
		"2023-02-29":              "not a date",
		"9999-12-31 + 1":          "years 1 to 9999",
		"2024-01-01 * 2":          "two numbers",
		"1 < 2 < 3":               "can be compared",
		"weekday(3)":              "write weekday(date)",
		strings.Repeat("(", 5000): "nests",
		"2024-01-01 + years_between(2000-01-01, 2010-01-01)": "use add_years",
	} {
		if got, err := answer(host, expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s = %s, %v; want an error with %q", expression, got, err, want)
		}
	}
}

func TestOutputHoldsOnlyTheResult(t *testing.T) {
	got, err := guesttest.New(t).Call(calculate, `{"expression": "19.90 * 3"}`)
	if want := `{"value":"59.7"}`; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestMoneyAgreesWithIntegers(t *testing.T) {
	host := guesttest.New(t)
	rapid.Check(t, func(t *rapid.T) {
		cents := rapid.Int64Range(0, 1e9)
		a, b, n := cents.Draw(t, "a"), cents.Draw(t, "b"), cents.Draw(t, "n")
		expression := fmt.Sprintf("(%d.%02d - %d.%02d) * %d * 100", a/100, a%100, b/100, b%100, n)
		if got, err := answer(host, expression); got != fmt.Sprint((a-b)*n) {
			t.Fatalf("%s = %s, %v", expression, got, err)
		}
	})
}

func TestFractionsAgreeWithBigRat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fraction := func() number {
			return number{Rat: big.NewRat(rapid.Int64Range(-60, 60).Draw(t, "top"), rapid.Int64Range(1, 60).Draw(t, "bottom"))}
		}
		x, y := fraction(), fraction()
		want := map[string]*big.Rat{"+": new(big.Rat).Add(x.Rat, y.Rat), "-": new(big.Rat).Sub(x.Rat, y.Rat), "*": new(big.Rat).Mul(x.Rat, y.Rat)}
		if y.Sign() != 0 {
			want["/"] = new(big.Rat).Quo(x.Rat, y.Rat)
		}
		for operator, want := range want {
			if got, err := arithmetic(operator, x, y); err != nil || got.(number).String() != want.String() {
				t.Fatalf("%v %s %v = %v, %v", x, operator, y, got, err)
			}
		}
	})
}

func FuzzEvaluate(f *testing.F) {
	f.Add("round(19.90 * 3 * (1 + 7.5%), 2) >= -2^3")
	f.Add("weekday(add_months(2024-01-31, 1) + (2025-03-01 - 2024-02-01))")
	f.Fuzz(func(t *testing.T, expression string) {
		v, err := evaluate(expression)
		if _, isWord := v.(word); err != nil || isWord {
			return
		}
		out, err := v.result()
		if err != nil || out.Approximate {
			return
		}
		if same, err := evaluate(expression + " = " + out.Value); err == nil && same != word("true") {
			t.Errorf("%s gave %s, which does not equal it", expression, out.Value)
		}
	})
}
