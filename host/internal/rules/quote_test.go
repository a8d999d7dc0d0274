package rules

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/record"
)

func TestLocateFindsAQuoteHoweverItIsWrapped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[abé日]{1,3}`), 1, 8).Draw(t, "words")
		var text strings.Builder
		for _, word := range words {
			text.WriteString(rapid.SampledFrom([]string{" ", "\r\n", "\u00a0 ", "\t"}).Draw(t, "gap") + word)
		}
		from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
		quote := strings.Join(words[from:rapid.IntRange(from+1, len(words)).Draw(t, "to")], " ")
		if span := locate(text.String(), quote); !whole(text.String(), span) || squeeze(text.String()[span[0]:span[1]]) != quote {
			t.Fatalf("%q in %q is at %v", quote, text.String(), span)
		}
		if span := locate(text.String(), quote+" z"); span.Len() != 0 {
			t.Fatalf("an invented quote is at %v", span)
		}
	})
}

func TestEchoes(t *testing.T) {
	padding := strings.Repeat("lorem ipsum dolor ", 20)
	for _, c := range []struct {
		input, output, statement string
		want                     bool
	}{
		{`kept three years`, `kept three years`, `kept three years`, true},
		{`{"text":"Records are kept three years."}`, `KEPT three`, `kept three`, true},
		{`{"n":59.70}`, `{"result":59.70}`, `59.70`, true},
		{`"a\nb c"`, `a b c`, `a b c`, true},
		{`"记录保存三年"`, `你说：记录保存三年`, `记录保存三年`, true},
		{`"kept three years"`, padding + `kept three years`, `It is kept three years.`, true},
		{`{"expression":"19.90 * 3"}`, `59.70`, `Three cost 59.70.`, false},
		{`{"expression":"3"}`, `{"value":"3"}`, `Records are kept 3 years.`, true},
		{`{"url":"/?q=kept%20three%20years%22"}`, `kept three years`, `kept three years`, true},
		{`{"url":"/?q=%D1%82%D1%80%D0%B8+%D0%B3%D0%BE%D0%B4%D0%B0"}`, `три года`, `три года`, true},
		{`"три года"`, `"\u0442\u0440\u0438 \u0433\u043e\u0434\u0430"`, `три года`, true},
		{`{"Records are kept three years.":1}`, `Records are kept three years.`, `Records are kept three years.`, true},
		{`{"expression":"10 - 5"}`, `5`, `5 are left.`, false},
		{`{"expression":"12 - 10"}`, `2`, `2 are left.`, false},
		{`{"rate":"EUR"}`, `{"rate":1.08}`, `The rate is 1.08.`, false},
		{`{"query":"invoices"}`, `Invoices are kept for seven years.`, `Invoices are kept for seven years.`, false},
	} {
		if got := ReadToolResult(&record.Call{ID: "call"}, []byte(c.input), []byte(c.output)).echoes(abi.Span{0, len(c.output)}, c.statement); got != c.want {
			t.Errorf("%s gave %q: echo is %v", c.input, c.output, got)
		}
	}
}
