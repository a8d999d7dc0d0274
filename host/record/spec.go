package record

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// MaxSpecBytes bounds the JSON of one spec.
const MaxSpecBytes = 1 << 20

// Limits of an answer that is to be checked.
const (
	MaxAnswerBytes = 64 << 10
	MaxSources     = 1000
)

// DefaultOutputType is the only type of output that reasoners give.
const DefaultOutputType = "Claim"

// QuestionNotStated is the description of a conversation that opened without one.
const QuestionNotStated = "An agent's conversation"

// Spec states a problem. Make one with [NewSpec] or [ParseSpec].
type Spec struct {
	// ID is the name that its author gave it, or else its content id.
	ID                 string   `json:"id,omitzero"`
	Description        string   `json:"description"`
	Constraints        abi.JSON `json:"constraints"`
	ExpectedOutputType string   `json:"expected_output_type"`
	Expected           abi.JSON `json:"expected"`
	Version            abi.JSON `json:"version"`
	// Answer, if set, was written elsewhere, and the run checks it. Sources are
	// the documents that it is checked against, in the order of its marks; an
	// empty id only keeps its place. Without any, the corpus is searched.
	Answer  string   `json:"answer,omitzero"`
	Sources []string `json:"sources,omitempty"`
}

// NewSpec returns the spec that asks a question under constraints, which may
// be nil.
func NewSpec(question string, constraints map[string]any) (Spec, error) {
	if !utf8.ValidString(question) {
		return Spec{}, errors.New("the question is not valid UTF-8")
	}
	text, err := json.Marshal(map[string]any{"description": question, "constraints": constraints})
	if err != nil {
		return Spec{}, err
	}
	return ParseSpec(text)
}

// ParseSpec reads a spec from JSON, checks it and fills in its defaults.
func ParseSpec(text []byte) (Spec, error) {
	if len(text) > MaxSpecBytes {
		return Spec{}, fmt.Errorf("the spec has %d bytes, over the limit of %d", len(text), MaxSpecBytes)
	}
	text, err := Canonicalize(text)
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Constraints: abi.JSON("{}"), ExpectedOutputType: DefaultOutputType}
	fields := fieldSet{
		"id":                   typed(&spec.ID, "a string", nil),
		"description":          typed(&spec.Description, "a string", nil),
		"constraints":          typed(&spec.Constraints, "an object", startsWith("{")),
		"expected_output_type": typed(&spec.ExpectedOutputType, "a string", nil),
		"expected":             typed(&spec.Expected, "an object", startsWith("{")),
		"version":              typed(&spec.Version, "a number or a string", startsWith(`"-0123456789`)),
		"answer": typed(&spec.Answer, fmt.Sprintf("text of at most %d bytes", MaxAnswerBytes),
			func(text string) bool { return strings.TrimSpace(text) != "" && len(text) <= MaxAnswerBytes }),
		"sources": typed(&spec.Sources, fmt.Sprintf(`at most %d ids of documents, beside an "answer"`, MaxSources),
			func(ids []string) bool { return len(ids) <= MaxSources && spec.Answer != "" }),
	}
	unknown, err := fields.decode(text)
	if err != nil {
		return Spec{}, fmt.Errorf("the spec %w", err)
	}
	if len(unknown) > 0 {
		return Spec{}, hint.Wrap(fmt.Errorf("the spec has an unknown field %q", unknown[0]), "%s", fields.advise(unknown[0]))
	}
	if strings.TrimSpace(spec.Description) == "" {
		return Spec{}, hint.Wrap(errors.New("the question is empty"), `a spec needs a "description" that says what to find out`)
	}
	if _, err := spec.ParseConstraints(); err != nil {
		return Spec{}, err
	}
	if spec.ID == "" {
		spec.ID = spec.ContentID()
	}
	return spec, nil
}

// Checked returns what [ParseSpec] makes of a spec that was built by hand or
// came from elsewhere.
func (s Spec) Checked() (Spec, error) {
	text, err := Marshal(s)
	if err != nil {
		return Spec{}, err
	}
	return ParseSpec(text)
}

// ContentID hashes every field but ID.
func (s Spec) ContentID() string {
	s.ID = ""
	return contentID("spec", s)
}
