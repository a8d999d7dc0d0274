// Package yamljson reads JSON and YAML as people save them, and edits YAML
// without disturbing the rest of the file.
package yamljson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// MaxSize bounds a file, in bytes.
const MaxSize = 8 << 20

// ToJSON converts one JSON or YAML 1.2 document, in UTF-8 or marked UTF-16, to
// JSON. Numbers keep their digits, and an empty YAML file is null. Errors begin
// with name and the line; a name that ends in .json rules out YAML.
func ToJSON(name string, data []byte) ([]byte, error) {
	text, err := toJSON(name, data)
	if located, ok := errors.AsType[lineError](err); ok && located.line > 0 {
		return nil, fmt.Errorf("%s:%d: %w", name, located.line, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

type lineError struct {
	line    int
	message string
}

func (e lineError) Error() string { return e.message }

func errorAt(line int, format string, args ...any) error {
	return lineError{line, fmt.Sprintf(format, args...)}
}

func toJSON(name string, data []byte) ([]byte, error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	// YAML parsers refuse some JSON, such as escaped surrogate pairs.
	compact := jsontext.Value(bytes.Clone(text))
	if err = compact.Format(jsontext.PreserveRawStrings(true)); err == nil {
		return compact, nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && strings.EqualFold(filepath.Ext(name), ".json") {
		line := lineAt(text, int(syntax.ByteOffset))
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return nil, duplicate(line, syntax.JSONPointer.LastToken())
		}
		return nil, hint.Wrap(errorAt(line, "not JSON: %v", syntax.Err),
			"JSON has double quotes, no comments, and a comma between items but not after the last")
	}
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	return convert(root, len(text))
}

func duplicate(line int, key string) error {
	return hint.Wrap(errorAt(line, "the key %.80q appears twice", key), "remove one of them")
}

// decode returns data as UTF-8 with no byte order mark.
func decode(data []byte) ([]byte, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the file is larger than %d MiB", MaxSize>>20)
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil {
		return nil, hint.Wrap(errorAt(lineAt(text, len(text)), "this is not UTF-8 text"), "save the file as UTF-8")
	}
	return text, nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

// parse returns the root of the only document, aliases unexpanded.
func parse(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	root := &yaml.Node{Kind: yaml.ScalarNode}
	for documents := 0; ; documents++ {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if failure, ok := errors.AsType[*yaml.LoadError](err); ok {
			return nil, syntaxError(failure)
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) == 0 {
			continue
		}
		if content := document.Content[0]; documents == 0 {
			root = content
		} else if !isEmpty(content) {
			return nil, hint.Wrap(errorAt(document.Line, "a second document starts here"), "keep one document to a file")
		}
	}
}

func isEmpty(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 && n.Value == "" }

func syntaxError(failure *yaml.LoadError) error {
	message := failure.Message
	if start := failure.ContextMark.Line; failure.ContextMsg != "" && start > 0 && start != failure.Mark.Line {
		message += fmt.Sprintf(", %s from line %d", failure.ContextMsg, start)
	}
	return hint.Wrap(errorAt(failure.Mark.Line, "not YAML: %s", message),
		`indent with spaces, and quote text that holds ": " or " #" or starts with a symbol`)
}

// Lines returns a function that gives the line of the value at a JSON pointer
// in data, or of the nearest value around it. It gives 0 if it cannot tell.
func Lines(data []byte) func(pointer string) int {
	text, _ := decode(data) // what cannot be read has no lines
	root, _ := parse(text)
	return func(pointer string) int {
		if root == nil {
			return 0
		}
		n, line := root, root.Line
		for token := range jsontext.Pointer(pointer).Tokens() {
			if n.Kind == yaml.AliasNode {
				n = n.Alias
			}
			if key, child := member(n, token); key != nil {
				n, line = child, key.Line
			} else if i, err := strconv.Atoi(token); err == nil && n.Kind == yaml.SequenceNode && 0 <= i && i < len(n.Content) {
				n, line = n.Content[i], n.Content[i].Line
			} else {
				break
			}
		}
		return line
	}
}

// member returns nils unless n is a mapping with that key.
func member(n *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == name {
			return n.Content[i], n.Content[i+1]
		}
	}
	return nil, nil
}
