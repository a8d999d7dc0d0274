package record

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// MaxSpecBytes bounds the JSON of one spec.
const MaxSpecBytes = 1 << 20

// DefaultOutputType is the only type of output that reasoners give.
const DefaultOutputType = "Claim"

// Spec states a problem. Make one with [NewSpec] or [ParseSpec].
type Spec struct {
	// ID is the name that its author gave it, or else its content id.
	ID                 string   `json:"id,omitzero"`
	Description        string   `json:"description"`
	Constraints        abi.JSON `json:"constraints"`
	ExpectedOutputType string   `json:"expected_output_type"`
	Expected           abi.JSON `json:"expected"`
	Version            abi.JSON `json:"version"`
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

// field decodes one member of an object, or says what it should have been.
type field func(abi.JSON) (want string)

func typed[T any](into *T, want string, valid func(T) bool) field {
	return func(value abi.JSON) string {
		if json.Unmarshal(value, into) != nil || (valid != nil && !valid(*into)) {
			return want
		}
		return ""
	}
}

func startsWith(chars string) func(abi.JSON) bool {
	return func(value abi.JSON) bool { return strings.IndexByte(chars, value[0]) >= 0 }
}

type fieldSet map[string]field

// decode fills the fields from an object, in which null means absent, and
// returns the names of the members that it does not know.
func (f fieldSet) decode(object []byte) (unknown []string, err error) {
	var members map[string]abi.JSON
	if json.Unmarshal(object, &members) != nil || members == nil {
		return nil, fmt.Errorf("must be an object, not %.40s", object)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		decode, known := f[name]
		if value := members[name]; !known {
			unknown = append(unknown, name)
		} else if string(value) == "null" {
			continue
		} else if want := decode(value); want != "" {
			return nil, fmt.Errorf("has %q: %.40s, which must be %s", name, value, want)
		}
	}
	return unknown, nil
}

func (f fieldSet) advise(name string) string {
	if _, constraint := new(Constraints).fields()[name]; constraint {
		return fmt.Sprintf(`%q belongs under "constraints"`, name)
	}
	known := slices.Sorted(maps.Keys(f))
	return fmt.Sprintf("did you mean %q? The fields are %s", hint.Nearest(name, known), strings.Join(known, ", "))
}
