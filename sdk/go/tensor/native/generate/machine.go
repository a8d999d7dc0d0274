package main

// vec is a vector register. Each machine keeps its last one for itself, so a
// kernel can count on 15.
type vec int

// gp is a general register. A kernel's parameters are in the first ones.
type gp int

// operation combines two vectors lane by lane.
type operation int

const (
	add operation = iota
	subtract
	multiply
	divide
	// greater gives NaN if its second operand is NaN.
	greater
	addInt
	subtractInt
	maxUint
	minUint
	and
)

// shape is what differs between machines besides their instructions.
type shape struct {
	// lanes is the floats in a vector.
	lanes int
	// panels is how many panels a tile of a linear layer spans.
	panels int
	// unsigned says that sums include the excess with which weights are stored.
	unsigned bool
}

// machine emits the instructions of one processor. Results come first.
type machine interface {
	shape() shape
	// function emits a kernel. Every parameter takes eight bytes.
	function(name, parameters string, body func())
	// loop repeats body, and takes step from count, while count stays positive.
	loop(count gp, step int, body func())
	advance(pointer gp, bytes int)
	offset(to, from, by gp)
	copy(to, from gp)

	load(to vec, from gp, at int)
	broadcast(to vec, from gp, at int)
	store(to gp, at int, from vec)
	constant(to vec, bits uint32)
	move(to, from vec)
	do(op operation, to, a, b vec)
	// accumulate is sum += a*b, scale is v = v*by + plus, and lessSquare is
	// v = from - v*v. Each rounds once.
	accumulate(sum, a, b vec)
	scale(v, by, plus vec)
	lessSquare(v, from vec)
	shiftLeft(v vec, bits int)
	toFloat(v vec)
	toInt(v vec)
	// replaceNaN sets the lanes of v that are NaN to those of with.
	replaceNaN(v, with vec)

	// storeLevels narrows the integers in v, which it spoils, and stores each
	// four groupBytes after the last.
	storeLevels(to gp, v vec)
	// dot adds to sums[row][column] the products of levels and weights, and
	// leaves each panel's pointer at its steps. It may use the registers from
	// free on.
	dot(sums [][]vec, levels, count gp, panels []gp, free vec)
}

// eachGroup walks the pointers to levels and weights over count groups.
func eachGroup(m machine, levels, count gp, panels []gp, body func()) {
	m.loop(count, 1, func() {
		body()
		m.advance(levels, groupBytes)
		for _, panel := range panels {
			m.advance(panel, runBytes)
		}
	})
}
