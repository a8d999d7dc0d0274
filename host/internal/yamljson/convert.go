package yamljson

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// maxDepth also ends an alias that holds itself.
const maxDepth = 128

type converter struct {
	out []byte
	// room is what aliases may still expand to, in nodes and bytes.
	room int
}

func convert(root *yaml.Node, size int) ([]byte, error) {
	c := converter{room: 1<<20 + 8*size}
	if err := c.value(root, 0); err != nil {
		return nil, err
	}
	return c.out, nil
}

// enter accounts for a node, and returns what it stands for.
func (c *converter) enter(n *yaml.Node, depth int) (*yaml.Node, error) {
	line := n.Line
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	c.room -= 1 + len(n.Value)
	if c.room < 0 {
		return nil, hint.Wrap(errorAt(line, "aliases make the document too large"), "use fewer aliases within aliases")
	}
	if depth > maxDepth {
		return nil, errorAt(line, "nested more than %d levels deep", maxDepth)
	}
	if n.Style&yaml.TaggedStyle != 0 {
		switch n.Tag {
		case "!", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq":
		default:
			return nil, hint.Wrap(errorAt(line, "the tag %.80q has no meaning in JSON", n.Tag), "remove it, or quote the text")
		}
	}
	return n, nil
}

func (c *converter) value(n *yaml.Node, depth int) error {
	n, err := c.enter(n, depth)
	if err != nil {
		return err
	}
	switch n.Kind {
	case yaml.MappingNode:
		c.out = append(c.out, '{')
		err = c.members(n, map[string]bool{}, depth+1)
		c.out = append(c.out, '}')
	case yaml.SequenceNode:
		c.out = append(c.out, '[')
		for i, item := range n.Content {
			if i > 0 {
				c.out = append(c.out, ',')
			}
			if err := c.value(item, depth+1); err != nil {
				return err
			}
		}
		c.out = append(c.out, ']')
	default:
		err = c.scalar(n)
	}
	return err
}

// members writes those of a mapping that are not yet written: first its own,
// then the ones that it merges with "<<".
func (c *converter) members(n *yaml.Node, written map[string]bool, depth int) error {
	var merged []*yaml.Node
	own := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key, err := c.enter(n.Content[i], depth)
		value := n.Content[i+1]
		switch {
		case err != nil:
			return err
		case key.Kind != yaml.ScalarNode:
			return hint.Wrap(errorAt(key.Line, "a key must be text"), "quote text that starts with { or [")
		case own[key.Value]:
			return duplicate(n.Content[i].Line, key.Value)
		case key.Value == "<<" && key.Style == 0:
			merged = []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				merged = value.Content
			}
		case !written[key.Value]:
			if len(written) > 0 {
				c.out = append(c.out, ',')
			}
			written[key.Value] = true
			if err := c.text(key); err != nil {
				return err
			}
			c.out = append(c.out, ':')
			if err := c.value(value, depth); err != nil {
				return err
			}
		}
		own[key.Value] = true
	}
	for _, reference := range merged {
		source, err := c.enter(reference, depth)
		if err != nil {
			return err
		}
		if source.Kind != yaml.MappingNode {
			return errorAt(reference.Line, `"<<" merges only mappings`)
		}
		if err := c.members(source, written, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) text(n *yaml.Node) (err error) {
	if c.out, err = jsontext.AppendQuote(c.out, n.Value); err != nil {
		return errorAt(n.Line, "the text is not valid Unicode")
	}
	return nil
}

// scalar types a value by YAML 1.2's core schema. The library would round
// numbers, and read 010 as eight and a date as a time.
func (c *converter) scalar(n *yaml.Node) error {
	typed := n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str" && n.Tag != "!"
	if n.Style != 0 && !typed {
		return c.text(n)
	}
	literal := number(n.Value)
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		literal = "null"
	case "true", "True", "TRUE", "false", "False", "FALSE":
		literal = strings.ToLower(n.Value)
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return hint.Wrap(errorAt(n.Line, "JSON has no number %s", n.Value), "quote it if it is text")
	}
	switch {
	case literal != "":
		c.out = append(c.out, literal...)
		return nil
	case typed:
		return errorAt(n.Line, "%.80q is not a %s", n.Value, n.Tag)
	}
	return c.text(n)
}

var (
	decimal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\+|(-))?(?:(0|[1-9][0-9]*)(?:(\.[0-9]+)|\.)?|(\.[0-9]+))([eE][-+]?[0-9]+)?$`)
	})
	based = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^0(?:x[0-9a-fA-F]{1,256}|o[0-7]{1,256})$`) })
)

// number returns a number's JSON literal, or "" if text is none. Digits after a
// leading zero stay text: versions of YAML disagree on their value, and they
// are mostly codes.
func number(text string) string {
	if text == "" || !strings.Contains("+-.0123456789", text[:1]) {
		return ""
	}
	if parts := decimal().FindStringSubmatch(text); parts != nil {
		return parts[1] + cmp.Or(parts[2], "0") + parts[3] + parts[4] + parts[5]
	}
	if based().MatchString(text) {
		integer, _ := new(big.Int).SetString(text, 0) // the pattern has checked it
		return integer.String()
	}
	return ""
}
