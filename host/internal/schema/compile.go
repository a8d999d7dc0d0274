package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// The library wants a URL for each schema. Nothing is ever fetched.
const (
	baseURL     = "schema:///"
	documentURL = baseURL + "schema.json"
)

// Compile reads a schema of draft 4, 6, 7, 2019-09 or, unless it says
// otherwise, 2020-12. It may refer only to itself and to those drafts.
func Compile(doc []byte) (*Schema, error) {
	if len(doc) > maxSchemaBytes {
		return nil, fmt.Errorf("the schema has %d bytes, and the limit is %d", len(doc), maxSchemaBytes)
	}
	if violation := checkText(doc); violation != nil {
		return nil, violation
	}
	root := value(bytes.TrimSpace(doc))
	if string(root) == "true" || root.kind() == kindObject && root.count() == 0 {
		return Any, nil
	}
	found := survey{anchors: map[[2]string]string{}}
	if err := found.walk(root, "", "", asSchema); err != nil {
		return nil, err
	}
	if err := found.charge(found.lookups * found.cost / lookupsPerScan); err != nil {
		return nil, err
	}
	compiled, err := found.compile(root)
	if err != nil {
		return nil, explain(err)
	}
	return &Schema{root: compiled, cost: found.cost}, nil
}

func (s *survey) compile(doc value) (root *node, err error) {
	// The library trusts the metaschema to rule out all that it cannot read,
	// and panics where that falls short.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the schema is malformed: %v", cause)
		}
	}()
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(target string) (io.ReadCloser, error) {
		return nil, hint.Wrap(fmt.Errorf("the reference to %s leaves the schema", quote(strings.TrimPrefix(target, baseURL))),
			`copy what it names into "$defs", and refer to it as "#/$defs/NAME"`)
	}
	if err := compiler.AddResource(documentURL, bytes.NewReader(doc)); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(documentURL)
	if err != nil {
		return nil, err
	}
	l := lowering{nodes: map[*jsonschema.Schema]*node{}, staticRefs: map[*jsonschema.Schema]bool{}, resourceOf: s.resourceFinder(compiled)}
	for _, pointer := range s.staticRefs {
		if found, err := compiler.Compile(documentURL + "#" + pointer); err == nil {
			l.staticRefs[found] = true
		}
	}
	// A dynamic anchor can be a target although nothing refers to it.
	for _, pointer := range s.dynamicAnchors {
		anchored, err := compiler.Compile(documentURL + "#" + pointer)
		if err != nil {
			return nil, err
		}
		l.lower(anchored)
	}
	return l.lower(compiled), nil
}

// resourceFinder returns a function that gives the resource around a subschema.
func (s *survey) resourceFinder(root *jsonschema.Schema) func(*jsonschema.Schema) *resource {
	resources := map[string]*resource{}
	return func(subschema *jsonschema.Schema) *resource {
		key, _, _ := strings.Cut(subschema.Location, "#")
		if pointer, ok := strings.CutPrefix(subschema.Location, root.Location); ok {
			for _, candidate := range s.resources { // outer ones come first
				if rest, ok := strings.CutPrefix(pointer, candidate); ok && (rest == "" || rest[0] == '/') {
					key = candidate
				}
			}
		}
		if resources[key] == nil {
			resources[key] = &resource{dynamicAnchors: map[string]*node{}}
		}
		return resources[key]
	}
}

// explain words a library error without the made-up URL and in a fixed order.
func explain(err error) error {
	if wrapped, ok := errors.AsType[*jsonschema.SchemaError](err); ok {
		err = wrapped.Err
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		cause := firstCause(invalid)
		pointer, _ := url.PathUnescape(cause.InstanceLocation) // the library escaped it
		return fmt.Errorf("not a valid schema at %s: %s", quote(pointer), clip(cause.Message))
	}
	if hint.Of(err) != "" {
		return err
	}
	return errors.New(clip(strings.NewReplacer("jsonschema: ", "", documentURL, "").Replace(err.Error())))
}

func firstCause(err *jsonschema.ValidationError) *jsonschema.ValidationError {
	first := err
	for _, cause := range err.Causes {
		if leaf := firstCause(cause); first == err || leaf.InstanceLocation < first.InstanceLocation {
			first = leaf
		}
	}
	return first
}
