package eval_test

import (
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/eval"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

// TestPublicSuites runs a slice of each suite, and replays every run. Its
// thresholds catch a broken measurement, not a small loss of quality.
func TestPublicSuites(t *testing.T) {
	cache := t.TempDir()
	for name, least := range map[string]eval.Thresholds{
		"xquad/en":       {eval.MetricRight: 0.6, eval.MetricAbstained: 0.7},
		"xquad/zh":       {eval.MetricRight: 0.5, eval.MetricAbstained: 0.7},
		"policies/staff": {eval.MetricFound: 0.3},
		"selqa":          {eval.MetricFound: 0.7, eval.MetricPrecision: 0.5},
		"scifact":        {eval.MetricNDCG: 0.55, eval.MetricRecall: 0.65, eval.MetricMRR: 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			suite, err := eval.Load(testkit.Data(t, name), "")
			if err != nil {
				t.Fatal(err)
			}
			const size = 100
			for i := range size {
				suite.Cases[i] = suite.Cases[i*len(suite.Cases)/size]
			}
			suite.Cases = suite.Cases[:size]

			dir := t.TempDir()
			h, err := host.Open(host.Options{ArtifactsDir: filepath.Join(dir, "artifacts"), CacheDir: cache, ProjectDir: dir})
			if err != nil {
				t.Fatal(err)
			}
			defer h.Close()
			runner, err := h.Runner(t.Context(), host.RunOptions{Corpus: suite.Corpus})
			if err != nil {
				t.Fatal(err)
			}
			report, err := suite.Run(t.Context(), runner, eval.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if unmet := least.Unmet(report); len(unmet) > 0 || report.Failed > 0 {
				t.Errorf("%d failed, and %q fall short in %v", report.Failed, unmet, report.Metrics)
			}

			var ids []string
			for _, c := range report.Cases {
				ids = append(ids, c.RunID)
			}
			audits, err := audit.Runs(t.Context(), h, ids, audit.Options{Depth: audit.Replay})
			if err != nil || len(audits) != size {
				t.Fatalf("%d audits: %v", len(audits), err)
			}
			for _, checked := range audits {
				if checked.Verdict != audit.Passed || checked.VerifyFailures > 0 {
					t.Errorf("%s is %s: %q, %v", checked.RunID, checked.Verdict, checked.Reasons, checked.Findings)
				}
			}
		})
	}
}
