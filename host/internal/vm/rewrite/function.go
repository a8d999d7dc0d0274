package rewrite

import (
	"encoding/binary"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// functionWriter rewrites bodies one after another, reusing its memory.
type functionWriter struct {
	*layout
	section []byte // the finished bodies
	findings

	assembler
	code     wasm.Code
	threaded []wasm.Instruction
	added    [8]byte // for encodeAdded
	lowered  lowerer
	bounds   boundsSharer
	nans     nanFinder
	labels   []label
	depth    uint32 // of the labels open in the output

	body    wasm.Body
	weight  int64
	fuel    uint32           // the local that stands in for the counter
	scratch []wasm.ValueType // the locals after it

	owed int64 // fuel used on the way here and not yet taken from the local
	dead bool  // control cannot get here

	moved bool // control may have come from elsewhere since the last mark
}

// findings is what some bodies were seen to do.
type findings struct {
	changesTables bool
	grown         uint32   // a bit for each table that table.grow names
	referenced    []uint32 // the operands of ref.func
}

// label is what is known of a block, loop or if.
type label struct {
	depth uint32
	// Every path must reach the label owing the same fuel. The first path to be
	// written sets the amount, and the others adjust to it.
	owed   int64
	agreed bool

	owedAtIf int64
	loop     bool
	hasElse  bool
	targeted bool // by some branch
	tabled   bool // by a br_table
	outlined bool // a loop whose refill lies outside it
}

// function appends the rewritten form of a body to the section.
func (w *functionWriter) function(index int) error {
	w.body = w.Bodies[index]
	if err := w.Instructions(w.body, &w.code); err != nil {
		return err
	}
	code, labels := w.code.Instructions, w.code.LabelCount
	if d := findDispatch(&w.code); d != nil && !slices.ContainsFunc(code, isLater) {
		w.threaded, labels = d.thread(w.threaded[:0], &w.code)
		code = w.threaded
	}
	signature := w.Functions[w.ImportedFunctions+index]
	w.lowered.blockTypes = nil
	if (w.exceptions != nil || w.chains != nil) && slices.ContainsFunc(code, w.leavesEarly) {
		var err error
		if code, labels, err = w.lower(code, labels, signature); err != nil {
			return err
		}
	}
	w.weight = w.weightOf(w.body, &w.code)
	w.out, w.scratch, w.fuel = w.out[:0], w.scratch[:0], uint32(w.body.LocalCount)
	w.depth, w.owed, w.dead, w.moved = 0, entryCost(w.body), false, true
	if w.marks == nil { // a shared check would hide which access trapped
		var bases int
		code, bases = w.bounds.share(&w.code, code, w.fuel+1)
		w.scratch = append(w.scratch, slices.Repeat([]wasm.ValueType{wasm.I32}, bases)...)
	}
	w.survey(code, int(labels))
	exposed := w.nans.find(code)

	w.enter()
	w.markStart()
	// A block takes the place of the function's own label, so that a branch to it
	// still passes through leave.
	w.op(wasm.Block).raw(w.resultsOnly(signature)...)
	w.push(0)
	for at := 1; at < len(code); at++ {
		if w.marks != nil {
			w.mark(code[at])
		}
		w.instruction(code[at])
		if len(exposed) > 0 && exposed[0] == at {
			w.canonicalise(code[at].Op, len(exposed) <= maxNaNBranches)
			exposed = exposed[1:]
		}
	}
	w.finish()

	split := len(w.out)
	w.declareLocals()
	w.section = binary.AppendUvarint(w.section, uint64(len(w.out)))
	w.section = append(append(w.section, w.out[split:]...), w.out[:split]...)
	return nil
}

// survey finds out how each label is used.
func (w *functionWriter) survey(code []wasm.Instruction, labels int) {
	w.labels = slices.Grow(w.labels[:0], labels)[:labels]
	for _, in := range code {
		switch in.Op {
		case wasm.Block, wasm.Loop, wasm.If:
			w.labels[in.Arg] = label{loop: in.Op == wasm.Loop}
		case wasm.Else:
			w.labels[in.Arg].hasElse = true
		case wasm.Br, wasm.BrIf:
			w.labels[in.Arg].targeted = true
		case wasm.BrTable:
			for _, target := range w.code.Labels(in) {
				w.labels[target].targeted, w.labels[target].tabled = true, true
			}
		}
	}
}

func (w *functionWriter) declareLocals() {
	w.number(uint32(len(w.body.Locals) + 1 + len(w.scratch)))
	for _, run := range w.body.Locals {
		w.number(run.Count).raw(byte(run.Type))
	}
	w.raw(1, byte(wasm.I64))
	for _, t := range w.scratch {
		w.raw(1, byte(t))
	}
}

// temporary returns the scratch local of a type.
func (w *functionWriter) temporary(t wasm.ValueType) uint32 {
	if !slices.Contains(w.scratch, t) {
		w.scratch = append(w.scratch, t)
	}
	return w.fuel + 1 + uint32(slices.Index(w.scratch, t))
}

func (w *functionWriter) instruction(in wasm.Instruction) {
	encoding := w.code.Encoding(in)
	if len(encoding) > 0 {
		w.owed += cost(in.Op)
	} else {
		encoding = encodeAdded(w.added[:0], in)
	}
	switch in.Op {
	case toll:
		w.owed += int64(int32(in.Arg))
	case wasm.Block, wasm.Loop, wasm.If, wasm.Else, wasm.End, wasm.Br, wasm.BrIf, wasm.BrTable:
		w.control(in, encoding)
	case wasm.Return:
		w.leave()
		w.op(in.Op)
		w.dead = true
	case wasm.Unreachable:
		w.publish(0)
		w.op(in.Op)
		w.dead = true
	case wasm.Call:
		w.publish(0)
		w.with(in.Op, w.functionIndex(in.Arg))
		w.reload()
	case wasm.CallIndirect:
		w.publish(0)
		w.raw(encoding...)
		w.reload()
	case wasm.ReturnCall, wasm.ReturnCallIndirect, isChained, runChain:
		w.chain(in, encoding)
	case wasm.Throw, wasm.ThrowRef, wasm.Rethrow, isUnwinding, hasTag, getPayload, getExnRef, caught:
		w.exception(in)
	case zeros:
		for _, t := range w.Types[in.Arg].Results {
			w.zero(t)
		}
	case wasm.RefFunc:
		w.referenced = append(w.referenced, in.Arg)
		w.with(wasm.GlobalGet, w.referenceGlobal(in.Arg))
	case wasm.GlobalGet, wasm.GlobalSet:
		w.with(in.Op, w.globalIndex(in.Arg))
	case wasm.MemoryCopy, wasm.MemoryFill, wasm.MemoryInit, wasm.MemoryGrow:
		w.chargeSize(in.Op)
		w.raw(encoding...)
	case wasm.TableCopy, wasm.TableFill, wasm.TableInit, wasm.TableGrow:
		w.chargeSize(in.Op)
		if in.Op == wasm.TableGrow {
			w.grown |= 1 << in.Arg
			w.capGrowth(in.Arg)
		}
		fallthrough
	case wasm.TableSet, wasm.ElemDrop, wasm.DataDrop:
		w.changesTables = true
		fallthrough
	default:
		w.raw(encoding...)
	}
}

// capGrowth turns a request that would take a table past its limit into the
// largest there is, which no engine can grant.
func (w *functionWriter) capGrowth(table uint32) {
	request := w.temporary(wasm.I32)
	w.with(wasm.LocalTee, request).i32(0).with(wasm.LocalGet, request)
	w.i32(wasm.MaxTableSize).with(wasm.TableSize, table).op(wasm.I32Sub).op(wasm.I32GtU)
	w.op(wasm.I32Sub).op(wasm.I32Or)
}
