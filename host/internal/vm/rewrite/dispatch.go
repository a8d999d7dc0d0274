package rewrite

import (
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// dispatch is the loop around every function that Go compiles, which lets a
// goroutine resume in the middle of it:
//
//	loop
//	  block ... block block
//	    local.get $pc
//	    br_table
//	  end
//	  segment 0
//	  end
//	  segment 1 ...
//	end
//
// Each goto in it is a jump: i32.const, local.set $pc, and a branch to the loop.
// Left alone, every one would pay for a test of the fuel and an indirect branch.
type dispatch struct {
	loop     uint32 // its label
	head     int    // the position of the local.get
	pc       uint32
	table    []uint32 // the label for each value of pc
	segments []segment
}

// segment is the code between two ends of a dispatch.
type segment struct {
	start, end int
	pc         uint32 // a value that leads here
	next       []int  // the segments that it can jump or fall to
	falls      bool
	calls      bool // whenever it runs
}

const (
	jumpLength     = 3 // instructions
	dispatchLength = 2
)

// findDispatch returns the dispatch that is a function's first loop, or nil.
func findDispatch(c *wasm.Code) *dispatch {
	code := c.Instructions
	loop := slices.IndexFunc(code, func(in wasm.Instruction) bool { return in.Op == wasm.Loop })
	isPlain := func(at int, op wasm.Opcode) bool {
		return code[at].Op == op && c.Encoding(code[at])[1] == wasm.EmptyBlock
	}
	if loop < 0 || !isPlain(loop, wasm.Loop) {
		return nil
	}
	at := loop + 1
	for isPlain(at, wasm.Block) {
		at++
	}
	if at == loop+1 || code[at].Op != wasm.LocalGet || code[at+1].Op != wasm.BrTable || code[at+2].Op != wasm.End {
		return nil
	}
	d := &dispatch{loop: code[loop].Arg, head: at, pc: code[at].Arg, table: c.Labels(code[at+1]), segments: make([]segment, at-loop-1)}
	if d.readTable() && d.readSegments(c) && d.ownsPC(code) {
		return d
	}
	return nil
}

// label returns the label whose end a segment follows. The innermost is first.
func (d *dispatch) label(segment int) uint32 { return d.loop + uint32(len(d.segments)-segment) }

func (d *dispatch) segmentOf(label uint32) int { return int(d.label(0) - label) }

// owns reports whether a label is that of the loop or of a segment.
func (d *dispatch) owns(label uint32) bool { return d.loop <= label && label <= d.label(0) }

// readTable reports whether the table leads to every segment, and nowhere else.
func (d *dispatch) readTable() bool {
	reached := make([]bool, len(d.segments))
	for pc, label := range d.table {
		if !d.owns(label) || label == d.loop {
			return false
		}
		reached[d.segmentOf(label)] = true
		d.segments[d.segmentOf(label)].pc = uint32(pc)
	}
	return !slices.Contains(reached, false)
}

// jumpAt returns the segment to which a jump at the start of code leads.
func (d *dispatch) jumpAt(code []wasm.Instruction) (segment int, ok bool) {
	if len(code) < jumpLength || code[0].Op != wasm.I32Const ||
		code[1].Op != wasm.LocalSet || code[1].Arg != d.pc || code[2].Op != wasm.Br || code[2].Arg != d.loop {
		return 0, false
	}
	return d.segmentOf(d.table[min(code[0].Arg, uint32(len(d.table)-1))]), true
}

// readSegments reports whether jumps are the only branches between segments.
func (d *dispatch) readSegments(c *wasm.Code) bool {
	code, at := c.Instructions, d.head+dispatchLength+1
	for i := range d.segments {
		s, nesting := &d.segments[i], 0
		for s.start = at; code[at].Op != wasm.End || !d.owns(code[at].Arg); at++ {
			if target, ok := d.jumpAt(code[at:]); ok {
				s.next = append(s.next, target)
				at += jumpLength - 1
				continue
			}
			switch in := code[at]; in.Op {
			case wasm.Br, wasm.BrIf:
				if d.owns(in.Arg) {
					return false
				}
			case wasm.BrTable:
				if slices.ContainsFunc(c.Labels(in), d.owns) {
					return false
				}
			case wasm.Block, wasm.Loop, wasm.If:
				nesting++
			case wasm.End:
				nesting--
			case wasm.Call, wasm.CallIndirect:
				s.calls = s.calls || nesting == 0
			}
		}
		last := code[at-1].Op
		s.end, s.falls = at, last != wasm.Br && last != wasm.Return && last != wasm.Unreachable
		if s.falls && i+1 < len(d.segments) {
			s.next = append(s.next, i+1)
		}
		at++
	}
	return true
}

// ownsPC reports whether the br_table alone sees what a jump writes to pc. Go
// also uses it to hold the callee of an indirect call for one instruction.
func (d *dispatch) ownsPC(code []wasm.Instruction) bool {
	for at, in := range code {
		if in.Op != wasm.LocalGet || in.Arg != d.pc || at == d.head {
			continue
		}
		if code[at-1].Op != wasm.I32Const || code[at-2].Op != wasm.LocalSet || code[at-2].Arg != d.pc {
			return false
		}
	}
	return true
}

// components groups the segments that can be reached from roots without leaving
// the given ones. A group's segments can all reach each other, and its first is
// where it is entered. No group leads to an earlier one. This is Tarjan's algorithm.
func (d *dispatch) components(roots, within []int) [][]int {
	const unseen, grouped = 0, 1 << 30
	place := make(map[int]int, len(within)) // on the stack, from one
	for _, s := range within {
		place[s] = unseen
	}
	var stack []int
	var groups [][]int
	var visit func(int) int
	visit = func(s int) (lowest int) {
		if known, inside := place[s]; !inside {
			return grouped
		} else if known != unseen {
			return known
		}
		stack = append(stack, s)
		own := len(stack)
		place[s], lowest = own, own
		for _, next := range d.segments[s].next {
			lowest = min(lowest, visit(next))
		}
		if lowest == own {
			groups = append(groups, slices.Clone(stack[own-1:]))
			for _, member := range stack[own-1:] {
				place[member] = grouped
			}
			stack = stack[:own-1]
		}
		return lowest
	}
	for _, root := range roots {
		visit(root)
	}
	slices.Reverse(groups)
	return groups
}

// inner returns the components of a cycle once its first segment is taken out.
func (d *dispatch) inner(cycle []int) [][]int {
	return d.components(d.segments[cycle[0]].next, cycle[1:])
}

func (d *dispatch) isCycle(group []int) bool {
	return len(group) > 1 || slices.Contains(d.segments[group[0]].next, group[0])
}
