package yamljson

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// Set returns a YAML file with a string at a path of keys, adding the mappings
// on the way. Lines that it need not change stay as they are, in UTF-8.
func Set(data []byte, path []string, value string) ([]byte, error) { return edit(data, path, &value) }

// Delete returns a YAML file without the entry at a path of keys, if it has one.
func Delete(data []byte, path []string) ([]byte, error) { return edit(data, path, nil) }

// edit splices lines, since encoding the whole tree again would lose blank lines
// and layout. Then it checks that the file says what was meant, which an alias
// or an unusual layout can prevent.
func edit(data []byte, path []string, value *string) ([]byte, error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	want, err := meaning(text)
	if err != nil {
		return nil, err
	}
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	e := editor{newline: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		e.newline = "\r\n"
	}
	for line := range strings.Lines(string(text)) {
		e.lines = append(e.lines, strings.TrimRight(line, "\r\n"))
	}
	if err := e.change(nil, root, path, value); err == nil {
		edited := []byte(strings.Join(append(e.lines, ""), e.newline))
		if got, err := meaning(edited); err == nil && reflect.DeepEqual(hollow(got), hollow(changed(want, path, value))) {
			return edited, nil
		}
	}
	return nil, hint.Wrap(fmt.Errorf("%s cannot be edited without changing something else", strings.Join(path, ".")),
		"make the change by hand, or write that part with a key to a line and no anchors")
}

type editor struct {
	lines   []string
	newline string
}

var errLayout = errors.New("unsupported layout")

// change edits the mapping n, which is the value of key, or the root if that is nil.
func (e *editor) change(key, n *yaml.Node, path []string, value *string) error {
	if n.Line > len(e.lines)+1 {
		return errLayout
	}
	childKey, child := member(n, path[0])
	switch {
	case childKey == nil && value == nil:
		return nil
	case n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle == 0:
	case key != nil:
		// A value that is empty or in braces is encoded again as a whole.
		return e.rewrite(key, changedNode(n, path, value))
	case n.Kind == yaml.ScalarNode:
		return e.insert(len(e.lines), len(e.lines), 0, changedNode(n, path, value))
	default:
		return errLayout
	}
	switch {
	case childKey == nil:
		last := n.Content[len(n.Content)-2]
		return e.insert(e.end(last), e.end(last), last.Column-1, changedNode(new(yaml.Node), path, value))
	case len(path) > 1:
		return e.change(childKey, child, path[1:], value)
	case value == nil:
		e.lines = slices.Delete(e.lines, childKey.Line-1, e.end(childKey))
		return nil
	}
	return e.rewrite(childKey, changedNode(child, nil, value))
}

// end returns the number of the last line of a block mapping's entry.
func (e *editor) end(key *yaml.Node) int {
	end := min(key.Line, len(e.lines))
	for i := end; i < len(e.lines); i++ {
		content := strings.TrimLeft(e.lines[i], " ")
		switch indent := len(e.lines[i]) - len(content); {
		case strings.TrimSpace(content) == "":
		case indent >= key.Column || indent == key.Column-1 && strings.HasPrefix(content+" ", "- "):
			end = i + 1
		case content[0] != '#':
			return end
		}
	}
	return end
}

// rewrite replaces an entry, and keeps the comments on and beneath its key's line.
func (e *editor) rewrite(key, value *yaml.Node) error {
	name := stringNode(key.Value)
	name.LineComment, value.HeadComment, value.FootComment = key.LineComment, "", ""
	if value.Kind == yaml.MappingNode && value.Style == 0 {
		name.LineComment, value.LineComment = cmp.Or(key.LineComment, value.LineComment), ""
	}
	end := e.end(key)
	for end > key.Line && strings.HasPrefix(strings.TrimSpace(e.lines[end-1])+"#", "#") {
		end--
	}
	return e.insert(key.Line-1, end, key.Column-1, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{name, value}})
}

// insert puts a mapping's entries in the place of a range of lines.
func (e *editor) insert(from, to, indent int, mapping *yaml.Node) error {
	text, err := yaml.Dump(mapping, yaml.WithIndent(2), yaml.WithLineWidth(-1))
	if err != nil || from > to {
		return errLayout
	}
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.Repeat(" ", indent)+strings.TrimSuffix(line, "\n"))
	}
	e.lines = slices.Replace(e.lines, from, to, lines...)
	return nil
}

// changedNode returns n with the change made.
func changedNode(n *yaml.Node, path []string, value *string) *yaml.Node {
	if len(path) == 0 {
		replaced := stringNode(*value)
		replaced.LineComment = n.LineComment
		return replaced
	}
	key, child := member(n, path[0])
	if key == nil && value == nil {
		return n
	}
	if n.Kind != yaml.MappingNode || len(n.Content) == 0 {
		n = &yaml.Node{Kind: yaml.MappingNode, LineComment: n.LineComment}
	}
	switch i := slices.Index(n.Content, key); {
	case key == nil:
		n.Content = append(n.Content, stringNode(path[0]), changedNode(new(yaml.Node), path[1:], value))
	case value == nil && len(path) == 1:
		n.Content = slices.Delete(n.Content, i, i+2)
	default:
		n.Content[i+1] = changedNode(child, path[1:], value)
	}
	return n
}

func stringNode(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if number(text) != "" || text == "<<" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func meaning(text []byte) (tree any, err error) {
	if text, err = toJSON("", text); err == nil {
		err = json.Unmarshal(text, &tree)
	}
	return tree, err
}

// changed is changedNode for decoded JSON.
func changed(tree any, path []string, value *string) any {
	if len(path) == 0 {
		return *value
	}
	object, ok := tree.(map[string]any)
	switch _, present := object[path[0]]; {
	case value == nil && (!present || len(path) == 1):
		delete(object, path[0])
		return tree
	case !ok:
		object = map[string]any{}
	}
	object[path[0]] = changed(object[path[0]], path[1:], value)
	return object
}

// hollow makes empty objects null, as a block mapping is once its last entry goes.
func hollow(tree any) any {
	object, ok := tree.(map[string]any)
	if ok && len(object) == 0 {
		return nil
	}
	for key, value := range object {
		object[key] = hollow(value)
	}
	return tree
}
