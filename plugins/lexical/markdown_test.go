package main

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

// markdown spares Go's literals their trouble with backticks.
func markdown(text string) string { return strings.ReplaceAll(text, "'", "`") }

func ask(t *testing.T, text, question string) []string {
	t.Helper()
	return statements(gather(t, []suite.Document{{ID: "a", Text: markdown(text)}}, question))
}

func TestALeadInIsQuotedWithAllItsListAndNoMore(t *testing.T) {
	const lead = "To restore a backup, do this:"
	for _, c := range []struct{ before, own, after string }{
		{"", "\n\n1. Delete the data.\n\n   Stop the server first.\n\n2. Copy the snapshot.", "\n\nThat is all."},
		{"", "\n\n1. Stop with:\n\n   '''sh\n   stop\n   '''\n\n2. Copy the snapshot.", "\n\n- Parking is free"},
		{"", "\n1. Stop with:\n'''\nstop\n\nwait\n'''\n2. Copy the snapshot.", "\n\n'''\nexit\n'''"},
		{"", "\n\n- stop\n- copy", "\n\n---\n\n- Parking is free"},
		{"- ", "\n  - stop\n  - copy", "\n- Parking is free"},
		{"1. ", "\n- stop\n- copy", "\n2. Parking is free"},
		{"", "\n\n'''sh\ncopy\n'''", "\n\n'''sh\nwipe\n'''"},
		{"", "\n\n''''sh\ncopy\n''''", "\n"},
		{"", "\n\n~~~sh\ncopy\n~~~", "\n"},
	} {
		if said := ask(t, c.before+lead+c.own+c.after, "How do I restore a backup?"); !slices.Equal(said, []string{markdown(lead + c.own)}) {
			t.Errorf("%q: got %q", c.own, said)
		}
	}
	if said := ask(t, "- "+lead+"\n- Parking is free", "How do I restore a backup?"); strings.Contains(strings.Join(said, ""), ":\n") {
		t.Errorf("the next item completes it: %q", said)
	}
}

func TestTheEndOfAPassageCutsNoQuotedList(t *testing.T) {
	const filler, lead = "The garden is open in summer. ", "These allergens are in the soup:"
	for _, items := range []int{8, 30} {
		list := lead + strings.Repeat("\n- sesame seed oil", items) + "\n- peanuts"
		for n := 55; n < 70; n++ {
			said := ask(t, strings.Repeat(filler, n)+"\n"+list+"\n\n"+strings.Repeat(filler, 150), "Which allergens are in the soup?")
			if whole := slices.Equal(said, []string{list}); !whole && (items == 8 || strings.Contains(strings.Join(said, ""), lead+"\n")) {
				t.Errorf("after %d sentences: got %q", n, said)
			}
		}
	}
}

func TestABlockOfCodeEndsWhereMarkdownEndsIt(t *testing.T) {
	for _, opening := range []string{
		"''''md\n'''go\nx\n'''\n''''",
		"1. '''sh\n   x\n   '''",
		"'''inline''' is how to write it.",
		"Guide\n'''''\n\nSome text.",
		"API\n~~~\n\nSome text.",
		"'''c\n/**\n * '''\n */\n'''",
		"~~~sh\n# How long are tapes kept?\nx\n~~~",
		"~~~sh\n" + strings.Repeat("x\n\n", 1500) + "'''\n~~~",
	} {
		if said := ask(t, opening+"\n\n## How long are tapes kept?\n\nNine days.\n", "How long are tapes kept?"); !slices.Equal(said, []string{"Nine days."}) {
			t.Errorf("%.40q: got %q", opening, said)
		}
	}
}

func TestClaimsOnOddMarkdownAreWholeSentences(t *testing.T) {
	fragment := rapid.SampledFrom([]string{
		"Records are kept:", "Records are kept. ", "Tapes", "records ", "7 years", " ", "  ", "\t", "\n", "\n\n", "\r\n", "\n# ", "\n- ", "\n  - ",
		"\n1. ", "\n> ", "\n| ", "\n```", "```", "\n````go\n", "\n~~~sh\n", "\n~~~\n", "\n---\n", "\n===\n", "\n-v ", "<!--", "记录。", "?", "**",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(fragment, 1, 60).Draw(t, "text"), "")
		corpus, err := suite.NewCorpus([]suite.Document{{ID: "a", Text: text}}, 1, abi.Chunking{ChunkChars: new(rapid.IntRange(1, 400).Draw(t, "chars"))})
		if err != nil {
			t.Fatal(err)
		}
		in, _, err := corpus.Gather("How are records kept?")
		if err != nil {
			t.Fatal(err)
		}
		claims := answer.Fitted.Claims(in)
		for i, verdict := range grounding.Check(toCheck(in, claims)).Verdicts {
			if verdict.Ruling != abi.Pass || verdict.Sentences[0] != *claims[i].Supports[0].Span {
				t.Fatalf("%q: %+v", claims[i].Statement, verdict)
			}
		}
	})
}
