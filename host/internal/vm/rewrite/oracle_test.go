package rewrite_test

import (
	"encoding/binary"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

type verdict string

const (
	returned      verdict = "returned"
	trapped       verdict = "trapped"
	uncaught      verdict = "uncaught"
	outOfFuel     verdict = "out of fuel"
	stackOverflow verdict = "stack overflow"
)

// outcome is what can be seen of a call. Only the verdict counts unless it returned.
type outcome struct {
	verdict       verdict
	result, trace uint32
	fuel          uint64
	memory        [96]byte
}

// oracle interprets a program as docs/determinism.md says, counting one instruction
// at a time. It shares no logic with the rewriter.
type oracle struct {
	program
	budget, spent uint64
	depth         int
	global        uint32
	memory        []byte
	stack         []uint32

	// thrown has every exception so far. An exnref is a place in it, from one, and so is flying.
	thrown []exception
	flying uint32
	callee uint32 // of a tail call
	// caught has, for each open label, the exception that its clause took.
	caught []uint32
	// skipping is how many more labels a delegate has the flying exception pass.
	skipping uint32
	// These count what happened.
	catches, replaced, rethrows, delegations int
}

// frame is the locals of a function.
type frame [programLocals + 1]uint32

const (
	pageSize = 65536
	// Besides these, run gives the depth of a label to branch to.
	fellOut, returning, throwing, tailCalling = -1, -2, -3, -4
)

// predict returns the outcome of main(arg), and the fuel used however it ended.
func predict(p program, arg uint32, budget uint64) (out outcome, spent uint64) {
	return newOracle(p, budget).main(arg)
}

func newOracle(p program, budget uint64) *oracle {
	return &oracle{program: p, budget: budget, memory: make([]byte, pageSize)}
}

func (o *oracle) main(arg uint32) (out outcome, spent uint64) {
	defer func() {
		if stopped := recover(); stopped != nil {
			out, spent = outcome{verdict: stopped.(verdict)}, o.spent
		}
	}()
	o.push(arg)
	o.require(o.call(0, true) != throwing, uncaught)
	return outcome{returned, o.pop(), o.global, o.spent, [96]byte(o.memory)}, o.spent
}

func (o *oracle) require(holds bool, otherwise verdict) {
	if !holds {
		panic(otherwise)
	}
}

func (o *oracle) checkpoint() { o.require(o.spent <= o.budget, outOfFuel) }

func (o *oracle) push(value uint32) { o.stack = append(o.stack, value) }

func (o *oracle) pop() uint32 {
	value := o.stack[len(o.stack)-1]
	o.stack = o.stack[:len(o.stack)-1]
	return value
}

func (o *oracle) bytes(address, size uint32) []byte {
	o.require(uint64(address)+uint64(size) <= uint64(len(o.memory)), trapped)
	return o.memory[address:][:size]
}

// call takes an argument from the stack, and leaves the result unless it is throwing.
// The first function of a chain of tail calls keeps its frame.
func (o *oracle) call(function uint32, first bool) int {
	weight := 1
	if hasTailCall(o.functions[function]) {
		weight++
	}
	o.checkpoint()
	o.depth += weight
	o.require(o.depth <= 1900, stackOverflow)
	locals := &frame{o.pop()}
	height := len(o.stack)
	end := o.run(o.functions[function], locals)
	o.checkpoint()
	if end != throwing {
		o.stack = append(o.stack[:height], o.pop())
	}
	for first && end == tailCalling {
		if end = o.call(o.callee, false); end == tailCalling {
			o.replaced++
		}
	}
	o.depth -= weight
	if end == throwing || end == tailCalling {
		return end
	}
	return fellOut
}

func (o *oracle) structure(n *node, locals *frame) int {
	body := n.body
	if n.op == wasm.If && o.pop() == 0 {
		body = n.otherwise
	}
	height := len(o.stack) - n.params
	o.caught = append(o.caught, 0)
	defer func() { o.caught = o.caught[:len(o.caught)-1] }()
	for {
		if n.op == wasm.Loop && n.targeted {
			if o.dispatches {
				// The rewriter chooses these checkpoints, but must stop within one pass.
				o.require(o.spent <= o.budget+10_000, outOfFuel)
			} else {
				o.checkpoint()
			}
		}
		to := o.run(body, locals)
		if to == throwing && o.skipping == 0 {
			if n.op != wasm.LegacyTry {
				return o.catch(n.catches)
			}
			if n.delegates() {
				o.skipping = n.clauses[0].arg
				o.delegations++
				return throwing
			}
			o.stack = o.stack[:height]
			to = o.runClause(n, locals)
		}
		switch {
		case to == throwing && o.skipping > 0:
			o.skipping--
			return throwing
		case to < 0:
			return to
		case to > 0:
			return to - 1
		}
		o.stack = append(o.stack[:height], o.stack[len(o.stack)-n.arity():]...)
		if n.op != wasm.Loop {
			return fellOut
		}
	}
}

func (o *oracle) run(code []*node, locals *frame) int {
	for _, n := range code {
		if n.op != wasm.Nop && n.op != wasm.Block && n.op != wasm.Loop {
			o.spent++
		}
		switch n.op {
		case wasm.Block, wasm.Loop, wasm.If, wasm.TryTable, wasm.LegacyTry:
			if to := o.structure(n, locals); to != fellOut {
				return to
			}
		case wasm.Call, wasm.CallIndirect:
			if o.call(o.calleeOf(n), true) == throwing {
				return throwing
			}
		case wasm.ReturnCall, wasm.ReturnCallIndirect:
			o.callee, o.spent = o.calleeOf(n), o.spent+7
			return tailCalling
		case wasm.Throw, wasm.ThrowRef, wasm.Rethrow:
			o.throw(n)
			return throwing
		case wasm.Br:
			return int(n.arg)
		case wasm.BrIf:
			if o.pop() != 0 {
				return int(n.arg)
			}
		case wasm.BrTable:
			return int(n.labels[min(int(o.pop()), len(n.labels)-1)])
		case wasm.Return:
			return returning
		case wasm.LocalGet:
			o.push(locals[n.arg])
		case wasm.LocalSet:
			locals[n.arg] = o.pop()
		case wasm.LocalTee:
			locals[n.arg] = o.stack[len(o.stack)-1]
		default:
			o.step(n)
		}
	}
	return fellOut
}

func (o *oracle) calleeOf(call *node) uint32 {
	if call.op == wasm.Call || call.op == wasm.ReturnCall {
		return call.arg
	}
	return o.pop()
}

func (o *oracle) step(n *node) {
	switch n.op {
	case wasm.Unreachable:
		o.checkpoint()
		panic(trapped)
	case wasm.Drop:
		o.pop()
	case wasm.I32Const:
		o.push(n.arg)
	case wasm.GlobalGet:
		o.push(o.global)
	case wasm.GlobalSet:
		o.global = o.pop()
	case wasm.I32Add:
		o.push(o.pop() + o.pop())
	case wasm.I32Mul:
		o.push(o.pop() * o.pop())
	case i32LtU:
		right, left := o.pop(), o.pop()
		o.push(map[bool]uint32{true: 1}[left < right])
	case i32RemU:
		right, left := o.pop(), o.pop()
		o.require(right != 0, trapped)
		o.push(left % right)
	case wasm.I32Load:
		o.push(binary.LittleEndian.Uint32(o.bytes(o.pop(), 4)))
	case wasm.I32Store:
		value := o.pop()
		binary.LittleEndian.PutUint32(o.bytes(o.pop(), 4), value)
	case wasm.MemoryFill:
		size, value, address := o.pop(), o.pop(), o.pop()
		o.spent += 7 + uint64(size)/16
		o.checkpoint()
		filled := o.bytes(address, size)
		for i := range filled {
			filled[i] = byte(value)
		}
	case wasm.MemoryGrow:
		more, pages := o.pop(), uint32(len(o.memory)/pageSize)
		o.spent += 7 + 4096*uint64(more)
		o.checkpoint()
		if pages+more > programPages {
			o.push(1<<32 - 1)
			return
		}
		o.memory = append(o.memory, make([]byte, more*pageSize)...)
		o.push(pages)
	}
}
