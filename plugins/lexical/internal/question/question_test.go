package question

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text, subject string
		wants         Want
	}{
		{"How long are the records of a record kept?", "record keep", Amount | Duration},
		{"When did the war die down?", "war die down", Date | Moment},
		{"Wer war die Königin?", "konigin", Name},
		{"war reparations", "war repar", 0},
		{"Does the WHO test vitamin A?", "who test vitamin a", 0},
		{"WHAT IS RUST?", "rust", 0},
		{"Сколько лет?", "лет", Amount},
		{"谁写书？", "写 写书 书", Name},
		{"Mlima ni upi?", "mlima ni upi", 0},
		{"What is it?", "", 0},
		{"I've lost it, isn't that just OK?", "lose ok", Ruling},
	} {
		q := Parse(c.text)
		var stems []string
		for _, word := range q.Subject() {
			stems = append(stems, word.Stem)
		}
		if got := strings.Join(stems, " "); got != c.subject || q.Wants != c.wants {
			t.Errorf("%s: subject %q, wants %b", c.text, got, q.Wants)
		}
	}
}

func TestSynonymsAreForEnglishWordsAndPhrases(t *testing.T) {
	for _, c := range []struct {
		text, synonym string
		has           bool
	}{
		{"Who deleted?", "eras", true},
		{"How do I turn it off?", "disabl", false},
		{"How do I turn off?", "disabl", true},
		{"Was ist das Gift?", "present", false},
	} {
		if got := slices.Contains(Parse(c.text).Subject()[0].Synonyms, c.synonym); got != c.has {
			t.Errorf("%s: %v", c.text, got)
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
