// Package contract holds a plugin to its description: which functions it has,
// and what they take and give. It runs nothing, so verification can use it.
//
// Each input and output must satisfy two schemas: the function's own, and that of
// its kind. The schemas of a kind are found by name, as schemas/plugin/KIND-input
// and KIND-output. So a new kind needs those two files and its name in
// description.schema.json, and no code here.
package contract

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/schema"
)

// Limits of a description. The cost is that of compiling all its schemas.
const (
	MaxDescription = 1 << 20
	maxCost        = 3 * schema.MaxCost
)

// Contract is a description with its schemas compiled. It is safe for
// concurrent use.
type Contract struct {
	// Description is zero for an undescribed plugin.
	Description abi.Description

	described bool
	// names lists the functions in order, without the index exports.
	names     []string
	functions map[string]*Function
	config    *schema.Schema
	cost      int
}

// Undescribed returns the contract of a plugin without a description, whose
// every function is a text tool with no schema.
func Undescribed() *Contract { return &Contract{config: schema.Any} }

// Parse reads a description.
func Parse(description []byte) (*Contract, error) {
	c, err := parse(description)
	if err != nil {
		return nil, fmt.Errorf("description: %w", err)
	}
	return c, nil
}

func parse(text []byte) (*Contract, error) {
	if len(text) > MaxDescription {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d", len(text), MaxDescription)
	}
	c := &Contract{described: true, functions: map[string]*Function{}}
	invalid := schema.Builtin("description").Validate(text)
	err := json.Unmarshal(text, &c.Description)
	// A later contract may have other keys, so its version says more than they do.
	if version := c.Description.ABI; version > abi.Version {
		return nil, hint.Wrap(fmt.Errorf("it is for ABI %d, and this host has ABI %d", version, abi.Version), "upgrade spanseal")
	}
	if invalid != nil {
		return nil, withFix(invalid)
	}
	if err != nil {
		return nil, err
	}
	if c.config, err = c.compile(c.Description.Config); err != nil {
		return nil, fmt.Errorf("config schema: %w", err)
	}
	for _, described := range c.Description.Functions {
		if err := c.add(described); err != nil {
			return nil, fmt.Errorf("function %q: %w", described.Name, err)
		}
	}
	return c, nil
}

func (c *Contract) compile(doc abi.JSON) (*schema.Schema, error) {
	if len(doc) == 0 {
		return schema.Any, nil
	}
	compiled, err := schema.Compile(doc)
	if err != nil {
		return nil, err
	}
	c.cost += compiled.Cost()
	if c.cost > maxCost {
		return nil, hint.Wrap(errors.New("the schemas together need too much work to compile"), "simplify them, or split the plugin")
	}
	return compiled, nil
}

func (c *Contract) add(described abi.Function) (err error) {
	f := newFunction(described)
	switch {
	case f.Index != "" && f.Kind != abi.KindRetriever:
		return errors.New(`only a retriever has an "index"`)
	case f.Piece != "" && f.Index == "":
		return errors.New(`only a retriever with an "index" has a "piece"`)
	case f.PieceFiles != nil && f.Piece == "":
		return errors.New(`only a retriever with a "piece" has "piece_files"`)
	case f.Extracts != nil && f.Kind != abi.KindTool:
		return errors.New(`only a tool has "extracts"`)
	case f.message() != "" && (f.InputFormat == abi.FormatText || f.OutputFormat == abi.FormatText):
		return hint.Wrap(errors.New("its messages are JSON, not text"), `remove "input_format" and "output_format"`)
	case c.functions[f.Name] != nil:
		return errors.New("the name is used twice")
	}
	if f.input.own, err = c.compile(f.Input); err != nil {
		return fmt.Errorf("input schema: %w", err)
	}
	if f.output.own, err = c.compile(f.Output); err != nil {
		return fmt.Errorf("output schema: %w", err)
	}
	c.functions[f.Name] = f
	c.names = append(c.names, f.Name)
	if f.Index == "" {
		return nil
	}
	// Retrievers may share an index.
	if other := c.functions[f.Index]; other != nil && (other.Kind != KindIndex || other.Piece != f.Piece || !slices.Equal(other.PieceFiles, f.PieceFiles)) {
		return fmt.Errorf("its index %q is also the name of a function", f.Index)
	}
	c.functions[f.Index] = newFunction(abi.Function{Name: f.Index, Kind: KindIndex, Piece: f.Piece, PieceFiles: f.PieceFiles})
	if f.Piece == "" {
		return nil
	}
	if other := c.functions[f.Piece]; other != nil && other.Kind != kindPiece {
		return fmt.Errorf("its piece %q is also the name of a function", f.Piece)
	}
	c.functions[f.Piece] = newFunction(abi.Function{Name: f.Piece, Kind: kindPiece, InputFormat: abi.FormatText, OutputFormat: abi.FormatText})
	return nil
}

// Described reports whether the plugin has a description.
func (c *Contract) Described() bool { return c.described }

// CheckConfig validates a plugin's config against its schema.
func (c *Contract) CheckConfig(config map[string]string) error {
	text, err := json.Marshal(config, json.Deterministic(true))
	if err == nil {
		err = withFix(c.config.Validate(text))
	}
	if err != nil {
		return fmt.Errorf("config: %w", err)
	}
	return nil
}

func withFix(err error) error {
	if violation, ok := errors.AsType[*schema.Violation](err); ok && violation.Fix != "" {
		return hint.Wrap(err, "%s", violation.Fix)
	}
	return err
}

// CheckName refuses what cannot be the name of a plugin.
func CheckName(name string) error {
	text, err := json.Marshal(name)
	if err == nil {
		err = withFix(schema.Builtin("plugin/name").Validate(text))
	}
	if err != nil {
		return fmt.Errorf("the name of a plugin: %w", err)
	}
	return nil
}
