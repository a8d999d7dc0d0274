//go:build unix

package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host/eval"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

// BenchmarkQuality runs `spanseal eval`, so each figure comes from sealed runs.
// A pair is the percentage right of the questions that have an answer, and the
// percentage abstained on of those that have none.
func BenchmarkQuality(b *testing.B) {
	t := newTable(b, "XQuAD\ttuning half\theld-out half\tboth\twrong\tmedian quote\ttarget")
	xquad, p := testkit.Data(b, "xquad"), buildProcess(b)
	evaluate := func(args ...string) (report eval.Report) {
		p.decode(b, &report, append([]string{"eval", "--fail-on-verify", "--suite"}, args...)...)
		return report
	}
	var all [3]score
	for _, language := range []string{"en", "de", "ru", "zh", "ar"} {
		report := evaluate(filepath.Join(xquad, language))
		var own [3]score
		half := 0
		for i, c := range report.Cases {
			// As in plugins/lexical/fit, the halves change after each article without answers.
			if i > 0 && report.Cases[i-1].Expected.Abstain && !c.Expected.Abstain {
				half = 1 - half
			}
			for _, s := range []*score{&own[half], &own[2], &all[half], &all[2]} {
				s.add(c)
			}
		}
		target := "   / 90"
		if language == "en" {
			target = "76 / 90"
		}
		t.row("%s\t%v\t%v\t%v\t%.1f\t%.0f\t%s", language, own[0], own[1], own[2], 100*own[2].wrong/own[2].answerable, report.MedianQuote, target)
	}
	t.row("all\t%v\t%v\t%v\t%.1f\t\t72 / 90", all[0], all[1], all[2], 100*all[2].wrong/all[2].answerable)

	t.row("\nSciFact\tnDCG@10\trecall@10\tMRR@10\ttarget")
	for _, split := range [][2]string{{"train", ""}, {"test", "nDCG 0.69"}} {
		m := evaluate(testkit.Data(b, "scifact"), "--split", split[0]).Metrics
		t.row("%s\t%.3f\t%.3f\t%.3f\t%s", split[0], m[eval.MetricNDCG], m[eval.MetricRecall], m[eval.MetricMRR], split[1])
	}
}

type score struct{ answerable, right, wrong, unanswerable, abstained float64 }

func (s *score) add(c eval.CaseResult) {
	if c.Expected.Abstain {
		if s.unanswerable++; c.Verdict == eval.Abstained {
			s.abstained++
		}
		return
	}
	if s.answerable++; c.Verdict == eval.Right {
		s.right++
	} else if c.Verdict == eval.Wrong {
		s.wrong++
	}
}

func (s score) String() string {
	return fmt.Sprintf("%.1f / %.1f", 100*s.right/s.answerable, 100*s.abstained/s.unanswerable)
}
