package main

import (
	"slices"

	"github.com/spanseal/spanseal/sdk/go/codec"
)

// object is a JSON object in its own order, with its values left as written.
type object []member

type member struct{ key, value string }

// parseObject reports false for any other JSON, and for what is not JSON.
func parseObject(text string) (o object, ok bool) {
	r := codec.NewReader(text)
	if r.Peek() != codec.KindObject {
		return nil, false
	}
	for r.Object(); r.Member(); {
		key := r.Key()
		o = append(o, member{key, r.Raw()})
	}
	if r.End() != nil {
		return nil, false
	}
	return o, true
}

// get returns "" if there is no such member.
func (o object) get(key string) string {
	if i := slices.IndexFunc(o, func(m member) bool { return m.key == key }); i >= 0 {
		return o[i].value
	}
	return ""
}

// split returns the members with the given keys, and the others.
func (o object) split(keys ...string) (named, rest object) {
	for _, m := range o {
		if slices.Contains(keys, m.key) {
			named = append(named, m)
		} else {
			rest = append(rest, m)
		}
	}
	return named, rest
}

func (o object) String() string {
	var w codec.Writer
	w.Object()
	for _, m := range o {
		w.Key(m.key)
		w.Raw(m.value)
	}
	w.EndObject()
	text, _ := w.End() // every part was read as JSON
	return string(text)
}
