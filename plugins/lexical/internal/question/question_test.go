package question

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text, subject string
		wants         Want
	}{
		{"How long are the records of a record kept?", "record keep", Amount},
		{"When did the war die down?", "war die down", Date},
		{"Wer war die Königin?", "konigin", Name},
		{"war reparations", "war repar", 0},
		{"Does the WHO test vitamin A?", "who test vitamin a", 0},
		{"WHAT IS RUST?", "rust", 0},
		{"Сколько лет?", "лет", Amount},
		{"谁写书？", "写 写书 书", Name},
		{"Mlima ni upi?", "mlima ni upi", 0},
		{"What is it?", "", 0},
	} {
		q := Parse(c.text)
		if got := strings.Join(q.Subject(), " "); got != c.subject || q.Wants != c.wants {
			t.Errorf("%s: subject %q, wants %b", c.text, got, q.Wants)
		}
	}
}

func TestEveryPairStartsWithAListedWord(t *testing.T) {
	for entry, role := range grammar {
		if first, _, pair := strings.Cut(entry, "_"); pair && role.languages&^grammar[first].languages != 0 {
			t.Errorf("%s can never be found", entry)
		}
	}
}
