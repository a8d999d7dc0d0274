package rewrite

import (
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

const (
	// maxLoopNesting bounds the search for loops within loops.
	maxLoopNesting = 8
	// smallLoop is the most instructions in a loop with calls that is worth a copy.
	smallLoop = 500
)

// threader takes the jumps of a [dispatch] straight to their segments, at the
// same cost in fuel. A jump forward becomes a branch. A jump back needs a loop,
// but the br_table cannot lead into one; so the first segment of a cycle is
// replaced by a loop that holds a copy of the whole cycle. The other segments
// stay where they are for a goroutine that resumes there.
type threader struct {
	*dispatch
	code, out []wasm.Instruction

	cycles    map[int][]int  // those to copy, by first segment
	home      int            // the segment in whose place we are writing
	shortcuts map[int]uint32 // the labels in scope that lead to copies of segments
	nextLabel uint32
}

// thread appends to out the function's instructions with its jumps threaded, and
// says how many labels they have.
func (d *dispatch) thread(out []wasm.Instruction, c *wasm.Code) (threaded []wasm.Instruction, labels uint32) {
	code := c.Instructions
	t := threader{dispatch: d, code: code, out: out, cycles: map[int][]int{}, shortcuts: map[int]uint32{}, nextLabel: c.LabelCount}
	entry := d.segmentOf(d.table[0])
	// The last segment is never copied, since it can fall out of the loop.
	copyable := make([]int, len(d.segments)-1)
	for i := range copyable {
		copyable[i] = i
	}
	t.chooseCycles(d.components([]int{entry}, copyable), 0)

	// A call that resumes nothing goes round the br_table too.
	t.out = append(t.out, code[:d.head]...)
	t.charge(dispatchLength).add(wasm.LocalGet, d.pc).add(wasm.I32Eqz, 0).add(wasm.BrIf, d.label(entry)).charge(-dispatchLength)
	t.out = append(t.out, code[d.head:d.segments[0].start]...)

	for i, s := range d.segments {
		t.home = i
		if cycle := t.cycles[i]; cycle != nil {
			t.copyCycle(cycle, 0)
		} else {
			t.body(s)
		}
		t.out = append(t.out, code[s.end])
	}
	return append(t.out, code[d.segments[len(d.segments)-1].end+1:]...), t.nextLabel
}

// chooseCycles picks the cycles whose speed is worth the growth of the code.
func (t *threader) chooseCycles(groups [][]int, nesting int) {
	for _, group := range groups {
		if !t.isCycle(group) {
			continue
		}
		size, calls := 0, false
		for _, i := range group {
			size += t.segments[i].end - t.segments[i].start
			calls = calls || t.segments[i].calls
		}
		if !calls || size <= smallLoop {
			t.cycles[group[0]] = group
		} else if nesting < maxLoopNesting {
			t.chooseCycles(t.inner(group), nesting+1)
		}
	}
}

// copyCycle writes a cycle as a loop, with a block ending before each of its parts.
func (t *threader) copyCycle(cycle []int, nesting int) {
	loop := t.open(wasm.Loop)
	t.shortcuts[cycle[0]] = loop
	parts := t.inner(cycle)
	if nesting == maxLoopNesting {
		parts = slices.DeleteFunc(parts, t.isCycle)
	}
	for _, part := range slices.Backward(parts) {
		t.shortcuts[part[0]] = t.open(wasm.Block)
	}
	t.copySegment(cycle[0])
	for _, part := range parts {
		t.add(wasm.End, t.shortcuts[part[0]])
		delete(t.shortcuts, part[0])
		if t.isCycle(part) {
			t.copyCycle(part, nesting+1)
		} else {
			t.copySegment(part[0])
		}
	}
	t.add(wasm.End, loop)
	delete(t.shortcuts, cycle[0])
}

func (t *threader) copySegment(i int) {
	s := t.segments[i]
	if i == t.home {
		// This is its only copy, so the engine must still see that it leaves nothing on the stack.
		block := t.open(wasm.Block)
		t.body(s)
		t.add(wasm.End, block)
	} else {
		t.body(s)
	}
	if s.falls {
		t.goTo(i + 1)
	}
}

func (t *threader) body(s segment) {
	for at := s.start; at < s.end; at++ {
		if target, ok := t.jumpAt(t.code[at:]); ok {
			t.out = append(t.out, t.code[at].Replace(toll, jumpLength+dispatchLength))
			t.goTo(target)
			at += jumpLength - 1
		} else {
			t.out = append(t.out, t.code[at])
		}
	}
}

// goTo takes the shortest way to a segment, free of charge.
func (t *threader) goTo(segment int) {
	if label, ok := t.shortcuts[segment]; ok {
		t.add(wasm.Br, label)
	} else if segment > t.home {
		t.add(wasm.Br, t.label(segment))
	} else {
		t.charge(-dispatchLength).add(wasm.I32Const, t.segments[segment].pc).add(wasm.LocalSet, t.pc).add(wasm.Br, t.loop)
	}
}

func (t *threader) open(op wasm.Opcode) (label uint32) {
	t.nextLabel++
	t.add(op, t.nextLabel-1)
	return t.nextLabel - 1
}

func (t *threader) charge(fuel int32) *threader { return t.add(toll, uint32(fuel)) }

func (t *threader) add(op wasm.Opcode, arg uint32) *threader {
	t.out = append(t.out, wasm.Instruction{Op: op, Arg: arg})
	return t
}
