package grounding

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

var showMisses = flag.Bool("misses", false, "list the made claims that get the wrong verdict")

// documents returns the texts of a public corpus.
func documents(t testing.TB, name string) (texts []string) {
	root := cmp.Or(os.Getenv("SPANSEAL_TEST_DATA"), "../../../../../shared/data")
	lines, err := os.ReadFile(filepath.Join(root, name, "corpus.jsonl"))
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("needs the public data set %s (set SPANSEAL_TEST_DATA)", name)
	}
	for line := range bytes.Lines(lines) {
		var document struct{ Text string }
		if err := json.Unmarshal(line, &document); err != nil {
			t.Fatal(err)
		}
		texts = append(texts, document.Text)
	}
	return texts
}

// rejections makes a claim of every sentence that an edit applies to, and
// returns how many it made and the percentage that was rejected.
func rejections(t *testing.T, texts []string, e edit) (made int, percent float64) {
	m := mutator{rand.New(rand.NewPCG(1, 2)), texts}
	rejected := 0
	for _, text := range texts {
		for _, span := range sentence.Split(text) {
			original := text[span[0]:span[1]]
			statement := e.apply(m, original)
			if statement == "" || statement == original {
				continue
			}
			cited := span
			if e.kind == abi.Observed {
				at := strings.LastIndex(original, statement)
				cited = abi.Span{at, at + len(statement)}.Shift(span[0])
			}
			verdict := judgeSpan(e.kind, statement, text, cited)
			// A faithful claim fails unless it passes; a false one is caught only if rejected.
			refused := verdict.Ruling == abi.Reject || e.faithful && verdict.Ruling != abi.Pass
			if made++; refused {
				rejected++
			}
			if *showMisses && refused == e.faithful {
				t.Logf("%s: %s\n%s\n%s", e.name, verdict.Message, original, statement)
			}
		}
	}
	return made, 100 * float64(rejected) / float64(made)
}

type edit struct {
	name     string
	kind     abi.ClaimKind
	apply    func(mutator, string) string
	faithful bool
	// target is the least percentage to reject, or the most if faithful.
	target float64
}

// shortened makes an edit harder to find, by leaving words out first.
func shortened(apply func(mutator, string) string) func(mutator, string) string {
	return func(m mutator, s string) string { return apply(m, m.shorten(s)) }
}

var edits = []edit{
	{"changed number", abi.Derived, mutator.changeNumber, false, 99},
	{"changed number, shortened", abi.Derived, shortened(mutator.changeNumber), false, 99},
	{"changed name", abi.Derived, mutator.changeName, false, 95},
	{"changed name, shortened", abi.Derived, shortened(mutator.changeName), false, 95},
	{"name from the same sentence", abi.Derived, mutator.repeatName, false, 80},
	{"added negation", abi.Derived, mutator.addNegation, false, 95},
	{"added negation, shortened", abi.Derived, shortened(mutator.addNegation), false, 95},
	{"removed negation", abi.Derived, mutator.removeNegation, false, 95},
	{"clipped negation", abi.Observed, mutator.clipNegation, false, 95},
	{"clipped negation, derived", abi.Derived, mutator.clipNegation, false, 95},
	{"swapped names", abi.Derived, mutator.swapNames, false, 90},
	{"swapped names, shortened", abi.Derived, shortened(mutator.swapNames), false, 90},
	{"swapped numbers", abi.Derived, mutator.swapNumbers, false, 90},
	{"another sentence", abi.Derived, mutator.anotherSentence, false, 99},
	{"faithful shortening", abi.Derived, mutator.shorten, true, 5},
	{"faithful reordering", abi.Derived, mutator.reorder, true, 5},
	{"faithful clip", abi.Observed, mutator.clipFaithfully, true, 5},
}

// BenchmarkFalseClaims in host/bench publishes what this logs.
func TestMadeClaims(t *testing.T) {
	for _, corpus := range []string{"xquad/en", "scifact"} {
		t.Run(corpus, func(t *testing.T) {
			texts := documents(t, corpus)
			for _, e := range edits {
				made, percent := rejections(t, texts[:min(len(texts), 400)], e)
				t.Logf("%-28s %5.1f%% of %4d rejected", e.name, percent, made)
				if made < 50 || e.faithful && percent > e.target || !e.faithful && percent < e.target {
					t.Errorf("%s: %.1f%% of %d rejected; the target is %v%%", e.name, percent, made, e.target)
				}
			}
		})
	}
}

// A passage is a window on its document, and its surroundings start anywhere.
func TestWholeSentencesPassInEveryLanguage(t *testing.T) {
	for _, language := range []string{"en", "de", "ru", "zh", "ar"} {
		total, validated := 0, 0
		for _, text := range documents(t, "xquad/"+language) {
			for _, span := range sentence.Split(text) {
				quote := text[span[0]:span[1]]
				// The space makes the derived claim go through the whole comparison.
				support := []abi.Citation{{Ref: "e", Span: abi.Span{0, len(quote)}, Quote: quote}}
				verdicts := Check(abi.CheckInput{
					Evidence: []abi.Evidence{{ID: "e", Before: strings.ToValidUTF8(text[max(0, span[0]-256):span[0]], ""), Text: quote, After: text[span[1]:]}},
					Claims: []abi.CheckedClaim{
						{ID: "observed", Kind: abi.Observed, Statement: quote, Supports: support},
						{ID: "derived", Kind: abi.Derived, Statement: quote + " ", Supports: support},
					},
				}).Verdicts
				if verdicts[0].Ruling != abi.Pass {
					t.Errorf("%s: %+v", quote, verdicts)
				}
				if total++; verdicts[1].Ruling == abi.Pass {
					validated++
				}
			}
		}
		if t.Logf("%s: %d of %d sentences also pass as derived claims", language, validated, total); validated < total*95/100 {
			t.Fail()
		}
	}
}
