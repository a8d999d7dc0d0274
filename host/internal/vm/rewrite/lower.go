package rewrite

import (
	"fmt"
	"slices"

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
//	block $after
//	  block $handler
//	    block ...the body... end
//	    br $after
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
	tries   []try // those that are open
}

// try is the labels of a try_table's three blocks.
type try struct{ after, handler, body uint32 }

// leavesEarly reports whether an instruction needs this pass.
func (l *layout) leavesEarly(in wasm.Instruction) bool {
	return isLater(in) || l.exceptions != nil && (in.Op == wasm.Call || in.Op == wasm.CallIndirect)
}

func isLater(in wasm.Instruction) bool {
	return in.Op == wasm.TryTable || in.Op == wasm.Throw || in.Op == wasm.ThrowRef || in.Op.IsTailCall()
}

// lower returns the code of a function of the given type in WebAssembly 2.0, and
// how many labels it has.
func (w *functionWriter) lower(code []wasm.Instruction, labels, signature uint32) ([]wasm.Instruction, uint32, error) {
	p, results := &w.lowered, w.Types[signature].Results
	*p = lowerer{
		out: append(p.out[:0], code[0]), nextLabel: labels, tries: p.tries[:0],
		blockTypes: map[uint32][]byte{}, arities: map[uint32]int{0: len(results)},
	}
	p.early = p.open(wasm.Block, nil)
	body := p.open(wasm.Block, w.resultsOnly(signature))
	for _, in := range code[1 : len(code)-1] {
		if w.code.Catches != nil {
			p.noteArity(w.Module, in, w.code.Encoding(in))
		}
		switch {
		case in.Op == wasm.TryTable:
			w.openTry(in)
		case in.Op == wasm.End && len(p.tries) > 0 && in.Arg == p.tries[len(p.tries)-1].body:
			if err := w.closeTry(in); err != nil {
				return nil, 0, err
			}
		case in.Op == wasm.Throw, in.Op == wasm.ThrowRef:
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
	case wasm.Block, wasm.If, wasm.TryTable:
		_, p.arities[in.Arg] = m.BlockArity(encoding)
	}
}

// handler returns the label to which an exception leads from here.
func (p *lowerer) handler() uint32 {
	if len(p.tries) == 0 {
		return p.early
	}
	return p.tries[len(p.tries)-1].handler
}

func (w *functionWriter) openTry(in wasm.Instruction) {
	p, encoding := &w.lowered, w.code.Encoding(in)
	p.keep(in.Replace(toll, uint32(cost(in.Op))))
	t := try{after: p.open(wasm.Block, encoding[1:]), body: in.Arg}
	t.handler = p.open(wasm.Block, w.paramsOnly(encoding))
	p.add(wasm.Block, t.body).blockTypes[t.body] = encoding[1:]
	p.tries = append(p.tries, t)
}

func (w *functionWriter) closeTry(end wasm.Instruction) error {
	p := &w.lowered
	t := p.tries[len(p.tries)-1]
	p.tries = p.tries[:len(p.tries)-1]
	p.keep(end).add(wasm.Br, t.after).add(wasm.End, t.handler)
	for _, catch := range w.code.Catches[t.body] {
		values := catchValues(w.Module, catch)
		if values != p.arities[catch.Label] {
			return illTyped(end, "a catch gives other values than its label takes")
		}
		var matched uint32
		if catch.All {
			matched = p.open(wasm.Block, nil)
		} else {
			matched = p.add(toll, exceptionCost).add(hasTag, catch.Tag).open(wasm.If, nil)
			p.add(getPayload, catch.Tag)
		}
		if catch.Ref {
			p.add(getExnRef, 0)
		}
		p.add(toll, uint32(values*exceptionCost)).add(caught, 0).add(wasm.Br, catch.Label).add(wasm.End, matched)
	}
	p.add(wasm.Br, p.handler()).add(wasm.End, t.after)
	return nil
}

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
