package host_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

// These edits share no code with those that the grounding check was built against.
var (
	sentenceEnd = regexp.MustCompile(`(?:[a-z]{3}|\d\d|\))\. [A-Z]`)
	digit       = regexp.MustCompile(`\d`)
	properName  = regexp.MustCompile(`[a-z,] ([A-Z][a-z]{2,}(?: [A-Z][a-z]+)*)\b`)
	auxiliary   = regexp.MustCompile(` (?:is|was|are|were|has|had|can|will) `)
	denial      = regexp.MustCompile(` (?:not|never) `)
	aside       = regexp.MustCompile(` \([^()]+\)|, (?:which|who) [^,]+,|, (?:and|but|which|while) [^,()]+$`)
)

func sentencesOf(text string) (sentences []string) {
	start := 0
	for _, end := range sentenceEnd.FindAllStringIndex(text, -1) {
		sentences, start = append(sentences, text[start:end[1]-2]), end[1]-1
	}
	return append(sentences, text[start:])
}

// madeClaims returns, by the name of each edit that fits a sentence, the claim
// that it makes. names are those of other documents.
func madeClaims(d dice, ref, sentence string, names []string) map[string]abi.Claim {
	made := map[string]abi.Claim{}
	derive := func(edit, statement string) { made[edit] = says(abi.Derived, statement, ref+": "+sentence) }
	splice := func(at []int, with string) string { return sentence[:at[0]] + with + sentence[at[1]:] }
	if found := digit.FindAllStringIndex(sentence, -1); found != nil {
		at := oneOf(d, found...)
		derive("changed number", splice(at, fmt.Sprint((int(sentence[at[0]]-'0')+1+d.IntN(9))%10)))
	}
	if found := properName.FindAllStringSubmatchIndex(sentence, -1); found != nil {
		a, b := oneOf(d, found...)[2:], found[len(found)-1][2:]
		if other := oneOf(d, names...); !strings.Contains(sentence, other) {
			derive("changed name", splice(a, other))
		}
		if a = found[0][2:]; sentence[a[0]:a[1]] != sentence[b[0]:b[1]] {
			derive("swapped names", sentence[:a[0]]+sentence[b[0]:b[1]]+sentence[a[1]:b[0]]+sentence[a[0]:a[1]]+sentence[b[1]:])
		}
	}
	if at := denial.FindStringIndex(sentence); at != nil {
		derive("flipped negation", splice(at, " "))
		made["clipped negation"] = says(abi.Observed, sentence[at[1]:], ref+": "+sentence[at[1]:])
	} else if at := auxiliary.FindStringIndex(sentence); at != nil {
		derive("flipped negation", splice([]int{at[1], at[1]}, "not "))
	}
	if body := strings.TrimSuffix(sentence, "."); aside.MatchString(body) {
		derive("faithful shortening", aside.ReplaceAllString(body, "")+".")
	}
	// The quote is a word off, and the statement is either that quote or the truth.
	if words := strings.Fields(sentence); len(words) > 4 {
		at := 1 + d.IntN(len(words)-2)
		quote := strings.Join(oneOf(d, slices.Concat(words[:at], words[at+1:]), slices.Concat(words[:at], []string{"reportedly"}, words[at:])), " ")
		made["invented quote"] = oneOf(d, says(abi.Observed, quote, ref+": "+quote), says(abi.Derived, sentence, ref+": "+quote))
	}
	for edit, claim := range made {
		claim.ConfidenceMethod = edit
		made[edit] = claim
	}
	return made
}

// BenchmarkFalseClaims in host/bench publishes what this logs.
func TestFalseClaimsThroughTheDefaultPath(t *testing.T) {
	path := filepath.Join(testkit.Data(t, "xquad"), "en", "corpus.jsonl")
	var sentences, names []string
	for _, text := range textsIn(t, path) {
		sentences = append(sentences, sentencesOf(text)...)
		for _, match := range properName.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	// The reasoner searches for each of its sentences, then cites a passage that holds it.
	var share []string
	roll, cited := diceFor(1), 0
	model := desk.GoPlugin("model", abi.KindReasoner, func(in abi.ReasonInput) (out abi.ReasonOutput) {
		for _, sentence := range share {
			if in.Round == 0 {
				input, _ := json.Marshal(abi.SearchRequest{Query: sentence, TopK: 2})
				out.Requests = append(out.Requests, abi.ToolRequest{Tool: abi.SearchTool, Input: input})
			} else if at := slices.IndexFunc(in.Evidence, func(e abi.Evidence) bool { return strings.Contains(e.Text, sentence) }); at >= 0 {
				cited++
				out.Claims = slices.AppendSeq(out.Claims, maps.Values(madeClaims(roll, in.Evidence[at].ID, sentence, names)))
			}
		}
		return out
	})
	d := desk.New(t, nil, model)
	runner := d.NewRunner(host.RunOptions{Corpus: path, Reasoner: "model.run"})
	spec, err := record.NewSpec("What do the documents say?", nil)
	d.OK(err)
	made, rejected := map[string]int{}, map[string]int{}
	for share = range slices.Chunk(sentences, 50) {
		result, err := runner.Run(t.Context(), spec)
		d.OK(err)
		desk.WantRun(t, result, record.Answered)
		for _, claim := range result.Claims {
			edit := claim.ConfidenceMethod
			// A faithful claim is lost unless it is validated.
			if made[edit]++; claim.Status == record.Rejected || edit == "faithful shortening" && claim.Status != record.Validated {
				rejected[edit]++
			}
		}
	}
	t.Logf("%d of %d sentences were cited", cited, len(sentences))
	targets := map[string][2]float64{
		"changed number": {99, 100}, "invented quote": {99, 100}, "changed name": {95, 100}, "flipped negation": {95, 100},
		"clipped negation": {95, 100}, "swapped names": {90, 100}, "faithful shortening": {0, 5},
	}
	for _, edit := range slices.Sorted(maps.Keys(targets)) {
		percent, bounds := 100*float64(rejected[edit])/float64(made[edit]), targets[edit]
		if t.Logf("%s\t%.1f%%\t%d\t%v to %v%%", edit, percent, made[edit], bounds[0], bounds[1]); made[edit] < 50 || percent < bounds[0] || percent > bounds[1] {
			t.Errorf("%s: want %v%% to %v%% of at least 50", edit, bounds[0], bounds[1])
		}
	}
}

func textsIn(t *testing.T, corpus string) (texts []string) {
	lines, err := os.ReadFile(corpus)
	for line := range bytes.Lines(lines) {
		var document struct {
			Text string `json:"text"`
		}
		err = errors.Join(err, json.Unmarshal(line, &document))
		texts = append(texts, document.Text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return texts
}
