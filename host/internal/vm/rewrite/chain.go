package rewrite

import (
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// A chain is a run of tail calls. Each one parks its arguments and its callee in
// globals. The first function of a chain then calls a trampoline, which makes the
// parked call. Every later one returns to that trampoline, which makes the next.
// So a chain of any length holds its first frame, the trampoline's and one more.
//
// A function knows that a trampoline called it by its depth: no other frame lies
// directly on the depth at which the innermost trampoline runs.

// chainLayout says where the things lie that tail calls need.
type chainLayout struct {
	// depth is the global with the innermost trampoline's depth. route says which of
	// its routes is to be taken next, from one, and slot which element of the table.
	depth, route, slot uint32
	arguments          map[wasm.ValueType][]uint32 // globals

	// callees are the functions that are called directly, in order. They are put in a
	// table of their own, so that a trampoline needs no route for each.
	callees []uint32
	routes  map[route]int32
	// trampolines has the function for each type. Those with the same results share one.
	trampolines map[uint32]uint32
	// weight is what a function with tail calls weighs more, for the trampoline's frame.
	weight int64
}

// route is a way to make a parked call.
type route struct{ signature, table uint32 }

func (l *layout) routeOf(call wasm.TailCall) route {
	if call.Direct {
		return route{call.Type, uint32(len(l.Tables))}
	}
	return route{call.Type, call.Table}
}

func (l *layout) defineChains(calls []wasm.TailCall) {
	c := &chainLayout{
		depth: l.addVariable(wasm.I32), route: l.addVariable(wasm.I32), slot: l.addVariable(wasm.I32),
		arguments: map[wasm.ValueType][]uint32{}, routes: map[route]int32{}, trampolines: map[uint32]uint32{},
	}
	l.chains = c
	var groups [][]route // of those with the same results
	groupOf, values := map[string]int{}, 0
	for _, call := range calls {
		if call.Direct {
			c.callees = append(c.callees, call.Function)
		}
		r, signature := l.routeOf(call), l.Types[call.Type]
		if c.routes[r] != 0 {
			continue
		}
		results := string(wasm.Signature{Results: signature.Results}.Append(nil))
		group, known := groupOf[results]
		if !known {
			group, groupOf[results], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[group] = append(groups[group], r)
		c.routes[r] = int32(len(groups[group]))
		values += len(signature.Params) + len(signature.Results)
		l.addArguments(signature.Params)
	}
	slices.Sort(c.callees)
	c.weight = int64(1 + values/valuesPerWeight)
	for _, routes := range groups {
		results := l.addType(wasm.Signature{Results: l.Types[routes[0].signature].Results})
		trampoline := l.addHelper(results, l.trampolineBody(routes, results))
		for _, r := range routes {
			c.trampolines[r.signature] = trampoline
		}
	}
}

// addArguments makes sure that there are enough globals to park such parameters in.
func (l *layout) addArguments(params []wasm.ValueType) {
	arguments, needed := l.chains.arguments, map[wasm.ValueType]int{}
	for _, t := range params {
		if needed[t]++; needed[t] > len(arguments[t]) {
			arguments[t] = append(arguments[t], l.addVariable(t))
		}
	}
}

// parking returns the global for each parameter.
func (c *chainLayout) parking(params []wasm.ValueType) []uint32 {
	globals, used := make([]uint32, len(params)), map[wasm.ValueType]int{}
	for i, t := range params {
		globals[i] = c.arguments[t][used[t]]
		used[t]++
	}
	return globals
}

// trampolineBody makes parked calls until one parks no other.
//
//	loop $next
//	  block $called
//	    block ... block
//	      br_table (route)
//	    end
//	    route = 0; call_indirect; br $called ...for each route
//	  end
//	  br_if $next (route)
//	end
func (l *layout) trampolineBody(routes []route, results uint32) []byte {
	const outerDepth = 0 // its local
	c, count := l.chains, uint32(len(routes))
	a := new(assembler).raw(1, 1, byte(wasm.I32))
	a.with(wasm.GlobalGet, c.depth).with(wasm.LocalSet, outerDepth)
	a.with(wasm.GlobalGet, l.counter).op(wasm.I32Wrap).i32(depthMask).op(wasm.I32And).with(wasm.GlobalSet, c.depth)
	a.op(wasm.Loop).signed(int64(results)).op(wasm.Block).signed(int64(results))
	for range routes {
		a.open(wasm.Block)
	}
	a.with(wasm.GlobalGet, c.route).with(wasm.BrTable, count).number(0)
	for i := range count {
		a.number(i)
	}
	for i, r := range routes {
		a.op(wasm.End).i32(0).with(wasm.GlobalSet, c.route)
		for _, global := range c.parking(l.Types[r.signature].Params) {
			a.with(wasm.GlobalGet, global)
		}
		a.with(wasm.GlobalGet, c.slot).with(wasm.CallIndirect, r.signature).number(r.table).with(wasm.Br, count-1-uint32(i))
	}
	a.op(wasm.End).with(wasm.GlobalGet, c.route).with(wasm.BrIf, 0).op(wasm.End)
	return a.with(wasm.LocalGet, outerDepth).with(wasm.GlobalSet, c.depth).op(wasm.End).out
}

// chain writes a tail call, or an instruction that [lowerer] made up to follow one.
func (w *functionWriter) chain(in wasm.Instruction, encoding []byte) {
	c := w.chains
	switch in.Op {
	case isChained:
		w.with(wasm.LocalGet, w.fuel).op(wasm.I32Wrap).i32(depthMask).op(wasm.I32And)
		w.with(wasm.GlobalGet, c.depth).i32(int32(w.weight)).op(wasm.I32Add).op(wasm.I32Eq)
	case runChain:
		w.publish(0)
		w.with(wasm.Call, c.trampolines[in.Arg])
		w.reload()
	default:
		call := w.TailCall(encoding)
		if call.Direct {
			slot, _ := slices.BinarySearch(c.callees, call.Function)
			w.i32(int32(slot))
		}
		w.with(wasm.GlobalSet, c.slot)
		for _, global := range slices.Backward(c.parking(w.Types[call.Type].Params)) {
			w.with(wasm.GlobalSet, global)
		}
		w.i32(c.routes[w.routeOf(call)]).with(wasm.GlobalSet, c.route)
	}
}
