package author

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/yamljson"
)

var caseFiles = []string{"cases.yaml", "cases.yml", "cases.json"}

// testCase is an entry of a file that schemas/cases.schema.json describes.
type testCase struct {
	Name      string                    `json:"name"`
	Function  string                    `json:"function"`
	Input     jsontext.Value            `json:"input"`
	Config    map[string]jsontext.Value `json:"config"`
	Command   *abi.Command              `json:"command"`
	Seed      jsontext.Value            `json:"seed"`
	Documents map[string]string         `json:"documents"`
	Effects   []mock                    `json:"effects"`

	Output   jsontext.Value `json:"output"`
	Contains string         `json:"contains"`
	Passages []string       `json:"passages"`
	Fault    abi.Code       `json:"fault"`
	MaxFuel  float64        `json:"max_fuel"`
	Extism   *bool          `json:"extism"`

	// place is the file and line.
	place string
}

func readCases(dir string) ([]testCase, error) {
	for _, name := range caseFiles {
		path := filepath.Join(dir, name)
		if data, err := os.ReadFile(path); err == nil {
			return parseCases(path, data)
		} else if !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	return nil, hint.Wrap(fmt.Errorf("%s has no %s", dir, caseFiles[0]), "write one: a list of cases, each with a name, an input and an output")
}

func parseCases(path string, data []byte) (cases []testCase, err error) {
	if err := project.Decode(path, data, "cases", &cases); err != nil {
		return nil, err
	}
	lineOf, names := yamljson.Lines(data), map[string]bool{}
	for i := range cases {
		c := &cases[i]
		c.place = fmt.Sprintf("%s:%d", path, lineOf(fmt.Sprintf("/%d/name", i)))
		if names[c.Name] {
			return nil, hint.Wrap(fmt.Errorf("%s: a second case is named %q", c.place, c.Name), "give each case a name of its own")
		}
		names[c.Name] = true
		if c.Fault != "" && (c.Output != nil || c.Passages != nil) {
			return nil, hint.Wrap(fmt.Errorf("%s: a call that has a fault has no output", c.place), `use "contains" for the fault's detail`)
		}
	}
	return cases, nil
}

// function returns the one that the case names, or the plugin's only one.
func (c *testCase) function(module *Module, terms *contract.Contract) (*contract.Function, error) {
	names := module.Exports
	if terms.Described() {
		names = nil
		for _, function := range terms.Description.Functions {
			names = append(names, function.Name)
		}
	}
	name := c.Function
	if name == "" && c.Command != nil && slices.Contains(names, abi.RunFunction) {
		name = abi.RunFunction
	}
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if !slices.Contains(names, name) {
		problem := fmt.Errorf("the plugin has no function %q", name)
		if name == "" {
			problem = errors.New("the plugin has several functions")
		}
		return nil, hint.Wrap(problem, `set "function" to one of %s`, strings.Join(names, ", "))
	}
	function, _ := terms.Function(name)
	if function.Kind != abi.KindRetriever && (c.Documents != nil || c.Passages != nil) {
		return nil, fmt.Errorf(`"documents" and "passages" are for a retriever, and %s is a %s`, name, function.Kind)
	}
	return function, nil
}

// seed returns the hash of a number, or the bytes that a recorded call had.
func (c *testCase) seed() [32]byte {
	if exact, err := hex.DecodeString(textOf(c.Seed)); err == nil && len(exact) == sha256.Size {
		return [32]byte(exact)
	}
	return sha256.Sum256([]byte(cmp.Or(string(c.Seed), "0")))
}

func (c *testCase) config() map[string]string {
	config := map[string]string{}
	for key, value := range c.Config {
		config[key] = textOf(value)
	}
	return config
}

// configKeys lets every key through: a test stores no run that could leak one.
func (c *testCase) configKeys() []string {
	keys := slices.Collect(maps.Keys(c.Config))
	if c.Command != nil {
		keys = slices.AppendSeq(keys, maps.Keys(c.Command.Env))
	}
	return keys
}

// textOf returns a string's text, and any other value as it is written.
func textOf(value jsontext.Value) string {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	return string(value)
}

// defaultInputs hold what a kind's input must have and a case need not spell out.
var defaultInputs = map[abi.Kind]any{
	abi.KindRetriever: abi.SearchInput{TopK: 8, Constraints: abi.JSON("{}")},
	abi.KindReasoner:  abi.ReasonInput{OutputType: "Claim", Constraints: abi.JSON("{}"), MinSupports: 1, MaxCitations: 3},
	abi.KindCheck:     abi.CheckInput{},
}

// input returns the bytes that the function is given.
func (c *testCase) input(function *contract.Function, shards []abi.ShardBlobs) ([]byte, error) {
	base, hasDefaults := defaultInputs[function.Kind]
	switch {
	case function.InputFormat == abi.FormatText:
		return []byte(textOf(c.Input)), nil
	case !hasDefaults && c.Input == nil:
		return []byte("{}"), nil
	case !hasDefaults:
		return c.Input, nil
	}
	if search, ok := base.(abi.SearchInput); ok {
		search.Shards = shards
		base = search
	}
	defaults, err := json.Marshal(base)
	if err != nil {
		return nil, err
	}
	// Reading into a map that has members replaces only those that are named.
	var members map[string]jsontext.Value
	if err := json.Unmarshal(defaults, &members); err != nil {
		return nil, err
	}
	if c.Input != nil && (c.Input.Kind() != '{' || json.Unmarshal(c.Input, &members) != nil) {
		return nil, fmt.Errorf("the input of a %s is an object", function.Kind)
	}
	return json.Marshal(members, json.Deterministic(true))
}
