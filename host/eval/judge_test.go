package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

func TestScoresOfWorkedExamples(t *testing.T) {
	twelve := map[string]int{}
	for _, id := range strings.Split("abcdefghijkl", "") {
		twelve[id] = 1
	}
	for _, c := range []struct {
		ranking string
		grades  map[string]int
		want    Scores
	}{
		{"abc", map[string]int{"a": 1}, Scores{1, 1, 1}},
		{"abc", map[string]int{"c": 1}, Scores{0.5, 1, 1.0 / 3}}, // 1/log2(4)
		{"abc", map[string]int{"z": 1, "a": 0, "b": -1}, Scores{}},
		{"", map[string]int{"a": 0}, Scores{}},
		// (0.63093 + 0.43068) / (1 + 0.63093 + 0.5)
		{"abcd", map[string]int{"b": 1, "d": 1, "z": 1}, Scores{0.49819, 2.0 / 3, 0.5}},
		// (1 + 3*0.5) / (3 + 2*0.63093 + 1*0.5)
		{"abc", map[string]int{"a": 1, "c": 3, "z": 2}, Scores{0.52500, 2.0 / 3, 1}},
		// The ideal ranking is cut at ten too.
		{"abcdefghij", twelve, Scores{1, 10.0 / 12, 1}},
	} {
		got := score(strings.Split(c.ranking, ""), c.grades)
		if off := math.Abs(got.NDCG-c.want.NDCG) + math.Abs(got.Recall-c.want.Recall) + math.Abs(got.MRR-c.want.MRR); math.IsNaN(off) || off > 1e-5 {
			t.Errorf("%q against %v scores %v, want %v", c.ranking, c.grades, got, c.want)
		}
	}
}

// scripted gives the result that a question names, or else an error.
type scripted map[string]*host.Result

func (s scripted) Run(_ context.Context, spec record.Spec) (*host.Result, error) {
	if result := s[spec.Description]; result != nil {
		return result, nil
	}
	return nil, errors.New("no run")
}

func (s scripted) Search(ctx context.Context, query string, topK int) (*host.Result, error) {
	result, err := s.Run(ctx, record.Spec{Description: query})
	if err != nil {
		return nil, err
	}
	return &host.Result{Outcome: result.Outcome, Hits: result.Hits[:min(topK, len(result.Hits))]}, nil
}

func quoting(doc string, start int, quote string) *host.Result {
	support := host.Support{Origin: host.Origin{DocID: doc, DocSpan: &abi.Span{start, start + len(quote)}}, Quote: quote}
	return &host.Result{
		Outcome: record.Answered, Answer: &quote, Summary: record.Summary{Documents: 1},
		Claims: []host.Claim{{Status: record.Validated, Supports: []host.Support{support}}},
	}
}

func TestVerdictsAndTheirTotals(t *testing.T) {
	span, abstain := Expected{DocID: "a", Span: &abi.Span{10, 15}}, Expected{Abstain: true}
	second := quoting("b", 10, "seven")
	second.Claims = append(second.Claims, quoting("a", 10, "seven").Claims...)
	insufficient := &host.Result{Outcome: record.Insufficient, Summary: record.Summary{Documents: 1}}
	cases := []struct {
		expected Expected
		result   *host.Result
		want     Verdict
	}{
		{span, quoting("a", 10, "seven"), Right},
		{span, quoting("a", 11, "seven"), Wrong},
		{span, quoting("a", 9, "seven"), Wrong},
		{span, second, Wrong},
		{span, quoting("a", 0, strings.Repeat("é", 600)), Right},
		{span, quoting("a", 0, strings.Repeat("e", 601)), Wrong},
		{span, quoting("a", 0, strings.Repeat("年", 201)), Wrong},
		{span, insufficient, Abstained},
		{span, &host.Result{Outcome: record.Insufficient}, Failed},
		{Expected{Contains: "seven"}, quoting("a", 0, "for seven years"), Right},
		{Expected{Contains: "seven"}, quoting("a", 0, "for three years"), Wrong},
		{abstain, quoting("a", 0, "for seven years"), Wrong},
		{abstain, insufficient, Abstained},
		{abstain, &host.Result{Outcome: record.Failed}, Failed},
		{abstain, &host.Result{Outcome: record.Interrupted}, Failed},
		{abstain, nil, Failed},
	}
	suite, runner := &Suite{}, scripted{}
	for i, c := range cases {
		runner[fmt.Sprint(i)] = c.result
		suite.Cases = append(suite.Cases, Case{i, record.Spec{Description: fmt.Sprint(i)}, c.expected})
	}
	report, err := suite.Run(t.Context(), runner, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if got := report.Cases[i].Verdict; got != c.want {
			t.Errorf("case %d is %s, want %s", i, got, c.want)
		}
	}
	// The quotes are 5, 5, 5, 5, 15, 15, 15, 600, 601 and 603 long.
	if report.Answerable != (Tally{11, 3, 6, 1, 1}) || report.Unanswerable != (Tally{5, 0, 1, 1, 3}) || report.Failed != 4 || report.MedianQuote != 15 {
		t.Errorf("got %+v and %+v, %d failed, median %v", report.Answerable, report.Unanswerable, report.Failed, report.MedianQuote)
	}
	if want := map[string]float64{"accuracy": 4.0 / 16, "right": 3.0 / 11, "abstained": 1.0 / 5, "precision": 3.0 / 10, "found": 4.0 / 11}; !maps.Equal(report.Metrics, want) {
		t.Errorf("the metrics are %v, want %v", report.Metrics, want)
	}
	if unmet := (Thresholds{"accuracy": 0.25, "abstained": 0.21}).Unmet(report); !slices.Equal(unmet, []string{"abstained"}) {
		t.Errorf("%q are unmet", unmet)
	}
}

