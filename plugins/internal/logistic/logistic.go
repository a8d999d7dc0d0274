// Package logistic fits the weights by which the first-party reasoners choose.
package logistic

import "math"

// Choice is a set of options, by their features, of which some were right.
type Choice struct {
	Options [][]float64
	Chosen  []bool
	Weight  float64
}

// YesOrNo makes logistic regression a choice against an option without features.
func YesOrNo(features []float64, yes bool, weight float64) Choice {
	return Choice{[][]float64{features, make([]float64, len(features))}, []bool{yes, !yes}, weight}
}

// ridge is the penalty on large weights.
const ridge = 0.6

// Solve finds, by Newton's method, the weights under which a softmax over each
// choice's options makes the right ones likeliest. It rounds them so that every
// machine writes the same.
func Solve(weights []float64, choices []Choice) {
	n := len(weights)
	for _, stride := range []float64{0.2, 0.3, 0.5, 0.7, 1, 1, 1, 1} { // full ones overshoot at first
		// Each row holds the curvature, and then the slope.
		system := make([][]float64, n)
		for i := range system {
			system[i] = make([]float64, n+1)
			system[i][i], system[i][n] = ridge, -ridge*weights[i]
		}
		for _, c := range choices {
			c.accumulate(system, weights)
		}
		for i := range n {
			for j := range i {
				system[j][i] = system[i][j]
			}
		}
		eliminate(system)
		for i := range weights {
			weights[i] += stride * system[i][n] / system[i][i]
		}
	}
	for i := range weights {
		weights[i] = math.Round(weights[i]*1000) / 1000
	}
}

// accumulate adds a choice to the slope, and to the lower half of the curvature.
func (c Choice) accumulate(system [][]float64, weights []float64) {
	const negligible = 0.002
	n := len(weights)
	odds, all, right := make([]float64, len(c.Options)), 0.0, 0.0
	for o, features := range c.Options {
		odds[o] = math.Exp(Dot(weights, features))
		all += odds[o]
		if c.Chosen[o] {
			right += odds[o]
		}
	}
	mean, apart := make([]float64, n), make([]float64, n)
	for o, features := range c.Options {
		share := odds[o] / all
		for i, x := range features {
			mean[i] += share * x
		}
	}
	for o, features := range c.Options {
		share := odds[o] / all
		if share < negligible && !c.Chosen[o] {
			continue
		}
		for i, row := range system {
			apart[i] = features[i] - mean[i]
			if c.Chosen[o] {
				row[n] += c.Weight * odds[o] / right * apart[i]
			}
			spread := c.Weight * share * apart[i]
			for j, x := range apart[:i+1] {
				row[j] += spread * x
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

// Dot returns the weighted sum of features.
func Dot(weights, features []float64) float64 {
	sum := 0.0
	for i, weight := range weights {
		sum += weight * features[i]
	}
	return sum
}
