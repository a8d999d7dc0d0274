package model_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/plugins/semantic/internal/modeltest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

func readJSON(t *testing.T, path string, value any) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// numbers returns what testdata/reference.py has for a pair.
func numbers(m *model.Model, role model.Role, first, second string) []float32 {
	switch role {
	case model.Embedder:
		return m.Embed([]string{second})[0][:16]
	case model.Reranker, model.Referee:
		return m.Score(first, []string{second})
	case model.Reader:
		return []float32{m.Read(first, []string{second})[0].Margin}
	}
	relation := m.Classify(first, second)
	return []float32{relation.Entailment, relation.Neutral, relation.Contradiction}
}

// compare returns Pearson's correlation, and the root mean square of the
// differences as a share of the deviation of want.
func compare(got, want []float32) (correlation, difference float64) {
	var x, y, xx, yy, xy float64
	for i := range got {
		a, b := float64(got[i]), float64(want[i])
		x, y, xx, yy, xy = x+a, y+b, xx+a*a, yy+b*b, xy+a*b
	}
	n := float64(len(got))
	return (xy - x*y/n) / math.Sqrt((xx-x*x/n)*(yy-y*y/n)), math.Sqrt((xx - 2*xy + yy) / (yy - y*y/n))
}

func TestScoresAreCloseToThoseOfTransformers(t *testing.T) {
	var pairs [][2]string
	var reference map[string][]float32
	readJSON(t, "testdata/pairs.json", &pairs)
	readJSON(t, "testdata/reference.json", &reference)
	for _, set := range []map[model.Role]string{modeltest.English, modeltest.Multilingual} {
		for role, name := range set {
			t.Run(name, func(t *testing.T) {
				modeltest.Add(t, guesttest.New(t), role, name)
				m := open(t, role)
				var got []float32
				for _, pair := range pairs {
					got = append(got, numbers(m, role, pair[0], pair[1])...)
				}
				if len(got) != len(reference[name]) {
					t.Fatalf("the reference has %d numbers, not %d", len(reference[name]), len(got))
				}
				correlation, difference := compare(got, reference[name])
				t.Logf("correlation %.4f, difference %.3f", correlation, difference)
				if !(correlation >= 0.99 && difference <= 0.15) {
					t.Error("want a correlation of 0.99, and a difference of at most 0.15")
				}
				if role == model.Reader {
					const passage = "Zoë’s café is on the third floor, and opens at noon."
					span := m.Read("When does the café open?", []string{passage})[0].Span
					if answer := passage[span[0]:span[1]]; answer != "noon" {
						t.Errorf("it marked %q", answer)
					}
				}
			})
		}
	}
}