func TestWhatCountsAsRightAndAsFound(t *testing.T) {
	framed := quoting("a", 100, "accept\n  gifts")
	framed.Claims[0].Supports[0].Frame = []host.FrameBlock{{DocSpan: abi.Span{0, 15}, Quote: "Staff must not:"}}
	derived := quoting("a", 0, "28 days")
	derived.Claims[0].Kind, derived.Claims[0].Statement = abi.Derived, "Staff get 33 days."
	several := quoting("a", 0, "first")
	several.Claims = append(several.Claims, quoting("a", 10, "second").Claims...)
	several.Claims = append(several.Claims, host.Claim{Status: record.Proposed, Supports: []host.Support{{Quote: "unchecked"}}})
	several.Closest = []host.Place{{Quote: "third"}, {Quote: "fourth"}}
	for _, c := range []struct {
		expected string
		result   *host.Result
		want     Verdict
		found    bool
	}{
		{`{"contains": "must not: accept gifts"}`, framed, Right, true},
		{`{"contains": ["bribes", "gifts"]}`, framed, Right, true},
		{`{"contains": "gifts", "not": ["bribes", "must not"]}`, framed, Wrong, false},
		{`{"doc_id": "a", "span": [0, 5]}`, framed, Right, true},
		{`{"doc_id": "a", "span": [50, 55]}`, framed, Wrong, false},
		{`{"contains": "Basic\t10"}`, quoting("a", 0, "| Basic | 10 |"), Right, true},
		{`{"contains": "e"}`, quoting("a", 0, strings.Repeat("e", 601)), Wrong, false},
		{`{"contains": "33 days"}`, derived, Right, true},
		{`{"contains": "second"}`, several, Wrong, true},
		{`{"contains": "third"}`, several, Wrong, true},
		{`{"contains": ["fourth", "unchecked"]}`, several, Wrong, false},
		{`{"contains": "third"}`, &host.Result{Closest: several.Closest}, Abstained, true},
	} {
		expected, err := parseExpected(abi.JSON(c.expected))
		if got, found := judgeAnswer(expected, c.result); err != nil || got != c.want || found != c.found {
			t.Errorf("%s: got %s, found %t, %v", c.expected, got, found, err)
		}
	}
}

func TestAReportRepeatsWhatWasExpected(t *testing.T) {
	for _, text := range []string{`{"contains":"a"}`, `{"contains":["a","b"],"not":["c","d"]}`, `{"doc_id":"a","span":[1,2]}`} {
		expected, err := parseExpected(abi.JSON(text))
		if written, _ := expected.MarshalJSON(); err != nil || string(written) != text {
			t.Errorf("%s became %s, %v", text, written, err)
		}
	}
	for _, text := range []string{`{"contains":[]}`, `{"contains":["a"," | "]}`, `{"contains":[1]}`, `{"not":"a"}`, `{"abstain":true,"not":"a"}`} {
		if _, err := parseExpected(abi.JSON(text)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestSearchesAreRankedByDocument(t *testing.T) {
	// One long document fills the first searches, and the relevant one is next.
	hits := slices.Repeat([]host.Hit{{Origin: host.Origin{DocID: "long"}}}, 100)
	for i := range 20 {
		hits = append(hits, host.Hit{Origin: host.Origin{DocID: fmt.Sprint(i)}})
	}
	relevant := Expected{Relevant: map[string]int{"0": 1, "9": 1}}
	suite := &Suite{Retrieval: true, Cases: []Case{{1, record.Spec{Description: "works"}, relevant}, {2, record.Spec{Description: "fails"}, relevant}}}
	report, err := suite.Run(t.Context(), scripted{"works": {Outcome: record.Answered, Hits: hits}}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if report.Failed != 1 || report.Metrics[MetricMRR] != 0.25 || report.Metrics[MetricRecall] != 0.25 || len(report.Cases[0].Ranking) != 10 {
		t.Errorf("got %+v", report)
	}
}
