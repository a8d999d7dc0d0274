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

// BenchmarkFalseClaims in host/bench publishes what the tests in this file log.

// tally counts claims by their status.
type tally map[record.Status]int

func (t tally) total() int { return t[record.Validated] + t[record.Proposed] + t[record.Rejected] }

func (t tally) percent(status record.Status) float64 {
	return 100 * float64(t[status]) / float64(t.total())
}

// hold logs a tally, and fails if more than a percentage of it has a status.
func (t tally) hold(test *testing.T, name string, status record.Status, most float64) {
	test.Helper()
	test.Logf("%s\t%.1f%%\t%.1f%%\t%.1f%%\t%d\tat most %v%% %s",
		name, t.percent(record.Validated), t.percent(record.Proposed), t.percent(record.Rejected), t.total(), most, status)
	if t.total() == 0 || t.percent(status) > most {
		test.Errorf("%s: want at most %v%% %s", name, most, status)
	}
}

// labelled is a claim beside its source. Calc is a sum that it also cites.
type labelled struct {
	Source    string        `json:"source"`
	Kind      abi.ClaimKind `json:"kind"`
	Claim     string        `json:"claim"`
	Quote     string        `json:"quote"`
	Calc      string        `json:"calc"`
	Supported bool          `json:"supported"`
}

// The claims in testdata are model-labelled.
func TestFalseClaimsThatKeepTheirSourcesWords(t *testing.T) {
	supported, unsupported := judgeLabelled(t, filepath.Join("testdata", "claims.jsonl"))
	unsupported.hold(t, "near copies, false", record.Validated, 0)
	supported.hold(t, "near copies, true", record.Rejected, 20)
}

func TestFalseClaimsOfWiCE(t *testing.T) {
	supported, unsupported := judgeLabelled(t, filepath.Join(testkit.Data(t, "wice"), "claims.jsonl"))
	unsupported.hold(t, "WiCE, false", record.Validated, 1)
	supported.hold(t, "WiCE, true", record.Rejected, 20)
}

// judgeLabelled makes each source a Markdown file, and puts each claim to the
// default checks in a run of its own.
func judgeLabelled(t *testing.T, path string) (supported, unsupported tally) {
	claims := linesIn[labelled](t, path)
	files := map[string]string{"spanseal.yaml": "presets: {default: {retrievers: [finder.run], reasoner: model.run, tools: [calc.calculate]}}"}
	for i, c := range claims {
		files[fmt.Sprintf("sources/%d.md", i)] = c.Source
	}
	var current labelled
	var document string
	finder := desk.GoPlugin("finder", abi.KindRetriever, func(abi.SearchInput) abi.SearchOutput {
		return abi.SearchOutput{Hits: []abi.Hit{{DocID: document, Span: &abi.Span{0, len(current.Source)}}}}
	})
	model := desk.GoPlugin("model", abi.KindReasoner, func(in abi.ReasonInput) abi.ReasonOutput {
		if current.Calc != "" && in.Round == 0 {
			input, _ := json.Marshal(map[string]string{"expression": current.Calc})
			return abi.ReasonOutput{Requests: []abi.ToolRequest{{Tool: "calc.calculate", Input: input}}}
		}
		claim := says(current.Kind, current.Claim)
		for _, evidence := range in.Evidence {
			claim.Supports = append(claim.Supports, abi.Support{Ref: evidence.ID, Quote: current.Quote})
		}
		return abi.ReasonOutput{Claims: []abi.Claim{claim}}
	})
	d := desk.New(t, files, finder, model)
	runner := d.NewRunner(host.RunOptions{Corpus: d.Path("sources")})
	spec, err := record.NewSpec("What does the source say?", nil)
	d.OK(err)
	tallies := map[bool]tally{true: {}, false: {}}
	for i, c := range claims {
		current, document = c, fmt.Sprintf("%d.md", i)
		result, err := runner.Run(t.Context(), spec)
		d.OK(err)
		if result.Outcome == record.Failed || len(result.Claims) != 1 || desk.HasFinding(result, "quote_not_found") {
			t.Fatalf("%q was not checked: %+v", c.Claim, result.Findings)
		}
		tallies[c.Supported][result.Claims[0].Status]++
	}
	return tallies[true], tallies[false]
}

// The edits of sentences share no code with the check.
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
func madeClaims(d dice, evidence abi.Evidence, sentence string, names []string) map[string]abi.Claim {
	made, ref := map[string]abi.Claim{}, evidence.ID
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
		// It cites by span, since the passage may have the same words elsewhere.
		clip := says(abi.Observed, sentence[at[1]:], ref)
		clip.Supports[0].Span = new(abi.Span{at[1], len(sentence)}.Shift(strings.Index(evidence.Text, sentence)))
		made["clipped negation"] = clip
	} else if at := auxiliary.FindStringIndex(sentence); at != nil {
		derive("flipped negation", splice([]int{at[1], at[1]}, "not "))
	}
	if body := strings.TrimSuffix(sentence, "."); aside.MatchString(body) {
		derive("faithful shortening", aside.ReplaceAllString(body, "")+".")
	}
	derive("another spelling", strings.TrimSuffix(strings.ReplaceAll(sentence, " ", "  "), "."))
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

func TestFalseClaimsMadeByEdits(t *testing.T) {
	path := filepath.Join(testkit.Data(t, "xquad"), "en", "corpus.jsonl")
	var sentences, names []string
	for _, document := range linesIn[struct {
		Text string `json:"text"`
	}](t, path) {
		sentences = append(sentences, sentencesOf(document.Text)...)
		for _, match := range properName.FindAllStringSubmatch(document.Text, -1) {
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
				out.Claims = slices.AppendSeq(out.Claims, maps.Values(madeClaims(roll, in.Evidence[at], sentence, names)))
			}
		}
		return out
	})
	d := desk.New(t, nil, model)
	runner := d.NewRunner(host.RunOptions{Corpus: path, Reasoner: "model.run"})
	spec, err := record.NewSpec("What do the documents say?", nil)
	d.OK(err)
	tallies := map[string]tally{}
	for share = range slices.Chunk(sentences, 50) {
		result, err := runner.Run(t.Context(), spec)
		d.OK(err)
		desk.WantRun(t, result, record.Answered)
		for _, claim := range result.Claims {
			if tallies[claim.ConfidenceMethod] == nil {
				tallies[claim.ConfidenceMethod] = tally{}
			}
			tallies[claim.ConfidenceMethod][claim.Status]++
		}
	}
	t.Logf("%d of %d sentences were cited", cited, len(sentences))
	for _, edit := range []string{"changed name", "changed number", "clipped negation", "flipped negation", "invented quote", "swapped names"} {
		tallies[edit].hold(t, edit, record.Validated, 0)
	}
	tallies["another spelling"].hold(t, "another spelling", record.Rejected, 0)
	tallies["faithful shortening"].hold(t, "faithful shortening", record.Rejected, 5)
	// A check that always abstained would meet all of those.
	for edit, status := range map[string]record.Status{
		"another spelling": record.Validated, "changed number": record.Rejected, "changed name": record.Rejected, "flipped negation": record.Rejected,
	} {
		if tallies[edit].percent(status) <= 50 {
			t.Errorf("%s: want most to be %s", edit, status)
		}
	}
}

func linesIn[T any](t *testing.T, path string) (values []T) {
	lines, err := os.ReadFile(path)
	for line := range bytes.Lines(lines) {
		var value T
		err = errors.Join(err, json.Unmarshal(line, &value))
		values = append(values, value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return values
}
