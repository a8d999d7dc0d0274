package rewrite

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// This pass turns exceptions and tail calls into plain branches, calls and returns,
// so that no engine sees either. wazero's own will not do for a sandbox. Its
// compiler copies the stack at each try_table and so forgets what is then written
// to locals, its exnref is a pointer that Go's collector cannot see, and whether
// its tail calls grow the stack depends on the processor.
//
// Both features leave a function early, with no results to give. So its body is
// put in a block, after which it returns zeros. throw.go and chain.go say how the
// caller then knows to ignore them.
//
//	block $early
//	  ...the body...
//	  br $function
//	end
//	zeros
//
// A try_table becomes three blocks. Within it, an exception leads to $handler in
// place of $early.
//
//	block $try
//	  block $handler
//	    block ...the body... end
//	    br $try
//	  end
//	  for each clause: if it matches, push its values and branch to its label
//	  br to the $handler or $early around this one
//	end

// The instructions that are made up for this pass.
const (
	isUnwinding wasm.Opcode = toll - 1 - iota // gives whether the last call ended in an exception
	hasTag                                    // gives whether the exception has the tag in Arg
	getPayload                                // gives its values, for the tag in Arg
	getExnRef                                 // gives a reference to it
	caught                                    // ends the unwinding
	isChained                                 // gives whether this function was reached by a tail call
	runChain                                  // calls the trampoline for the type in Arg
	zeros                                     // gives the results of the type in Arg
)

// lowerer rewrites the instructions of functions, reusing its memory.
type lowerer struct {
	out       []wasm.Instruction
	nextLabel uint32
	// blockTypes has the encoded type of each block that this pass opened with one.
	blockTypes map[uint32][]byte
	// arities has the number of values that each label takes, if any clause needs to know.
	arities map[uint32]int
	early   uint32
	tries   []try // those whose bodies are open

	clauses []clause // the open ones of legacy tries
	// held is how many locals those need, from firstHeld on.
	held, firstHeld uint32
}

// try is a try_table or a legacy try.
type try struct {
	label, handler, body uint32 // of its three blocks
	encoding             []byte
}

// leavesEarly reports whether an instruction needs this pass.
func (l *layout) leavesEarly(in wasm.Instruction) bool {
	return isLater(in) || l.exceptions != nil && (in.Op == wasm.Call || in.Op == wasm.CallIndirect)
}

func isLater(in wasm.Instruction) bool {
	return in.Op.IsTry() || in.Op.IsThrow() || in.Op.IsTailCall()
}

// lower returns the code of a function of the given type in WebAssembly 2.0, and
// how many labels it has. It may add locals to the body.
func (w *functionWriter) lower(code []wasm.Instruction, labels, signature uint32) ([]wasm.Instruction, uint32, error) {
	p, results := &w.lowered, w.Types[signature].Results
	*p = lowerer{
		out: append(p.out[:0], code[0]), nextLabel: labels, tries: p.tries[:0],
		clauses: p.clauses[:0], firstHeld: uint32(w.body.LocalCount),
		blockTypes: map[uint32][]byte{}, arities: map[uint32]int{0: len(results)},
	}
	p.early = p.open(wasm.Block, nil)
	body := p.open(wasm.Block, w.resultsOnly(signature))
	for _, in := range code[1 : len(code)-1] {
		if w.code.Catches != nil {
			p.noteArity(w.Module, in, w.code.Encoding(in))
		}
		switch {
		case in.Op.IsTry():
			w.openTry(in)
		case in.Op == wasm.End && p.inBodyOf(in.Arg):
			if err := w.closeTry(in); err != nil {
				return nil, 0, err
			}
		case in.Op == wasm.LegacyCatch, in.Op == wasm.LegacyCatchAll:
			w.openClause(in.Arg)
		case in.Op == wasm.End && p.inClauseOf(in.Arg):
			t := p.closeClause().try
			p.passOn(t, p.handler())
		case in.Op == wasm.Delegate:
			t := p.closeBody()
			p.passOn(t, p.handlerAt(in.Arg))
		case in.Op.IsThrow():
			if in.Op == wasm.Rethrow {
				in.Arg = p.holder(in.Arg)
			}
			p.keep(in).add(wasm.Br, p.handler())
		case in.Op.IsTailCall():
			callee := w.TailCall(w.code.Encoding(in)).Type
			if !slices.Equal(w.Types[callee].Results, results) {
				return nil, 0, illTyped(in, "a tail call gives other results than its caller")
			}
			p.keep(in).add(isChained, 0).add(wasm.BrIf, p.early).add(runChain, callee).add(wasm.Br, 0)
		case w.leavesEarly(in):
			p.keep(in).add(isUnwinding, 0).add(wasm.BrIf, p.handler())
		default:
			p.keep(in)
		}
	}
	p.add(wasm.End, body).add(wasm.Br, 0).add(wasm.End, p.early).add(zeros, signature).keep(code[len(code)-1])
	if p.held > 0 {
		w.body.Locals = append(slices.Clip(w.body.Locals), wasm.Locals{Count: p.held, Type: wasm.ExternRef})
		w.body.LocalCount += int(p.held)
	}
	return p.out, p.nextLabel, nil
}

