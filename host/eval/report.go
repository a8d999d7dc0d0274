package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// Verdict is what became of a case.
type Verdict string

// Verdicts.
const (
	Right     Verdict = "right"     // it was answered as expected
	Wrong     Verdict = "wrong"     // it was answered otherwise, or should not have been
	Abstained Verdict = "abstained" // the run found the evidence insufficient
	Ranked    Verdict = "ranked"    // it is a search, and has scores
	Failed    Verdict = "failed"    // there is no run, or it failed or was interrupted
)

// Report is how a suite went.
type Report struct {
	// Metrics are shares from 0 to 1, over all cases of their kind, the failed
	// too. [Suite.Metrics] lists them.
	Metrics map[string]float64 `json:"metrics"`
	// Failed counts the cases of any kind that have that verdict.
	Failed       int   `json:"failed"`
	Answerable   Tally `json:"answerable,omitzero"`
	Unanswerable Tally `json:"unanswerable,omitzero"`
	// MedianQuote is the median QuoteLength of the cases that have one.
	MedianQuote float64 `json:"median_quote_length,omitzero"`
	// Blocked counts the runs that have a blocking finding.
	Blocked int          `json:"blocked"`
	Cases   []CaseResult `json:"cases"`
}

// Tally counts the verdicts on questions. For one that has no answer, to
// abstain is correct.
type Tally struct {
	Cases     int `json:"cases"`
	Right     int `json:"right"`
	Wrong     int `json:"wrong"`
	Abstained int `json:"abstained"`
	Failed    int `json:"failed"`
}

// CaseResult is how one case went.
type CaseResult struct {
	Line     int      `json:"line"`
	ID       string   `json:"id"`
	Question string   `json:"question"`
	Expected Expected `json:"expected"`
	Verdict  Verdict  `json:"verdict"`
	RunID    string   `json:"run_id,omitzero"`
	Error    string   `json:"error,omitzero"`

	Answer string `json:"answer,omitzero"`
	// Found means that the right place is among the first three shown, as a claim
	// or as one of the closest passages.
	Found bool `json:"found,omitzero"`
	// Cited is the first support of the best claim. QuoteLength is its length in
	// characters, of which a Han character counts as three.
	Cited       *host.Support `json:"cited,omitzero"`
	QuoteLength int           `json:"quote_length,omitzero"`

	// Ranking is the first ten documents that a search found.
	Ranking []string `json:"ranking,omitzero"`
	*Scores
}

// Missed reports whether the case fell short: a question that was not treated
// as expected, or a search that found nothing relevant.
func (c CaseResult) Missed() bool {
	if c.Verdict == Ranked {
		return c.Recall == 0
	}
	return c.Verdict != Right && (c.Verdict != Abstained || !c.Expected.Abstain)
}

// Names of metrics.
const (
	MetricAccuracy  = "accuracy"  // of all questions: right, or rightly abstained
	MetricRight     = "right"     // of the answerable questions
	MetricAbstained = "abstained" // of the unanswerable questions
	MetricPrecision = "precision" // of the answers given, to any question: the right ones
	MetricFound     = "found"     // of the answerable questions; see [CaseResult].Found
	MetricNDCG      = "ndcg"      // the mean of [Scores]
	MetricRecall    = "recall"
	MetricMRR       = "mrr"
)

// Metrics lists those that the suite's report will have.
func (s *Suite) Metrics() []string {
	unrun := Report{Cases: make([]CaseResult, len(s.Cases))}
	for i, c := range s.Cases {
		unrun.Cases[i].Expected = c.Expected
	}
	unrun.total()
	return slices.Sorted(maps.Keys(unrun.Metrics))
}

// Thresholds are the least that metrics may be, by name.
type Thresholds map[string]float64

// Check refuses a threshold that the suite cannot be held to.
func (t Thresholds) Check(suite *Suite) error {
	known := suite.Metrics()
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if !slices.Contains(known, name) {
			return hint.Wrap(fmt.Errorf("%s has no metric %q", suite.File, name), "its metrics are %q", known)
		}
		if share := 0 <= t[name] && t[name] <= 1; !share {
			return hint.Wrap(fmt.Errorf("%s cannot be %v", name, t[name]), "a metric is a share from 0 to 1, so write 72%% as 0.72")
		}
	}
	return nil
}

// Unmet lists the metrics that are below their thresholds.
func (t Thresholds) Unmet(report *Report) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return report.Metrics[name] >= t[name] })
}

// total works out the figures from the cases.
func (r *Report) total() {
	var searches, found int
	var sum Scores
	var lengths []int
	for _, c := range r.Cases {
		switch {
		case c.Expected.Relevant != nil:
			searches++
			if c.Scores != nil {
				sum = Scores{sum.NDCG + c.NDCG, sum.Recall + c.Recall, sum.MRR + c.MRR}
			}
		case c.Expected.Abstain:
			r.Unanswerable.add(c.Verdict)
		default:
			r.Answerable.add(c.Verdict)
		}
		if c.Verdict == Failed {
			r.Failed++
		}
		if c.Found {
			found++
		}
		if c.Cited != nil {
			lengths = append(lengths, c.QuoteLength)
		}
	}
	slices.Sort(lengths)
	if len(lengths) > 0 {
		r.MedianQuote = float64(lengths[(len(lengths)-1)/2]+lengths[len(lengths)/2]) / 2
	}
	r.Metrics = map[string]float64{}
	share := func(name string, part float64, whole int) {
		if whole > 0 {
			r.Metrics[name] = part / float64(whole)
		}
	}
	share(MetricAccuracy, float64(r.Answerable.Right+r.Unanswerable.Abstained), r.Answerable.Cases+r.Unanswerable.Cases)
	share(MetricRight, float64(r.Answerable.Right), r.Answerable.Cases)
	share(MetricAbstained, float64(r.Unanswerable.Abstained), r.Unanswerable.Cases)
	share(MetricFound, float64(found), r.Answerable.Cases)
	if r.Answerable.Cases > 0 {
		// Without any answer it is zero, so that silence meets no threshold.
		share(MetricPrecision, float64(r.Answerable.Right), max(r.Answerable.Right+r.Answerable.Wrong+r.Unanswerable.Wrong, 1))
	}
	share(MetricNDCG, sum.NDCG, searches)
	share(MetricRecall, sum.Recall, searches)
	share(MetricMRR, sum.MRR, searches)
}

func (t *Tally) add(verdict Verdict) {
	t.Cases++
	switch verdict {
	case Right:
		t.Right++
	case Wrong:
		t.Wrong++
	case Abstained:
		t.Abstained++
	default:
		t.Failed++
	}
}
