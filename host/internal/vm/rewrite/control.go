package rewrite

import "github.com/spanseal/spanseal/host/internal/vm/wasm"

// owedAtTable is the fuel left owing at every label that a br_table leads to. One
// instruction branches to them all, so they must agree on an amount. Any would
// do; this one saves a subtraction after each call in code that Go compiles,
// where three instructions and such a label follow.
const owedAtTable = 3

// control rewrites an instruction that opens, closes or branches to a label.
func (w *functionWriter) control(in wasm.Instruction, encoding []byte) {
	switch in.Op {
	case wasm.Block:
		if blockType := w.lowered.blockTypes[in.Arg]; blockType != nil {
			w.op(in.Op).raw(blockType...)
		} else {
			w.raw(encoding...)
		}
		w.push(in.Arg)
	case wasm.Loop:
		w.openLoop(in, encoding)
	case wasm.If:
		if w.labels[in.Arg].tabled {
			w.settle(owedAtTable)
		}
		w.raw(encoding...)
		l := w.push(in.Arg)
		l.owedAtIf = w.owed
		if !l.hasElse {
			l.owed, l.agreed = w.owed, true
		}
	case wasm.Else:
		w.arrive(in.Arg)
		w.op(in.Op)
		w.owed, w.dead = w.labels[in.Arg].owedAtIf, false
	case wasm.End:
		w.close(in.Arg)
	case wasm.Br, wasm.BrIf:
		w.arrive(in.Arg)
		w.with(in.Op, w.distance(in.Arg))
		w.dead = w.dead || in.Op == wasm.Br
	case wasm.BrTable:
		w.settle(owedAtTable)
		targets := w.code.Labels(in)
		w.with(in.Op, uint32(len(targets)-1))
		for _, target := range targets {
			w.number(w.distance(target))
		}
		w.dead = true
	}
}

func (w *functionWriter) push(id uint32) *label {
	w.depth++
	l := &w.labels[id]
	l.depth, l.owed, l.agreed = w.depth, owedAtTable, l.tabled
	return l
}

func (w *functionWriter) distance(id uint32) uint32 { return w.depth - w.labels[id].depth }

// arrive prepares for control to pass to a label.
func (w *functionWriter) arrive(id uint32) {
	if l := &w.labels[id]; l.agreed {
		w.settle(l.owed)
	} else if !w.dead {
		l.owed, l.agreed = w.owed, true
	}
}

// openLoop begins a loop with a test of the fuel. The refill goes outside where
// it can, since a call inside would cost the loop its registers:
//
//	block $done
//	  loop $again
//	    block $empty
//	      loop
//	        br_if $empty (fuel < 0)
//	        ...
//	      end
//	      br $done
//	    end
//	    refill
//	    br $again
//	  end
//	end
func (w *functionWriter) openLoop(in wasm.Instruction, encoding []byte) {
	l := &w.labels[in.Arg]
	if !l.targeted {
		w.raw(encoding...)
		w.push(in.Arg)
		return
	}
	owed := int64(0)
	if l.tabled {
		owed = owedAtTable
	}
	w.settle(owed)
	params, _ := w.BlockArity(encoding)
	l.outlined = params == 0
	if l.outlined {
		w.op(wasm.Block).raw(encoding[1:]...).raw(encoding...).open(wasm.Block).raw(encoding...)
		w.depth += 3
		w.isEmpty().with(wasm.BrIf, 1)
	} else {
		w.raw(encoding...)
		w.test()
	}
	w.push(in.Arg)
	l.owed, l.agreed = owed, true
}

func (w *functionWriter) close(id uint32) {
	l := &w.labels[id]
	if !l.loop {
		w.arrive(id)
		w.owed, w.dead = l.owed, !l.agreed
	}
	w.op(wasm.End)
	w.depth--
	if l.outlined {
		w.with(wasm.Br, 2).op(wasm.End)
		w.refillOwing(l.owed)
		w.with(wasm.Br, 0).op(wasm.End).op(wasm.End)
		w.depth -= 3
	}
}
