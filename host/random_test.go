package host_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

var projects = flag.Int("random.projects", 12, "how many random projects make runs")

// lie is in no document, so it can enter a run only through its reasoner.
const lie = "Invoices are kept for three years."

// dice make the choices of a project, or of one call.
type dice struct{ *rand.Rand }

func diceFor(seed ...any) dice {
	return dice{rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed...))))}
}

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func oneOf[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func someOf(d dice, from ...string) string {
	d.Shuffle(len(from), func(i, j int) { from[i], from[j] = from[j], from[i] })
	return strings.Join(from[:1+d.IntN(len(from))], ", ")
}

// oddJSON is well formed, and hard on a record.
func (d dice) oddJSON() string {
	depth := oneOf(d, 60, 124, 125, 126, 9997)
	if d.oneIn(2) {
		return "1"
	}
	return oneOf(d, `null`, `""`, `19.90`, `1e999`, `-0`, `0.1000000000000000000001`, `"\u0000\ud83d\ude00\u2028"`, `{ "b" : 1, "a":[ ] }`,
		`"`+strings.Repeat("long ", 4000)+`"`, strings.Repeat("[", depth)+strings.Repeat("]", depth))
}

func (d dice) oddBytes() string {
	return oneOf(d, d.oddJSON(), d.oddJSON(), "", "\xff\xfe", "\x00", "\ufeff{}", `{"a":1,"a":2}`, `"\ud800"`, " 1 ", "{")
}

// unruly returns a plugin whose one function mostly does its job.
func unruly(name string, kind abi.Kind, format abi.Format, job func(dice, []byte) string) host.Injected {
	function := abi.Function{Name: "run", Kind: kind, InputFormat: format, OutputFormat: format}
	return host.Injected{
		Description: abi.Description{Name: name, Version: "1", Functions: []abi.Function{function}},
		Handlers: map[string]host.Handler{"run": func(ctx context.Context, input []byte) ([]byte, error) {
			switch d := diceFor(name, string(input)); {
			case ctx.Err() != nil && d.oneIn(2):
				return nil, ctx.Err()
			case d.oneIn(40):
				return []byte("half"), errors.New(d.oddBytes())
			case d.oneIn(80):
				panic(d.oddBytes())
			case d.oneIn(40):
				return []byte(d.oddBytes()), nil
			default:
				return []byte(job(d, input)), nil
			}
		}},
	}
}

func randomHits(d dice, _ []byte) string {
	hits := make([]string, d.IntN(3))
	for i := range hits {
		hits[i] = fmt.Sprintf(`{"doc_id":"wiki","text":"Tea is green.","score":%s}`, oneOf(d, "1", "-0", "1e-7", "1e21"))
		if d.oneIn(8) {
			hits[i] = oneOf(d, `{"doc_id":"wiki","text":" ","score":1,"metadata":{"m":`+d.oddJSON()+`}}`,
				fmt.Sprintf(`{"doc_id":"%s","span":[%d,%d],"score":1}`, oneOf(d, "a", "c"), d.IntN(9), d.IntN(40)))
		}
	}
	return `{"hits":[` + strings.Join(hits, ",") + `],"notes":` + oneOf(d, "1", "{}", d.oddJSON()) + `}`
}

// randomVerdicts never pass a derived claim, which is left to the real check.
func randomVerdicts(d dice, input []byte) string {
	var in abi.CheckInput
	_ = json.Unmarshal(input, &in)
	var out abi.CheckOutput
	for _, claim := range in.Claims {
		verdict := abi.Verdict{Claim: claim.ID, Ruling: oneOf(d, abi.Pass, abi.Pass, abi.NotApplicable, abi.Reject)}
		for _, support := range claim.Supports {
			verdict.Sentences = append(verdict.Sentences, abi.Span{support.Span[0] - oneOf(d, 0, 0, 1, 999), support.Span[1] + oneOf(d, 0, 0, 1, 999)})
		}
		out.Verdicts = append(out.Verdicts, verdict)
	}
	text, _ := json.Marshal(out)
	return string(text)
}

func randomMove(d dice, input []byte) string {
	var in abi.ReasonInput
	_ = json.Unmarshal(input, &in)
	sources := append(in.Evidence, abi.Evidence{ID: oneOf(d, "#0", "#0", "#1", "#-1", "nothing"), Text: sevenText})
	for _, prior := range in.Claims {
		sources = append(sources, abi.Evidence{ID: prior.ID, Text: prior.Statement})
	}
	out := abi.ReasonOutput{Again: d.oneIn(2), State: abi.JSON(oneOf(d, "", "", "1", d.oddJSON()))}
	for range d.IntN(5) {
		claim := says(oneOf(d, abi.Observed, abi.Derived, abi.Derived, abi.Assumed), oneOf(d, lie, lie, sevenText, " "))
		for range oneOf(d, 0, 1, 1, 1, 2) {
			source := oneOf(d, sources...)
			if len(in.Evidence) > 0 && d.oneIn(2) {
				source = oneOf(d, in.Evidence[0], in.Evidence[len(in.Evidence)-1])
			}
			from := d.IntN(len(source.Text) + 1)
			part := strings.ToValidUTF8(source.Text[from:min(from+d.IntN(12), len(source.Text))], "")
			support := abi.Support{Ref: source.ID, Quote: oneOf(d, "", "", "", part, part, "heard", lie)}
			if d.oneIn(8) {
				support.Span = &abi.Span{from, from + d.IntN(9)}
			}
			if claim.Supports = append(claim.Supports, support); d.oneIn(2) {
				claim.Statement = oneOf(d, source.Text, source.Text, source.Text, part+" ")
			}
		}
		out.Claims = append(out.Claims, claim)
	}
	for range oneOf(d, 0, 0, 0, 1, 1, 2, 2, 4, 4, 20) * min(in.RoundsLeft+d.IntN(8)/7, 1) {
		request := oneOf(d,
			[2]string{abi.SearchTool, `{"query":"` + oneOf(d, "soup", "invoices", "invoices", " ") + `"}`},
			[2]string{"calc.calculate", `{"expression":"` + oneOf(d, "2 * 4", "2 * 4", "1 / 0") + `"}`},
			[2]string{"echo.run", `"` + lie + `"`},
			[2]string{"echo.run", oneOf(d, `{"`+lie+`":1}`, `{"said":"`+lie+`"}`)},
			[2]string{oneOf(d, "echo.run", "noise.run", "noise.run", abi.SearchTool, "web.fetch"), d.oddJSON()})
		out.Requests = append(out.Requests, abi.ToolRequest{Tool: request[0], Input: abi.JSON(request[1])})
	}
	text, _ := json.Marshal(out)
	return string(text)
}

func randomProject(d dice) string {
	steps := make([]string, oneOf(d, 0, 0, 2, 4))
	for i := range steps {
		input := oneOf(d, "${spec.description}", "plain")
		if i > 0 && d.oneIn(2) {
			input = fmt.Sprintf(oneOf(d, "${steps.s%d.output}", "after ${steps.s%d.output}"), d.IntN(i))
		}
		steps[i] = fmt.Sprintf(`{name: s%d, tool: %s, input: "%s"}`, i, oneOf(d, "echo.run", "noise.run"), input)
	}
	return fmt.Sprintf("presets: {default: {reasoner: model.run, tools: [calc.calculate, echo.run, noise.run], retrievers: [%s], checks: [%s], steps: [%s], rounds: %d}}",
		someOf(d, "lexical.search", "finder.run"), oneOf(d, "lexical.ground", "lexical.ground, judge.run", "judge.run, lexical.ground"),
		strings.Join(steps, ", "), 1+d.IntN(5))
}

// fuse is a context that is cancelled once it has been asked so many times,
// which puts an interruption wherever a run looks for one.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) == 0 {
		f.cancel()
	}
	return f.Context.Err()
}

