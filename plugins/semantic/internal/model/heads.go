package model

import (
	"math"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/semantic/internal/tokenizer"
	"github.com/spanseal/spanseal/sdk/go/tensor"
)

const (
	// maxEmbeddedTokens is as much as the usual embedders were trained to read.
	maxEmbeddedTokens = 256
	// maxAnswerTokens is the longest span that a reader marks.
	maxAnswerTokens = 30
)

// Embed returns a vector of length 1 for each text: the mean of its tokens' rows.
func (m *Model) Embed(texts []string) [][]float32 {
	vectors := make([][]float32, len(texts))
	single := func(i int) tokenizer.Sequence {
		return m.tokenizer.Single(texts[i], min(m.positions, maxEmbeddedTokens))
	}
	m.encode(len(texts), single, everyToken, func(i int, _ tokenizer.Sequence, rows []float32) {
		sum := make([]float32, m.width)
		for row := range slices.Chunk(rows, m.width) {
			addRow(sum, row)
		}
		normalise(sum)
		vectors[i] = sum
	})
	return vectors
}

func normalise(vector []float32) {
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	if squares == 0 {
		return
	}
	scale := float32(1 / math.Sqrt(squares))
	for i := range vector {
		vector[i] *= scale
	}
}

// pairs returns the sequences of one text with each of some others.
func (m *Model) pairs(first string, seconds []string) func(int) tokenizer.Sequence {
	tokens := m.tokenizer.Encode(first, m.positions)
	return func(i int) tokenizer.Sequence {
		return m.tokenizer.Pair(tokens, m.tokenizer.Encode(seconds[i], m.positions), m.positions)
	}
}

// logits returns the head's outputs for each pair, one pair after another.
func (m *Model) logits(first string, seconds []string) []float32 {
	if len(seconds) == 0 {
		return nil
	}
	firstRows := make([]float32, 0, len(seconds)*m.width)
	m.encode(len(seconds), m.pairs(first, seconds), firstToken, func(_ int, _ tokenizer.Sequence, row []float32) {
		firstRows = append(firstRows, row...)
	})
	logits := make([]float32, len(seconds)*m.head.Outputs)
	tensor.Linear(logits, m.pool(firstRows), m.head)
	return logits
}

func (m *Model) pool(rows []float32) []float32 {
	pooled := make([]float32, len(rows))
	if m.pooling == byGELU {
		tensor.LinearGELU(pooled, rows, m.pooler)
		return pooled
	}
	tensor.Linear(pooled, rows, m.pooler)
	for i, v := range pooled {
		pooled[i] = float32(math.Tanh(float64(v)))
	}
	return pooled
}

// Score returns, as a logit, how well each passage answers the query.
func (m *Model) Score(query string, passages []string) []float32 { return m.logits(query, passages) }

// Relation has the probabilities of what a premise says of a hypothesis.
type Relation struct{ Entailment, Neutral, Contradiction float32 }

// relations are the labels of a judge, in the order of its packed head.
var relations = [...]string{"entailment", "neutral", "contradiction"}

// Classify returns what the premise says of the hypothesis.
func (m *Model) Classify(premise, hypothesis string) Relation {
	odds := m.logits(premise, []string{hypothesis})
	highest := slices.Max(odds)
	var total float32
	for i, logit := range odds {
		odds[i] = float32(math.Exp(float64(logit - highest)))
		total += odds[i]
	}
	return Relation{odds[0] / total, odds[1] / total, odds[2] / total}
}

// Fits reports whether the model reads all of a pair of texts.
func (m *Model) Fits(first, second string) bool {
	whole := m.tokenizer.Pair(m.tokenizer.Encode(first, m.positions), m.tokenizer.Encode(second, m.positions), math.MaxInt)
	return len(whole.Tokens) <= m.positions
}

// Answer is the part of a passage that best answers a question.
type Answer struct {
	// Span counts bytes of the passage. It is empty if that has no tokens.
	Span abi.Span
	// Margin is by how much its logits beat those of "no answer".
	Margin float32
}

// noAnswer is the margin of a passage without tokens, lower than any that a
// model gives.
const noAnswer = -100

// Read returns the best answer to the question in each passage.
func (m *Model) Read(question string, passages []string) []Answer {
	answers := make([]Answer, len(passages))
	m.encode(len(passages), m.pairs(question, passages), everyToken, func(i int, s tokenizer.Sequence, rows []float32) {
		logits := make([]float32, 2*len(s.Tokens))
		tensor.Linear(logits, rows, m.head)
		answers[i] = bestAnswer(s, logits)
	})
	return answers
}

// bestAnswer takes two logits for each token: that the answer starts there, and
// that it ends there. Those of the first token stand for "no answer".
func bestAnswer(s tokenizer.Sequence, logits []float32) Answer {
	best := Answer{Margin: noAnswer}
	none := logits[0] + logits[1]
	end := len(s.Tokens) - 1
	for first := s.Second; first < end; first++ {
		for last := first; last < min(end, first+maxAnswerTokens); last++ {
			if margin := logits[2*first] + logits[2*last+1] - none; margin > best.Margin {
				best = Answer{abi.Span{s.Tokens[first].Span[0], s.Tokens[last].Span[1]}, margin}
			}
		}
	}
	return best
}
