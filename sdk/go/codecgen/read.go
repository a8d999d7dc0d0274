package main

import (
	"fmt"
	"go/types"
)

// read emits code that fills the variable v, of type t. depth keeps the names
// of nested temporaries apart.
func (g *generator) read(v string, t types.Type, depth int) {
	named, _ := types.Unalias(t).(*types.Named)
	switch {
	case hasMethods(t, "ReadJSON", "WriteJSON"):
		g.line("%s.ReadJSON(r)", v)
	case hasMethods(t, "UnmarshalJSON", "MarshalJSON"):
		g.line("r.Unmarshal(&%s)", v)
	case hasMethods(t, "MarshalText"):
		g.fail("%s has a text form; give it ReadJSON and WriteJSON, or use a string", t)
	case named == nil || !isStruct(t):
		g.readByShape(v, t, depth)
	case g.need(named) == "":
		g.line("%s.ReadJSON(r)", v)
	default:
		g.line("read%s(r, &%s)", g.need(named), v)
	}
}

func (g *generator) readByShape(v string, t types.Type, depth int) {
	if depth > 16 {
		g.fail("%s holds itself; put it in a struct", t)
		return
	}
	switch shape := t.Underlying().(type) {
	case *types.Basic:
		s, ok := scalarOf(shape)
		if !ok {
			g.fail("%s has no JSON form; check that the package compiles", t)
			return
		}
		call := "r." + s.method + "()"
		if s.bits > 0 {
			call = fmt.Sprintf("r.%s(%d)", s.method, s.bits)
		}
		g.line("%s = %s", v, g.convert(call, types.Typ[s.as], t))
	case *types.Struct:
		g.readStruct(v, shape, depth)
	case *types.Pointer:
		g.line("if %s = nil; !r.Null() {\n%[1]s = new(%s)", v, g.name(shape.Elem()))
		g.read("(*"+v+")", shape.Elem(), depth+1)
		g.line("}")
	case *types.Slice:
		if isKind(shape.Elem(), types.Byte) {
			g.fail("bytes have no JSON form; use a string, or abi.JSON for encoded JSON")
		}
		g.line("if %s = nil; !r.Null() {\n%[1]s = %s{}\nfor r.Array(); r.Element(); {", v, g.name(t))
		g.line("%s = codec.Extend(%[1]s)", v)
		g.read(fmt.Sprintf("%s[len(%[1]s)-1]", v), shape.Elem(), depth+1)
		g.line("}\n}")
	case *types.Array:
		g.line("if !r.Null() {\nr.Array()\nfor i%d := range %s {", depth, v)
		g.line("if !r.Element() {\nr.Fail(\"expected %d elements\")\n}", shape.Len())
		g.read(fmt.Sprintf("%s[i%d]", v, depth), shape.Elem(), depth+1)
		g.line("}\nif r.Element() {\nr.Fail(\"expected %d elements\")\n}\n}", shape.Len())
	case *types.Map:
		if !isKind(shape.Key(), types.String) {
			g.fail("a map's keys must be strings, not %s", shape.Key())
		}
		g.line("if %s = nil; !r.Null() {\n%[1]s = %s{}\nfor r.Object(); r.Member(); {", v, g.name(t))
		g.line("key%d := %s", depth, g.convert("r.Key()", types.Typ[types.String], shape.Key()))
		g.line("var value%d %s", depth, g.name(shape.Elem()))
		g.read(fmt.Sprint("value", depth), shape.Elem(), depth+1)
		g.line("%s[key%d] = value%[2]d\n}\n}", v, depth)
	default:
		g.fail("%s has no JSON form; use abi.JSON for a value of any shape", t)
	}
}

func (g *generator) readStruct(v string, s *types.Struct, depth int) {
	g.line("for r.Object(); r.Member(); {\nswitch r.Key() {")
	g.eachField(s, func(f field) {
		g.line("case %q:", f.key)
		g.read(v+"."+f.path, f.typ, depth)
	})
	g.line("default:\nr.Skip()\n}\n}")
}
