package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
)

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
	if _, spec := f["description"]; spec && slices.Contains([]string{"question", "query", "prompt", "text"}, name) {
		return `the question goes under "description"`
	}
	known := slices.Sorted(maps.Keys(f))
	return fmt.Sprintf("did you mean %q? The fields are %s", hint.Nearest(name, known), strings.Join(known, ", "))
}
