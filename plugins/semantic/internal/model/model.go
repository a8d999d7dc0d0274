// Package model runs small text encoders: BERT, ELECTRA, RoBERTa and XLM-RoBERTa.
//
// [Pack] turns the files that a model's publisher gives into one file, with
// 8-bit weights and the tokeniser's tables. [Open] reads only that file's header,
// and the tensor imports read the weights where they lie.
//
// A result depends on its own texts alone, never on the others of its batch.
package model

import (
	"errors"

	"github.com/spanseal/spanseal/plugins/semantic/internal/tokenizer"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// Role is what a model is for, and the name of the plugin's file that holds it.
type Role string

// Roles.
const (
	Embedder Role = "embedder" // has [Model.Embed]
	Reranker Role = "reranker" // has [Model.Score]
	Reader   Role = "reader"   // has [Model.Read]
	Referee  Role = "referee"  // has [Model.Score]
	Judge    Role = "judge"    // has [Model.Classify]
)

// roles numbers them in a packed file.
var roles = [...]Role{Embedder, Reranker, Reader, Judge, Referee}

// ErrAbsent means that the plugin has no file for a role.
var ErrAbsent = errors.New("the plugin has no model for this role")

// Model is an encoder with the head of its role. A text that is too long for
// it is cut short. It is for one goroutine at a time.
type Model struct {
	layout
	tokenizer *tokenizer.Tokenizer
	// floats is where a batch is computed. It is kept for the next.
	floats []float32
}

// Open returns the model in the plugin's file for a role, or [ErrAbsent].
func Open(role Role) (*Model, error) {
	file, ok := guest.File(string(role))
	if !ok {
		return nil, ErrAbsent
	}
	m, err := open(file, role)
	if err != nil {
		return nil, errors.New("the file " + string(role) + " cannot be used: " + err.Error())
	}
	return m, nil
}

func open(file guest.Blob, role Role) (*Model, error) {
	s, err := readShape(file)
	if err != nil {
		return nil, err
	}
	if roles[s.role] != role {
		return nil, errors.New("it was packed as the " + string(roles[s.role]))
	}
	m := &Model{layout: s.layOut(file)}
	if file.Size() != m.tables+s.tableBytes {
		return nil, errors.New("it is cut short or damaged, since its size is not the one in its header")
	}
	if m.tokenizer, err = tokenizer.Open(file, m.tables, s.tableBytes); err != nil {
		return nil, err
	}
	return m, nil
}

// Width returns the length of the vectors that [Model.Embed] gives.
func (m *Model) Width() int { return m.width }

// Familiarity returns the share of a text's letters, from 0 to 1, that stand in
// words which the model's vocabulary knows. It runs no encoder.
func (m *Model) Familiarity(text string) float64 { return m.tokenizer.Familiarity(text) }