// illTyped refuses what the engine could no longer see to be wrong.
func illTyped(in wasm.Instruction, problem string) error {
	return hint.Wrap(fmt.Errorf("invalid WebAssembly at byte %d: %s", in.Offset(), problem), "the module is damaged; build or fetch it again")
}

func (p *lowerer) noteArity(m *wasm.Module, in wasm.Instruction, encoding []byte) {
	switch in.Op {
	case wasm.Loop:
		p.arities[in.Arg], _ = m.BlockArity(encoding)
	case wasm.Block, wasm.If, wasm.TryTable, wasm.LegacyTry:
		_, p.arities[in.Arg] = m.BlockArity(encoding)
	}
}

// handler returns the label to which an exception leads from here.
func (p *lowerer) handler() uint32 { return p.handlerAt(math.MaxUint32) }

// handlerAt returns the one to which it would lead from just inside an open label.
// Labels are numbered as they open, so the tries further in have higher ones.
func (p *lowerer) handlerAt(label uint32) uint32 {
	around := sort.Search(len(p.tries), func(i int) bool { return p.tries[i].label > label })
	if around == 0 {
		return p.early
	}
	return p.tries[around-1].handler
}

func (p *lowerer) inBodyOf(label uint32) bool {
	return len(p.tries) > 0 && p.tries[len(p.tries)-1].label == label
}

func (w *functionWriter) openTry(in wasm.Instruction) {
	p, t := &w.lowered, try{label: in.Arg, encoding: w.code.Encoding(in)}
	p.keep(in.Replace(toll, uint32(cost(in.Op)))).add(wasm.Block, t.label)
	p.blockTypes[t.label] = t.encoding[1:]
	t.handler = p.open(wasm.Block, w.paramsOnly(t.encoding))
	t.body = p.open(wasm.Block, t.encoding[1:])
	p.tries = append(p.tries, t)
}

// closeBody ends the body of the innermost try. Only an exception gets to what follows.
func (p *lowerer) closeBody() try {
	t := p.tries[len(p.tries)-1]
	p.tries = p.tries[:len(p.tries)-1]
	p.add(wasm.End, t.body).add(wasm.Br, t.label).add(wasm.End, t.handler)
	return t
}

// closeTry ends a try_table, or a legacy try that has no clauses.
func (w *functionWriter) closeTry(end wasm.Instruction) error {
	p := &w.lowered
	t := p.closeBody()
	for _, catch := range w.code.Catches[t.label] {
		if catchValues(w.Module, catch) != p.arities[catch.Label] {
			return illTyped(end, "a catch gives other values than its label takes")
		}
		matched := p.match(catch)
		p.take(w.Module, catch).add(wasm.Br, catch.Label).add(wasm.End, matched)
	}
	p.passOn(t, p.handler())
	return nil
}

// match opens a block that is entered if the exception is one for the clause.
func (p *lowerer) match(catch wasm.Catch) (label uint32) {
	if catch.All {
		return p.open(wasm.Block, nil)
	}
	return p.add(toll, exceptionCost).add(hasTag, catch.Tag).open(wasm.If, nil)
}

// take gives a clause its values, and ends the unwinding.
func (p *lowerer) take(m *wasm.Module, catch wasm.Catch) *lowerer {
	if !catch.All {
		p.add(getPayload, catch.Tag)
	}
	if catch.Ref {
		p.add(getExnRef, 0)
	}
	return p.add(toll, uint32(catchValues(m, catch)*exceptionCost)).add(caught, 0)
}

// passOn ends a try, and sends what no clause took to another handler.
func (p *lowerer) passOn(t try, handler uint32) { p.add(wasm.Br, handler).add(wasm.End, t.label) }

// catchValues counts what a clause gives to its label.
func catchValues(m *wasm.Module, catch wasm.Catch) (values int) {
	if !catch.All {
		values = len(m.Payload(catch.Tag))
	}
	if catch.Ref {
		values++
	}
	return values
}

func (p *lowerer) open(op wasm.Opcode, blockType []byte) (label uint32) {
	label, p.nextLabel = p.nextLabel, p.nextLabel+1
	if blockType != nil {
		p.blockTypes[label] = blockType
	}
	p.add(op, label)
	return label
}

func (p *lowerer) add(op wasm.Opcode, arg uint32) *lowerer {
	return p.keep(wasm.Instruction{Op: op, Arg: arg})
}

func (p *lowerer) keep(in wasm.Instruction) *lowerer {
	p.out = append(p.out, in)
	return p
}
