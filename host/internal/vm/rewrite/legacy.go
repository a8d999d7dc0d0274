package rewrite

import (
	"sort"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// A legacy try gets the same three blocks as a try_table. But its clauses have code
// of their own, which stands where a try_table's clause would branch away:
//
//	if it matches
//	  block ...push its values, then the clause's code... end
//	  br $try
//	end
//
// A rethrow throws what an open clause caught. Such a clause takes a reference, and
// holds it in a local: one for each depth to which clauses are nested.

// clause is an open catch or catch_all.
type clause struct {
	try           try
	number        int    // among those of the try
	matched, code uint32 // the labels of its two blocks
}

func (p *lowerer) inClauseOf(label uint32) bool {
	return len(p.clauses) > 0 && p.clauses[len(p.clauses)-1].try.label == label
}

// openClause ends the body of a try, or else its latest clause, and begins the next.
func (w *functionWriter) openClause(label uint32) {
	p := &w.lowered
	var c clause
	if p.inBodyOf(label) {
		c.try = p.closeBody()
	} else {
		c = p.closeClause()
		c.number++
	}
	catch := w.code.Catches[label][c.number]
	c.matched = p.match(catch)
	c.code = p.open(wasm.Block, w.withoutParams(c.try.encoding))
	p.clauses = append(p.clauses, c)
	p.take(w.Module, catch)
	if catch.Ref {
		p.held = max(p.held, uint32(len(p.clauses)))
		p.add(wasm.LocalSet, p.holder(label))
	}
}

func (p *lowerer) closeClause() clause {
	c := p.clauses[len(p.clauses)-1]
	p.clauses = p.clauses[:len(p.clauses)-1]
	p.add(wasm.End, c.code).add(wasm.Br, c.try.label).add(wasm.End, c.matched)
	return c
}

// holder returns the local for the exception that the open clause of a try caught.
func (p *lowerer) holder(label uint32) uint32 {
	depth := sort.Search(len(p.clauses), func(i int) bool { return p.clauses[i].try.label >= label })
	return p.firstHeld + uint32(depth)
}

// withoutParams returns the type of a block that leaves what the encoded one does,
// and takes nothing.
func (l *layout) withoutParams(block []byte) []byte {
	if params, _ := l.BlockArity(block); params == 0 {
		return block[1:]
	}
	return l.resultsOnly(wasm.BlockType(block))
}
