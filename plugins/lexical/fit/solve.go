package main

import (
	"math"

	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
)

// choice is a set of options, by their features, of which some were right.
type choice struct {
	options [][]float64
	chosen  []bool
}

// yesOrNo makes logistic regression a choice against an option without features.
func yesOrNo(features []float64, yes bool) choice {
	return choice{[][]float64{features, make([]float64, len(features))}, []bool{yes, !yes}}
}

// ridge is the penalty on large weights.
const ridge = 1

// solve finds, by Newton's method, the weights under which a softmax over each
// choice's options makes the right ones likeliest. It rounds them so that every
// machine writes the same.
func solve(weights []float64, choices []choice) {
	n := len(weights)
	for step := range 20 {
		// Each row holds the curvature, and then the slope.
		system := make([][]float64, n)
		for i := range system {
			system[i] = make([]float64, n+1)
			system[i][i], system[i][n] = ridge, -ridge*weights[i]
		}
		for _, c := range choices {
			c.accumulate(system, weights)
		}
		eliminate(system)
		for i := range weights {
			// Full steps overshoot while the weights are far off.
			weights[i] += min(1, float64(step+1)/10) * system[i][n] / system[i][i]
		}
	}
	for i := range weights {
		weights[i] = math.Round(weights[i]*1000) / 1000
	}
}

func (c choice) accumulate(system [][]float64, weights []float64) {
	n := len(weights)
	odds, all, right := make([]float64, len(c.options)), 0.0, 0.0
	for o, features := range c.options {
		odds[o] = math.Exp(answer.Dot(weights, features))
		if all += odds[o]; c.chosen[o] {
			right += odds[o]
		}
	}
	mean := make([]float64, n)
	for o, features := range c.options {
		for i, x := range features {
			mean[i] += odds[o] / all * x
		}
	}
	for o, features := range c.options {
		for i, row := range system {
			if c.chosen[o] {
				row[n] += odds[o] / right * (features[i] - mean[i])
			}
			spread := odds[o] / all * (features[i] - mean[i])
			for j, x := range features {
				row[j] += spread * (x - mean[j])
			}
		}
	}
}

// eliminate makes a positive definite system diagonal.
func eliminate(system [][]float64) {
	for i, pivot := range system {
		for j, row := range system {
			if factor := row[i] / pivot[i]; j != i {
				for k := range row {
					row[k] -= factor * pivot[k]
				}
			}
		}
	}
}
