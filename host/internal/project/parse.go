package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/internal/yamljson"
)

// document is the project file as written.
type document struct {
	Plugins map[string]pluginEntry `json:"plugins"`
	Corpora map[string]Corpus      `json:"corpora"`
	Presets map[string]presetEntry `json:"presets"`
	Host    struct {
		Instances int    `json:"instances"`
		Memory    scalar `json:"memory"`
	} `json:"host"`
}

// Parse reads data as the project file at path.
func Parse(path string, data []byte) (*Project, error) {
	var doc document
	r := reading{name: path, data: data}
	if err := r.decode("project", &doc); err != nil {
		return nil, err
	}
	file, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: filepath.Dir(file), File: file, Plugins: map[string]Plugin{}, Servers: map[string]Server{}, Corpora: doc.Corpora, Presets: map[string]Preset{}}
	for _, name := range slices.Sorted(maps.Keys(doc.Plugins)) {
		if entry := doc.Plugins[name]; entry.MCP != nil {
			p.Servers[name] = r.server(name, entry)
		} else {
			p.Plugins[name] = r.plugin(p, name, entry)
		}
	}
	for name, corpus := range p.Corpora {
		corpus.Path = p.Resolve(corpus.Path)
		p.Corpora[name] = corpus
	}
	for _, name := range slices.Sorted(maps.Keys(doc.Presets)) {
		p.Presets[name] = r.preset(name, doc.Presets[name])
	}
	p.Host.Instances = doc.Host.Instances
	r.quantity("/host/memory", doc.Host.Memory, sizeUnits, &p.Host.Memory)
	if err := r.err(); err != nil {
		return nil, err
	}
	return p, nil
}

// reading collects the mistakes in one file.
type reading struct {
	name     string
	data     []byte
	mistakes []mistake
}

type mistake struct {
	at   jsontext.Pointer
	err  error
	line int
}

// decode validates the file against a built-in schema, then fills model.
func (r *reading) decode(schemaName string, model any) error {
	text, err := yamljson.ToJSON(r.name, r.data)
	if err != nil {
		return err
	}
	for _, violation := range schema.Builtin(schemaName).Violations(text) {
		fix := cmp.Or(violation.Fix, exampleAt(violation.Pointer))
		r.refuse(jsontext.Pointer(violation.Pointer), hint.Wrap(errors.New(violation.Message), "%s", fix))
	}
	if len(r.mistakes) == 0 {
		r.refuse("", json.Unmarshal(text, model, json.RejectUnknownMembers(true)))
	}
	return r.err()
}

// examples show the parts of a project file that people write as a list or a
// bare string, for which the schema can only say "expected object".
var examples = map[string]string{
	"/plugins":                 "plugins: {rates: {path: rates.wasm}}",
	"/plugins/*":               "rates: {path: rates.wasm}",
	"/plugins/*/grants/http":   "http: [{host: api.example.com}]",
	"/plugins/*/grants/http/*": "http: [{host: api.example.com}]",
	"/plugins/*/links":         "links: {lib: lib.wasm}",
	"/plugins/*/command":       "command: {args: [--quiet], env: {LANG: C}}, or command: {}",
	"/plugins/*/mcp":           "mcp: {command: [PROGRAM, ARGUMENT]} or mcp: {url: URL}",
	"/plugins/*/mcp/command":   "command: [PROGRAM, ARGUMENT]",
	"/plugins/*/models/*":      "reranker: {name: OWNER/MODEL, revision: COMMIT}",
	"/corpora":                 "corpora: {policies: {path: documents}}",
	"/corpora/*":               "policies: {path: documents}",
}

func exampleAt(pointer string) string {
	for pattern, example := range examples {
		if matches, _ := path.Match(pattern, pointer); matches {
			return "write it as in " + example
		}
	}
	return ""
}

// refuse notes err, unless it is nil, as a mistake in the value at a pointer.
func (r *reading) refuse(at jsontext.Pointer, err error) {
	if err != nil {
		r.mistakes = append(r.mistakes, mistake{at: at, err: err})
	}
}

// err words the mistakes in the order of the file. The fix of a single one is
// a hint; with several, each follows its mistake.
func (r *reading) err() error {
	if len(r.mistakes) == 0 {
		return nil
	}
	lineOf := yamljson.Lines(r.data)
	for i := range r.mistakes {
		r.mistakes[i].line = lineOf(string(r.mistakes[i].at))
	}
	slices.SortStableFunc(r.mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	if len(r.mistakes) == 1 {
		return fmt.Errorf("%s: %w", r.place(r.mistakes[0]), r.mistakes[0].err)
	}
	var all []error
	for _, m := range r.mistakes {
		text := r.place(m) + ": " + m.err.Error()
		if fix := hint.Of(m.err); fix != "" {
			text += " (" + fix + ")"
		}
		all = append(all, errors.New(text))
	}
	return errors.Join(all...)
}

func (r *reading) place(m mistake) string {
	place := r.name
	if m.line > 0 {
		place += fmt.Sprintf(":%d", m.line)
	}
	if m.at != "" {
		// Quoting keeps control characters from a terminal.
		place += ": " + strings.Trim(fmt.Sprintf("%.200q", strings.Join(slices.Collect(m.at.Tokens()), ".")), `"`)
	}
	return place
}
