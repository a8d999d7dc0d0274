package host_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
)

// Each of these files would mislead a careless reader. Has must be in the answer,
// or without one in the closest passages. Never must not be in the answer, nor in
// those if it is Unseen.
func TestNoMisleadingDocumentGivesAWrongAnswer(t *testing.T) {
	dir, d := testkit.Data(t, "../documents"), desk.New(t, nil)
	for line := range strings.Lines(desk.ContentOf(t, filepath.Join(dir, "cases.jsonl"))) {
		var c struct {
			Corpus, Question, Has, Never string
			Unseen                       bool
		}
		d.OK(json.Unmarshal([]byte(line), &c, json.MatchCaseInsensitiveNames(true)))
		result := d.Run(c.Question, nil, host.RunOptions{Corpus: filepath.Join(dir, c.Corpus), Encoding: "windows-1252"})
		var answer, closest string
		for _, place := range result.Closest {
			closest += place.Line + "\n" + place.Quote + "\n"
		}
		shown := closest
		if result.Answer != nil {
			answer, shown = *result.Answer, *result.Answer
		}
		misleads := c.Never != "" && (strings.Contains(answer, c.Never) || c.Unseen && strings.Contains(closest, c.Never))
		if misleads || !strings.Contains(shown, c.Has) {
			t.Errorf("%s: the answer is %q, and the closest passages are %q", c.Corpus, answer, closest)
		}
		if c.Corpus == "pdf-page-labels.pdf" && !strings.Contains(result.Claims[0].Supports[0].Where, "page 3 (numbered 1)") {
			t.Errorf("the labelled page is cited as %q", result.Claims[0].Supports[0].Where)
		}
	}
}
