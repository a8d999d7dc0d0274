package rewrite_test

import (
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// This is the part of the generator and of the oracle for exceptions and tail calls.

const refLocal = programLocals

// laterStatement throws, makes a tail call, or catches what other statements throw.
func (g *generator) laterStatement(depth int) []*node {
	kind := g.draw(12)
	if kind < 5 && depth > 0 {
		return g.guarded(depth - 1)
	}
	var leave []*node
	g.open = append(g.open, nil)
	switch {
	case g.legacy && (kind < 4 || kind == 8 && !g.standard):
		leave = g.rethrow()
	case kind < 2, kind == 5:
		leave = leaf(wasm.Throw, 0)
	case kind < 8:
		leave = slices.Concat(g.value(1), leaf(wasm.Throw, 1))
	case kind == 8:
		leave = slices.Concat(leaf(wasm.LocalGet, refLocal), leaf(wasm.ThrowRef, 0))
	case kind < 11:
		leave = slices.Concat(g.value(1), leaf(wasm.ReturnCall, g.draw(g.functions)))
	default:
		leave = slices.Concat(g.value(1), g.small(g.functions), leaf(wasm.ReturnCallIndirect, 0))
	}
	g.open = g.open[:len(g.open)-1]
	return slices.Concat(g.condition(), []*node{{op: wasm.If, body: leave}})
}

// guarded keeps a reference to whatever its statements throw, as a C++ cleanup does.
func (g *generator) guarded(depth int) []*node {
	if g.legacy && (!g.standard || g.draw(2) == 0) {
		return g.legacyGuarded(depth)
	}
	done, try := &node{op: wasm.Block}, &node{op: wasm.TryTable}
	g.open = append(g.open, done, nil)
	try.catches = append(g.catches(), wasm.Catch{All: g.draw(2) == 0, Ref: true})
	g.open = append(g.open, try)
	try.body = slices.Concat(g.statements(depth), g.laterStatement(0))
	g.open = g.open[:len(g.open)-2]
	cleanup := &node{op: wasm.Block, results: 1, givesRef: true, body: append([]*node{try}, leaf(wasm.Br, 1)...)}
	done.body = slices.Concat([]*node{cleanup}, leaf(wasm.LocalSet, refLocal), g.statements(0))
	g.open = g.open[:len(g.open)-1]
	return []*node{done}
}

func (g *generator) catches() (catches []wasm.Catch) {
	for range g.draw(3) {
		depth, target := g.label(-1)
		catches = append(catches, wasm.Catch{Tag: uint32(target.arity()), All: target.arity() == 0 && g.draw(2) == 0, Label: depth})
	}
	return catches
}

func encodeCatches(out []byte, catches []wasm.Catch) []byte {
	out = append(out, byte(len(catches)))
	for _, catch := range catches {
		var kind byte
		if catch.Ref {
			kind = 1
		}
		if catch.All {
			out = append(out, kind|2, byte(catch.Label))
		} else {
			out = append(out, kind, byte(catch.Tag), byte(catch.Label))
		}
	}
	return out
}

func hasTailCall(code []*node) bool {
	return slices.ContainsFunc(code, func(n *node) bool {
		return n.op.IsTailCall() || hasTailCall(n.body) || hasTailCall(n.otherwise) || hasTailCall(n.clauses)
	})
}

type exception struct {
	tag     uint32
	payload []uint32
}

// throw adds to the 1 that every instruction costs.
func (o *oracle) throw(n *node) {
	o.spent += 99
	switch n.op {
	case wasm.ThrowRef:
		o.flying = o.pop()
	case wasm.Rethrow:
		o.flying = o.caught[len(o.caught)-1-int(n.arg)]
		o.rethrows++
	default:
		thrown := exception{tag: n.arg}
		if n.arg == 1 {
			thrown.payload, o.spent = []uint32{o.pop()}, o.spent+100
		}
		o.thrown = append(o.thrown, thrown)
		o.flying = uint32(len(o.thrown))
	}
	o.checkpoint()
	o.require(o.flying != 0, trapped)
}

// catch returns the depth of the label to which the flying exception leads, or throwing.
func (o *oracle) catch(catches []wasm.Catch) int {
	for _, catch := range catches {
		var values []uint32
		if !catch.All {
			o.spent += 100
			if o.thrown[o.flying-1].tag != catch.Tag {
				continue
			}
			values = append(values, o.thrown[o.flying-1].payload...)
		}
		if catch.Ref {
			values = append(values, o.flying)
		}
		o.stack, o.spent, o.catches = append(o.stack, values...), o.spent+100*uint64(len(values)), o.catches+1
		return int(catch.Label)
	}
	return throwing
}
