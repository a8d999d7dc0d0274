// Package model runs small text encoders: BERT, RoBERTa and XLM-RoBERTa.
package model

import (
	"errors"

	"github.com/spanseal/spanseal/abi"
)

// Role is what a model is for, and the name of the plugin's file that holds it.
type Role string

// Roles.
const (
	Embedder Role = "embedder"
	Reranker Role = "reranker"
	Reader   Role = "reader"
	Judge    Role = "judge"
)

// ErrAbsent means that the plugin has no file for a role.
var ErrAbsent = errors.New("the plugin has no model for this role")

// Model is an encoder with the head of its role. A text that is too long for
// it is cut short.
type Model struct{ width int }

// Open returns the model in the plugin's file for a role, or [ErrAbsent].
func Open(Role) (*Model, error) { return nil, ErrAbsent }

// Width returns the length of the vectors that [Model.Embed] gives.
func (m *Model) Width() int { return m.width }

// Embed returns a vector of length 1 for each text.
func (m *Model) Embed([]string) [][]float32 { return nil }

// Score returns, as a logit, how well each passage answers the query.
func (m *Model) Score(string, []string) []float32 { return nil }

// Answer is the part of a passage that best answers a question.
type Answer struct {
	// Span counts bytes of the passage.
	Span abi.Span
	// Margin is by how much its logits beat those of "no answer".
	Margin float32
}

// Read returns the best answer to the question in each passage.
func (m *Model) Read(string, []string) []Answer { return nil }

// Relation has the probabilities of what a premise says of a hypothesis.
type Relation struct{ Entailment, Neutral, Contradiction float32 }

// Classify returns what the premise says of the hypothesis.
func (m *Model) Classify(string, string) Relation { return Relation{} }

// Familiarity returns the share of a text's words that the model's vocabulary
// has whole, from 0 to 1. It runs no encoder.
func (m *Model) Familiarity(string) float64 { return 0 }