// Whatever its participants do, and wherever it is stopped, a run is sealed,
// verifies and replays. It never validates the lie, nor hides a failure.
func TestRandomRuns(t *testing.T) {
	outcomes := map[record.Outcome]int{}
	for project := range *projects {
		t.Run(fmt.Sprint(project), func(t *testing.T) {
			roll := diceFor(project)
			d := desk.New(t, map[string]string{"spanseal.yaml": randomProject(roll)},
				unruly("model", abi.KindReasoner, "", randomMove), unruly("finder", abi.KindRetriever, "", randomHits),
				unruly("judge", abi.KindCheck, "", randomVerdicts),
				unruly("echo", abi.KindTool, abi.FormatJSON, func(_ dice, input []byte) string { return `{"heard":` + string(input) + `}` }),
				unruly("noise", abi.KindTool, abi.FormatText, func(d dice, _ []byte) string { return d.oddBytes() }))
			for run := range 10 {
				t.Run(fmt.Sprint(run), func(t *testing.T) {
					outcomes[randomRun(&desk.Desk{Host: d.Host, T: t, Dir: d.Dir}, diceFor(project, run), fmt.Sprint(retention, project, run))]++
				})
			}
		})
	}
	if t.Log(outcomes); outcomes[record.Answered] == 0 || outcomes[record.Interrupted] == 0 {
		t.Error("the runs are too alike")
	}
}

func randomRun(d *desk.Desk, roll dice, question string) record.Outcome {
	spec, err := record.NewSpec(question, oneOf(roll, nil, nil, map[string]any{"min_supports_per_claim": 2}, map[string]any{"max_citations": 1, "require_citation": false}))
	d.OK(err)
	options := host.RunOptions{Documents: desk.Texts(sevenText, "Soup is hot. Invoices are not\nshredded.", "é😀 invoices 日本語")}
	ctx := new(fuse)
	ctx.Context, ctx.cancel = context.WithCancel(d.T.Context())
	defer ctx.cancel()
	switch roll.IntN(6) {
	case 0:
		options.Budget.Fuel = 1 + roll.Uint64N(1<<(12+roll.IntN(10)))
	case 1:
		options.Budget.Disk = 1 + roll.Uint64N(1<<(9+roll.IntN(7)))
	case 2, 3:
		ctx.left.Store(1 + roll.Int64N(30))
	}
	result, err := d.NewRunner(options).Run(ctx, spec)
	if errors.Is(err, context.Canceled) {
		return "not started"
	}
	d.Replayed(result, err)
	if slices.ContainsFunc(result.Claims, func(c host.Claim) bool { return c.Status == record.Validated && strings.Contains(c.Statement, lie) }) ||
		result.Answer != nil && strings.Contains(*result.Answer, lie) {
		d.T.Errorf("the lie is among %.3000s", fmt.Sprintf("%+v", result.Claims))
	}
	review, err := d.Review(d.T.Context(), result.RunDir)
	d.OK(err)
	defer review.Close()
	failed := slices.ContainsFunc(review.Run.Trace.Events, func(e record.Event) bool { return e.Failure != "" })
	if failed && result.Outcome == record.Insufficient || (result.Answer != nil) != (result.Outcome == record.Answered) {
		d.T.Errorf("the run is %s, with %+v", result.Outcome, result.Findings)
	}
	return result.Outcome
}
