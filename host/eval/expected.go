package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
)

const expectedForms = `"expected" is {"doc_id": "…", "span": [start, end]}, {"contains": ["…"]} or {"abstain": true}; the first two may have "not": ["…"]`

// Expected is a case's right result: a place, a text, an abstention or a ranking.
type Expected struct {
	// DocID and Span are where the answer stands.
	DocID string    `json:"doc_id,omitzero"`
	Span  *abi.Span `json:"span,omitzero"`
	// Contains is text that the answer has, unless it has one of Alternatives.
	// In JSON they are one list.
	Contains     string   `json:"-"`
	Alternatives []string `json:"-"`
	// Not lists texts that the answer must lack.
	Not []string `json:"-"`
	// Abstain means that the corpus has no answer.
	Abstain bool `json:"abstain,omitzero"`
	// Relevant grades documents by id; more is better, and zero is irrelevant.
	Relevant map[string]int `json:"relevant,omitzero"`
}

// wanted returns the texts of which an answer needs one.
func (e Expected) wanted() []string {
	if e.Contains == "" {
		return e.Alternatives
	}
	return append([]string{e.Contains}, e.Alternatives...)
}

// expectedJSON is an [Expected] as a suite writes it.
type expectedJSON struct {
	expectedFields
	Contains texts `json:"contains,omitzero"`
	Not      texts `json:"not,omitzero"`
}

// expectedFields lacks the methods of [Expected], which would call themselves.
type expectedFields Expected

// MarshalJSON writes the form that a suite has.
func (e Expected) MarshalJSON() ([]byte, error) {
	return json.Marshal(expectedJSON{expectedFields(e), e.wanted(), e.Not}, json.Deterministic(true))
}

// UnmarshalJSON reads the form that a suite has.
func (e *Expected) UnmarshalJSON(data []byte) error {
	var given expectedJSON
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	*e = Expected(given.expectedFields)
	e.Not = given.Not
	if len(given.Contains) > 0 {
		e.Contains, e.Alternatives = given.Contains[0], given.Contains[1:]
	}
	return nil
}

// texts is a list, or one string alone. None is blank, as that would match anything.
type texts []string

func (t texts) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

func (t *texts) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	if err := json.Unmarshal(data, (*[]string)(t)); err != nil {
		return err
	}
	if slices.ContainsFunc(*t, func(text string) bool { return flatten(text) == "" }) {
		return errors.New("a text is blank")
	}
	return nil
}

func parseExpected(text abi.JSON) (e Expected, err error) {
	if len(text) == 0 {
		return e, errors.New(`the spec has no "expected"`)
	}
	if json.Unmarshal(text, &e) != nil || !e.hasOneForm() {
		return e, fmt.Errorf("%.100s is not a result that can be expected", text)
	}
	return e, nil
}

// hasOneForm reports whether e is one of the forms that a suite file may have.
func (e Expected) hasOneForm() bool {
	hasPlace, hasText := e.DocID != "" || e.Span != nil, e.Contains != ""
	switch {
	case e.Relevant != nil:
		return false
	case e.Abstain:
		return !hasPlace && !hasText && len(e.Not) == 0
	case hasPlace:
		return !hasText && e.DocID != "" && e.Span != nil && 0 <= e.Span[0] && e.Span[0] < e.Span[1]
	}
	return hasText
}
