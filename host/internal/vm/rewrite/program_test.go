package rewrite_test

import (
	"encoding/binary"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// node is an instruction of a generated program, with all that is nested in it.
type node struct {
	op              wasm.Opcode
	arg             uint32   // an index, a constant or a label's depth
	labels          []uint32 // of a br_table
	params, results int      // of a block, loop or if
	givesRef        bool     // its result is an exnref
	body, otherwise []*node
	targeted        bool
	catches         []wasm.Catch // of a try_table, with a depth for each label
	// clauses are the catches of a legacy try, or its delegate. A rethrow targets one.
	clauses    []*node
	openClause *node // the one that is being generated
}

// dialect says which forms of exceptions a program has. With either it has tail calls
// too, and two tags: the first has no payload, and the second an i32. With the
// standard one, the last local of each function is an exnref.
type dialect struct{ standard, legacy bool }

func (d dialect) later() bool { return d.standard || d.legacy }

// program is functions of type (i32) -> i32, with a memory, a global and a table
// of themselves. The first is exported as "main".
type program struct {
	functions [][]*node
	// dispatches says that some function has Go's shape, or nearly so.
	dispatches bool
	dialect
}

const (
	programLocals = 4 // with the parameter
	programPages  = 3 // at most

	i32RemU wasm.Opcode = 0x70
	i32LtU  wasm.Opcode = 0x49
)

// generator builds programs that may loop for ever, recurse without end or trap.
type generator struct {
	draw      func(n int) int // below n
	functions int
	open      []*node // the labels in scope; nil for one that must not be named
	local     int     // the first local that may be used
	dispatch  *node
	pcs       int
	dialect
}

func generate(draw func(n int) int) program { return generateIn(draw, dialect{}) }

func generateIn(draw func(n int) int, d dialect) program {
	g := generator{draw: draw, functions: 1 + draw(3), dialect: d}
	p := program{dialect: d}
	for range g.functions {
		g.open, g.local, g.dispatch = []*node{{op: wasm.Block, results: 1}}, 0, nil
		var body []*node
		if draw(2) == 1 && (!d.later() || draw(3) == 0) {
			body, p.dispatches = []*node{g.goShape()}, true
		}
		if d.later() && body == nil {
			body = g.guarded(1)
		}
		p.functions = append(p.functions, slices.Concat(body, g.statements(3), g.value(2)))
	}
	return p
}

func leaf(op wasm.Opcode, arg int) []*node { return []*node{{op: op, arg: uint32(arg)}} }

func (g *generator) anyLocal() int { return g.local + g.draw(programLocals-g.local) }

// small gives a value below n.
func (g *generator) small(n int) []*node {
	return slices.Concat(g.value(1), leaf(wasm.I32Const, n), leaf(i32RemU, 0))
}

// condition steps a local, so that loops tend to end.
func (g *generator) condition() []*node {
	local, period := g.anyLocal(), 2+g.draw(6)
	return slices.Concat(leaf(wasm.LocalGet, local), leaf(wasm.I32Const, 1), leaf(wasm.I32Add, 0), leaf(wasm.LocalTee, local),
		leaf(wasm.I32Const, period), leaf(i32RemU, 0), leaf(wasm.I32Const, 1+g.draw(period-1)), leaf(i32LtU, 0))
}

func (g *generator) value(depth int) []*node {
	kinds := 16
	if depth <= 0 {
		kinds = 3
	}
	switch g.draw(kinds) {
	case 0:
		return leaf(wasm.I32Const, g.draw(300))
	case 1:
		return leaf(wasm.GlobalGet, 0)
	case 3, 4, 5:
		return slices.Concat(g.value(depth-1), g.value(depth-1), leaf([]wasm.Opcode{wasm.I32Add, wasm.I32Mul, wasm.I32Add, i32RemU}[g.draw(4)], 0))
	case 6:
		return slices.Concat(g.value(depth-1), leaf(wasm.I32Load, 0))
	case 7:
		return slices.Concat(g.value(depth-1), leaf(wasm.Call, g.draw(g.functions)))
	case 8:
		return slices.Concat(g.value(depth-1), g.small(g.functions), leaf(wasm.CallIndirect, 0))
	case 9:
		return slices.Concat(g.small(2), leaf(wasm.MemoryGrow, 0))
	case 10, 11:
		return g.structure(depth-1, g.draw(2), 1)
	}
	return leaf(wasm.LocalGet, g.anyLocal())
}

// structure gives a block, loop or if, with its operands.
func (g *generator) structure(depth, params, results int) []*node {
	n := &node{op: []wasm.Opcode{wasm.Block, wasm.Loop, wasm.If}[g.draw(3)], params: params, results: results}
	if g.standard && g.draw(2) == 0 {
		n.op, n.catches = wasm.TryTable, g.catches()
	} else if g.legacy && g.draw(2) == 0 {
		n.op = wasm.LegacyTry
	}
	var before []*node
	if params > 0 {
		before = g.value(0)
	}
	if n.op == wasm.If {
		before = append(before, g.condition()...)
	}
	arm := func() []*node {
		code := leaf(wasm.Nop, 0) // so that no loop has Go's shape by chance
		if params > 0 {
			code = append(code, leaf(wasm.LocalSet, g.anyLocal())...)
		}
		code = append(code, g.statements(depth)...)
		if results > 0 {
			code = append(code, g.value(depth)...)
		}
		return code
	}
	g.open = append(g.open, n)
	n.body = arm()
	if n.op == wasm.If && (params != results || g.draw(2) == 1) {
		n.otherwise = arm()
	}
	if n.op == wasm.LegacyTry {
		g.endTry(n, depth)
	}
	g.open = g.open[:len(g.open)-1]
	return append(before, n)
}

func (n *node) arity() int {
	if n.op == wasm.Loop {
		return n.params
	}
	return n.results
}

// label picks a label that takes so many values, or any if arity is negative.
func (g *generator) label(arity int) (depth uint32, target *node) {
	var depths []int
	for i, n := range slices.Backward(g.open) {
		if n != nil && (arity < 0 || n.arity() == arity) {
			depths = append(depths, len(g.open)-1-i)
		}
	}
	picked := depths[g.draw(len(depths))]
	target = g.open[len(g.open)-1-picked]
	target.targeted = true
	return uint32(picked), target
}

func (g *generator) statements(depth int) (code []*node) {
	for range g.draw(4) {
		code = append(code, g.statement(depth)...)
	}
	return code
}

func (g *generator) statement(depth int) []*node {
	if g.later() && g.draw(3) == 0 {
		return g.laterStatement(depth)
	}
	switch kind := g.draw(24); {
	case kind < 2:
		return slices.Concat(g.value(depth), leaf(wasm.LocalSet, g.anyLocal()))
	case kind < 5: // leaves a trace of the path taken
		return slices.Concat(leaf(wasm.GlobalGet, 0), leaf(wasm.I32Const, 31), leaf(wasm.I32Mul, 0), g.value(0), leaf(wasm.I32Add, 0), leaf(wasm.GlobalSet, 0))
	case kind == 5:
		return slices.Concat(g.small(64), g.value(depth), leaf(wasm.I32Store, 0))
	case kind == 6:
		return slices.Concat(g.small(64), g.value(0), g.small(70000), leaf(wasm.MemoryFill, 0))
	case kind < 14 && depth > 0:
		return g.structure(depth-1, g.draw(4)/3, 0)
	case kind < 18 && g.dispatch != nil:
		return g.conditionalJump()
	case kind == 23 && len(g.open) > 2:
		return slices.Concat(g.value(0), leaf([]wasm.Opcode{wasm.Return, wasm.Unreachable}[g.draw(2)], 0))
	}
	return g.branch()
}

func (g *generator) branch() (code []*node) {
	depth, target := g.label(-1)
	if target.arity() > 0 {
		code = g.value(1)
	}
	switch kind := g.draw(8); {
	case kind == 6 && len(g.open) > 2:
		return append(code, leaf(wasm.Br, int(depth))...)
	case kind == 7 && len(g.open) > 2:
		table := &node{op: wasm.BrTable, labels: []uint32{depth}}
		for range g.draw(4) {
			other, _ := g.label(target.arity())
			table.labels = append(table.labels, other)
		}
		return append(slices.Concat(code, g.small(5)), table)
	}
	code = slices.Concat(code, g.condition(), leaf(wasm.BrIf, int(depth)))
	if target.arity() > 0 {
		code = append(code, leaf(wasm.Drop, 0)...)
	}
	return code
}

// goShape gives a dispatch loop on the parameter, whose gotos make any graph.
// Now and then it breaks one of the rules that Go's compiler keeps.
func (g *generator) goShape() *node {
	segments, flaw := 1+g.draw(9), g.draw(12)
	table := &node{op: wasm.BrTable}
	for i := range segments {
		table.labels = append(table.labels, slices.Repeat([]uint32{uint32(i)}, 1+g.draw(2))...)
	}
	if flaw == 9 {
		table.labels[g.draw(len(table.labels))] = uint32(g.draw(segments + 1))
	}
	if flaw != 10 {
		g.local = 1
	}
	g.dispatch, g.pcs = &node{op: wasm.Loop, targeted: true}, len(table.labels)+1
	g.open = append(g.open, make([]*node, 1+segments)...)
	code := append(leaf(wasm.LocalGet, 0), table)
	for range segments {
		g.open = g.open[:len(g.open)-1]
		if flaw == 11 {
			g.open[len(g.open)-1] = &node{op: wasm.Block}
		}
		code = slices.Concat([]*node{{op: wasm.Block, body: code}}, g.statements(1))
		switch g.draw(5) {
		case 1, 2, 3:
			code = append(code, g.conditionalJump()...)
		case 4:
			code = append(code, g.jump(0)...)
		}
	}
	loop := g.dispatch
	loop.body, g.open, g.dispatch = code, g.open[:1], nil
	return loop
}

func (g *generator) conditionalJump() []*node {
	return append(g.condition(), &node{op: wasm.If, body: g.jump(1)})
}

func (g *generator) jump(deeper int) []*node {
	return slices.Concat(leaf(wasm.I32Const, g.draw(g.pcs)), leaf(wasm.LocalSet, 0), leaf(wasm.Br, len(g.open)-2+deeper))
}

func (p program) encode() []byte {
	const i32 = byte(wasm.I32)
	count := byte(len(p.functions))
	elements, code := []byte{1, 0, byte(wasm.I32Const), 0, byte(wasm.End), count}, []byte{count}
	for i, function := range p.functions {
		locals := []byte{1, programLocals - 1, i32}
		if p.standard {
			locals = []byte{2, programLocals - 1, i32, 1, byte(wasm.ExnRef)}
		}
		body := append(encodeNodes(locals, function), byte(wasm.End))
		elements, code = append(elements, byte(i)), append(binary.AppendUvarint(code, uint64(len(body))), body...)
	}
	types := []byte{2, 0x60, 1, i32, 1, i32, 0x60, 1, i32, 0}
	if p.later() {
		types = append(types, 0x60, 0, 0)
		types[0] = 3
	}
	m := wasm.AppendSection([]byte(wasm.Header), wasm.SectionType, types)
	m = wasm.AppendSection(m, wasm.SectionFunction, []byte{count}, make([]byte, count))
	m = wasm.AppendSection(m, wasm.SectionTable, []byte{1, byte(wasm.FuncRef), 0, count})
	m = wasm.AppendSection(m, wasm.SectionMemory, []byte{1, 1, 1, programPages})
	if p.later() {
		m = wasm.AppendSection(m, wasm.SectionTag, []byte{2, 0, 2, 0, 1})
	}
	m = wasm.AppendSection(m, wasm.SectionGlobal, []byte{1, i32, 1, byte(wasm.I32Const), 0, byte(wasm.End)})
	m = wasm.AppendSection(m, wasm.SectionExport, []byte("\x02\x04main\x00\x00\x05trace\x03\x00"))
	m = wasm.AppendSection(m, wasm.SectionElement, elements)
	return wasm.AppendSection(m, wasm.SectionCode, code)
}

func (n *node) blockType() byte {
	if n.givesRef {
		return byte(wasm.ExnRef)
	}
	return [2][2]byte{{wasm.EmptyBlock, byte(wasm.I32)}, {1, 0}}[n.params][n.results]
}

func encodeNodes(out []byte, nodes []*node) []byte {
	for _, n := range nodes {
		out = n.op.Append(out)
		switch n.op {
		case wasm.Block, wasm.Loop, wasm.If, wasm.TryTable, wasm.LegacyTry:
			out = append(out, n.blockType())
			if n.op == wasm.TryTable {
				out = encodeCatches(out, n.catches)
			}
			out = encodeNodes(out, n.body)
			if n.otherwise != nil {
				out = encodeNodes(append(out, byte(wasm.Else)), n.otherwise)
			}
			out = encodeNodes(out, n.clauses)
			if !n.delegates() {
				out = append(out, byte(wasm.End))
			}
		case wasm.LegacyCatch:
			out = encodeNodes(append(out, byte(n.arg)), n.body)
		case wasm.LegacyCatchAll:
			out = encodeNodes(out, n.body)
		case wasm.BrTable:
			out = append(out, byte(len(n.labels)-1))
			for _, label := range n.labels {
				out = append(out, byte(label))
			}
		case wasm.I32Const:
			out = wasm.AppendSigned(out, int64(n.arg))
		case wasm.I32Load, wasm.I32Store, wasm.CallIndirect, wasm.ReturnCallIndirect:
			out = append(out, 0, 0)
		case wasm.Br, wasm.BrIf, wasm.Call, wasm.LocalGet, wasm.LocalSet, wasm.LocalTee,
			wasm.GlobalGet, wasm.GlobalSet, wasm.MemoryGrow, wasm.MemoryFill, wasm.Throw, wasm.ReturnCall, wasm.Rethrow, wasm.Delegate:
			out = append(out, byte(n.arg))
		}
	}
	return out
}
