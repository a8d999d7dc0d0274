package project

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/record"
)

// Some mistakes show only once the modules are read. These functions put the
// line in front of such an error, if the file has one for it.

// BlameSource places an error in getting a plugin's module.
func (p *Project) BlameSource(name string, err error) error {
	for key, value := range sourceKeys(p.Plugins[name].Source) {
		if value != "" {
			return p.blame(jsontext.Pointer("/plugins").AppendToken(name).AppendToken(key), err)
		}
	}
	return fmt.Errorf("plugin %q: %w", name, err)
}

// BlamePart places an error in a function to which a preset gives a part.
func (p *Project) BlamePart(preset string, ref record.Ref, err error) error {
	given, at := p.Presets[preset], jsontext.Pointer("/presets").AppendToken(preset)
	switch ref {
	case given.Given.Reasoner:
		return p.blame(at+"/reasoner", err)
	case given.Grounding:
		return p.blame(at+"/grounding", err)
	}
	step := slices.IndexFunc(given.Given.Steps, func(step record.ToolStep) bool { return step.Tool == ref })
	for _, list := range []struct {
		key   string
		index int
	}{
		{"steps", step},
		{"retrievers", slices.Index(given.Given.Retrievers, ref)},
		{"tools", slices.Index(given.Given.Tools, ref)},
		{"checks", slices.Index(given.Given.Checks, ref)},
	} {
		if list.index >= 0 {
			return p.blame(at.AppendToken(list.key).AppendToken(strconv.Itoa(list.index)), err)
		}
	}
	return err
}

func (p *Project) blame(at jsontext.Pointer, err error) error {
	data, _ := readFile(p.File) // without it there is no line, but still the key
	r := reading{name: p.File, data: data}
	r.refuse(at, err)
	return r.err()
}
