package main

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/spanseal/spanseal/sdk/go/codec"
)

// write emits code that writes the variable v, of a type that read accepted.
func (g *generator) write(v string, t types.Type, depth int) {
	named, _ := types.Unalias(t).(*types.Named)
	switch {
	case g.err != nil:
	case hasMethods(t, "ReadJSON", "WriteJSON"):
		g.line("%s.WriteJSON(w)", v)
	case hasMethods(t, "UnmarshalJSON", "MarshalJSON"):
		g.line("w.Marshal(&%s)", v)
	case named == nil || !isStruct(t):
		g.writeByShape(v, t, depth)
	case g.need(named) == "":
		g.line("%s.WriteJSON(w)", v)
	default:
		g.line("write%s(w, &%s)", g.need(named), v)
	}
}

func (g *generator) writeByShape(v string, t types.Type, depth int) {
	switch shape := t.Underlying().(type) {
	case *types.Basic:
		s, _ := scalarOf(shape)
		value := g.convert(v, t, types.Typ[s.as])
		if s.as == types.Float64 {
			value += fmt.Sprint(", ", s.bits)
		}
		g.line("w.%s(%s)", s.method, value)
	case *types.Struct:
		g.writeStruct(v, shape, depth)
	case *types.Pointer:
		g.line("if %s == nil {\nw.Null()\n} else {", v)
		g.write("(*"+v+")", shape.Elem(), depth+1)
		g.line("}")
	case *types.Map:
		key := fmt.Sprint("key", depth)
		g.line("w.Object()\nfor _, %s := range codec.SortedKeys(%s) {", key, v)
		g.line("w.Key(%s)\nvalue%d := %s[%s]", g.convert(key, shape.Key(), types.Typ[types.String]), depth, v, key)
		g.write(fmt.Sprint("value", depth), shape.Elem(), depth+1)
		g.line("}\nw.EndObject()")
	case interface{ Elem() types.Type }: // a slice or an array
		g.line("w.Array()\nfor i%d := range %s {", depth, v)
		g.write(fmt.Sprintf("%s[i%d]", v, depth), shape.Elem(), depth+1)
		g.line("}\nw.EndArray()")
	}
}

func (g *generator) writeStruct(v string, s *types.Struct, depth int) {
	g.line("w.Object()")
	g.eachField(s, func(f field) {
		value, wanted := v+"."+f.path, ""
		if f.omitEmpty {
			wanted = g.notEmpty(value, f.typ)
		}
		switch {
		case !f.omitZero || wanted != "":
		case hasMethods(f.typ, "IsZero"):
			wanted = "!" + value + ".IsZero()"
		case types.NewMethodSet(f.typ).Lookup(nil, "IsZero") != nil: // a pointer
			wanted = value + " != nil && !" + value + ".IsZero()"
		default:
			wanted = g.notZero(value, f.typ)
		}
		if wanted != "" {
			g.line("if %s {", wanted)
			defer g.line("}")
		}
		var key codec.Writer
		key.Key(f.key)
		quoted, err := key.End()
		if err != nil {
			g.fail("%v", err)
		}
		g.line("w.QuotedKey(%#q)", quoted)
		g.write(value, f.typ, depth)
	})
	g.line("w.EndObject()")
}

// notEmpty returns the test for omitempty, or nothing if v is never empty.
func (g *generator) notEmpty(v string, t types.Type) string {
	switch t.Underlying().(type) {
	case *types.Slice, *types.Map, *types.Array:
		return "len(" + v + ") > 0"
	case *types.Struct:
		return ""
	}
	return g.notZero(v, t)
}

// notZero returns the test for omitzero.
func (g *generator) notZero(v string, t types.Type) string {
	switch shape := t.Underlying().(type) {
	case *types.Basic:
		switch shape.Kind() {
		case types.Bool:
			return v
		case types.String:
			return v + ` != ""`
		}
		return v + " != 0"
	case *types.Struct, *types.Array:
		if types.Comparable(t) {
			return v + " != (" + g.name(t) + "{})"
		}
		var tests []string
		switch shape := shape.(type) {
		case *types.Struct:
			for f := range shape.Fields() {
				tests = append(tests, g.notZero(v+"."+f.Name(), f.Type()))
			}
		case *types.Array:
			for i := range shape.Len() {
				tests = append(tests, g.notZero(fmt.Sprintf("%s[%d]", v, i), shape.Elem()))
			}
		}
		return strings.Join(tests, " || ")
	}
	return v + " != nil"
}
