//go:build unix

package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/eval"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

// BenchmarkQuality runs `spanseal eval`, so its figures come from sealed runs with
// the shipped weights. Those have seen policies and selqa, so beside them stand
// the fit command's, by weights that have not.
func BenchmarkQuality(b *testing.B) {
	t := newTable(b, "right / precision / found\tleft out of the fit\tshipped weights\ttarget")
	p, unseen := buildProcess(b), fitReport(b)
	evaluate := func(suite string, args ...string) (report eval.Report) {
		p.decode(b, &report, append([]string{"eval", "--fail-on-verify", "--suite", testkit.Data(b, suite)}, args...)...)
		return report
	}
	row := func(name string, cases []eval.CaseResult, target string) {
		left := matches(b, `(?m)^`+name+`  +(\S+) +(\S+) +(\S+)`, unseen)[0]
		t.row("%s\t%s\t%s\t%s", name, strings.Join(left[1:], " / "), shares(cases), target)
	}

	var all []eval.CaseResult
	for _, name := range []string{"policies/contracts", "policies/manual", "policies/security", "policies/staff"} {
		cases := evaluate(name).Cases
		row(name, cases, "")
		all = append(all, cases...)
	}
	row("policies", all, "10 / 70 / 60")
	row("selqa", evaluate("selqa").Cases, "")
	all = nil
	for _, name := range []string{"xquad/en", "xquad/de", "xquad/ru", "xquad/zh", "xquad/ar"} {
		cases := heldOut(evaluate(name).Cases)
		row(name, cases, "")
		all = append(all, cases...)
	}
	row("xquad", all, "55 / 90 / 88")

	t.row("\nSciFact\tnDCG@10\trecall@10\tMRR@10\ttarget")
	for _, split := range [][2]string{{"train", ""}, {"test", "nDCG 0.69"}} {
		m := evaluate("scifact", "--split", split[0]).Metrics
		t.row("%s\t%.3f\t%.3f\t%.3f\t%s", split[0], m[eval.MetricNDCG], m[eval.MetricRecall], m[eval.MetricMRR], split[1])
	}
}

// BenchmarkSettings gives the rest of the fit command's figures: other corpora for
// the same questions, and how well confidence tells what is right.
func BenchmarkSettings(b *testing.B) {
	_, rest, _ := strings.Cut(fitReport(b), "\n\n")
	retabulate(b, rest)
}

func fitReport(b *testing.B) string {
	return goOutput(b, "run", "./plugins/lexical/fit", "-data", filepath.Dir(testkit.Data(b, "xquad")))
}

// heldOut returns the half of XQuAD that no fit sees. As in the fit command, the
// halves change after each article without answers.
func heldOut(cases []eval.CaseResult) (half []eval.CaseResult) {
	held := false
	for i, c := range cases {
		if i > 0 && cases[i-1].Expected.Abstain && !c.Expected.Abstain {
			held = !held
		}
		if held {
			half = append(half, c)
		}
	}
	return half
}

// shares returns the percentages that eval calls right, precision and found.
func shares(cases []eval.CaseResult) string {
	var answerable, found float64
	verdicts := map[eval.Verdict]float64{}
	for _, c := range cases {
		verdicts[c.Verdict]++
		if !c.Expected.Abstain {
			answerable++
		}
		if c.Found {
			found++
		}
	}
	right := 100 * verdicts[eval.Right]
	return fmt.Sprintf("%.1f / %.1f / %.1f", right/answerable, right/(verdicts[eval.Right]+verdicts[eval.Wrong]), 100*found/answerable)
}
