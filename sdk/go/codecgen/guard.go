package main

import (
	"go/types"
	"slices"
	"strconv"
)

// guards writes declarations that stop compiling when one of the package's
// structs changes. A codec that had fallen behind would drop a field in silence.
func (g *generator) guards() {
	var guarded []*types.Named
	for _, t := range slices.Concat(g.structs, g.embedded) {
		if t.Obj().Pkg() == g.pkg && !slices.Contains(guarded, t) {
			guarded = append(guarded, t)
		}
	}
	if guarded == nil {
		return
	}
	// A function with no name is checked, and adds nothing to the module.
	g.line("\n// An error here means that a struct has changed: run go generate.\nfunc _() {")
	for _, t := range guarded {
		g.line("var _ struct {")
		s := t.Underlying().(*types.Struct)
		for i := range s.NumFields() {
			g.line("%s", g.declaration(s.Field(i), s.Tag(i)))
		}
		g.line("} = %s{}", g.name(t))
	}
	g.line("}")
}

func (g *generator) declaration(v *types.Var, tag string) string {
	text := g.name(v.Type())
	if !v.Embedded() {
		text = v.Name() + " " + text
	}
	switch {
	case tag == "":
		return text
	case strconv.CanBackquote(tag):
		return text + " `" + tag + "`"
	}
	return text + " " + strconv.Quote(tag)
}

// noteEmbedded remembers the structs whose fields stand in the codec of s.
func (g *generator) noteEmbedded(s *types.Struct) {
	for v := range s.Fields() {
		if t, named := types.Unalias(v.Type()).(*types.Named); named && v.Embedded() && isStruct(t) && !slices.Contains(g.embedded, t) {
			g.embedded = append(g.embedded, t)
			g.noteEmbedded(t.Underlying().(*types.Struct))
		}
	}
}
