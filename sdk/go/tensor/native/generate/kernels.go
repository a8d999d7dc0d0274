package main

import (
	"math"
	"slices"
)

// These repeat constants of packages spec and native, whose tests hold them together.
const (
	nan       = 0x7fc00000
	magnitude = 0x7fffffff
	geluTerms = 7
	exp2Terms = 6
	// A run is 16 floats: the lanes of a sum, and the outputs of a panel.
	run, runBytes = 16, 64
	tileRows      = 6
	groupBytes    = 4 * tileRows
	productRows   = 4
)

// kernels describes what type kernels of package native documents.
type kernels struct {
	machine
	// perRun is the vectors in a run, and perBlock those in a block of attention.
	perRun, perBlock int
	vectorBytes      int
}

func describe(m machine) {
	lanes := m.shape().lanes
	k := kernels{m, run / lanes, max(2, run/lanes), 4 * lanes}
	m.function("largest", "x *float32, n int, lanes *[16]uint32", k.largest)
	m.function("quantize", "levels *byte, x *float32, n int, perStep *float32, sums *[16]uint32", k.quantize)
	m.function("tile", "dst *float32, dstRow int, levels *byte, count int, panel *byte, panelSize int, steps *float32, excess *uint32", k.tile)
	m.function("gelu", "x *float32, n int, terms *float32", k.gelu)
	m.function("product", "dst *float32, dstRow int, a *float32, aRow int, aStep int, b *float32, bStep int, n int, scales *float32", k.product)
	m.function("softmax", "scores *float32, n int, terms *float32, shares *float32", k.softmax)
	m.function("add", "x *float32, residual *float32, n int, sums *[16]float32", k.add)
	m.function("center", "x *float32, n int, mean *float32, squares *[16]float32", k.center)
	m.function("rescale", "x *float32, n int, scale *float32, gain *float32, bias *float32", k.rescale)
}

// registers hands out vector registers in order.
type registers struct{ next vec }

func (r *registers) one() vec { return r.many(1)[0] }

func (r *registers) many(n int) (taken []vec) {
	for range n {
		taken = append(taken, r.next)
		r.next++
	}
	return taken
}

func (k kernels) filled(r *registers, n int, bits uint32) []vec {
	taken := r.many(n)
	for _, v := range taken {
		k.constant(v, bits)
	}
	return taken
}

func (k kernels) table(r *registers, n int, from gp) []vec {
	taken := r.many(n)
	for i, v := range taken {
		k.broadcast(v, from, 4*i)
	}
	return taken
}

func (k kernels) storeAll(to gp, vectors []vec) {
	for i, v := range vectors {
		k.store(to, i*k.vectorBytes, v)
	}
}

// eachVector walks pointers over n floats. body gets the place of a vector in
// its run, and its offset from the pointers.
func (k kernels) eachVector(n gp, pointers []gp, body func(i, at int)) {
	k.loop(n, run, func() {
		for i := range k.perRun {
			body(i, i*k.vectorBytes)
		}
		for _, pointer := range pointers {
			k.advance(pointer, runBytes)
		}
	})
}

func (k kernels) polynomial(sum, x vec, terms []vec) {
	k.move(sum, terms[0])
	for _, term := range terms[1:] {
		k.scale(sum, x, term)
	}
}

func (k kernels) largest() {
	const x, n, lanes = 0, 1, 2
	var r registers
	most, mask, v := k.filled(&r, k.perRun, 0), k.filled(&r, 1, magnitude)[0], r.one()
	k.eachVector(n, []gp{x}, func(i, at int) {
		k.load(v, x, at)
		k.do(and, v, v, mask)
		k.do(maxUint, most[i], most[i], v)
	})
	k.storeAll(lanes, most)
}

func (k kernels) quantize() {
	const levels, x, n, perStep, sums = 0, 1, 2, 3, 4
	var r registers
	total, factor, v := k.filled(&r, k.perRun, 0), k.table(&r, 1, perStep)[0], r.one()
	k.eachVector(n, []gp{x}, func(i, at int) {
		k.load(v, x, at)
		k.do(multiply, v, v, factor)
		k.toInt(v)
		k.do(addInt, total[i], total[i], v)
		k.storeLevels(levels, v)
		k.advance(levels, k.shape().lanes/4*groupBytes)
	})
	k.storeAll(sums, total)
}

func (k kernels) tile() {
	const dst, dstRow, levels, count, panel, panelSize, steps, excess, spare = 0, 1, 2, 3, 4, 5, 6, 7, 8
	panels := []gp{panel}
	for i := range k.shape().panels - 1 {
		panels = append(panels, spare+gp(i))
		k.offset(panels[i+1], panels[i], panelSize)
	}
	var r registers
	columns := len(panels) * k.perRun
	sums := slices.Collect(slices.Chunk(k.filled(&r, tileRows*columns, 0), columns))
	k.dot(sums, levels, count, panels, r.next)

	// Each panel's pointer is now at its steps, and its biases follow.
	ofRow, step, bias := r.one(), r.one(), r.one()
	for i, row := range sums {
		if k.shape().unsigned {
			k.broadcast(ofRow, excess, 4*i)
			for _, sum := range row {
				k.do(subtractInt, sum, sum, ofRow)
			}
		}
		k.broadcast(ofRow, steps, 4*i)
		for c, sum := range row {
			from, at := panels[c/k.perRun], c%k.perRun*k.vectorBytes
			k.toFloat(sum)
			k.load(step, from, at)
			k.do(multiply, step, step, ofRow)
			k.load(bias, from, at+runBytes)
			k.scale(sum, step, bias)
		}
	}
	k.storeRows(dst, dstRow, sums, ofRow)
}

// storeRows stores results, with canonical NaNs.
func (k kernels) storeRows(dst, dstRow gp, rows [][]vec, free vec) {
	k.constant(free, nan)
	for _, row := range rows {
		for _, v := range row {
			k.replaceNaN(v, free)
		}
		k.storeAll(dst, row)
		k.offset(dst, dst, dstRow)
	}
}

func (k kernels) gelu() {
	const x, n, table = 0, 1, 2
	var r registers
	limit, terms := k.table(&r, 1, table)[0], r.many(geluTerms)
	for i, term := range terms {
		k.broadcast(term, table, 4+4*i)
	}
	mask, half, canonical := k.filled(&r, 1, magnitude)[0], k.filled(&r, 1, math.Float32bits(0.5))[0], k.filled(&r, 1, nan)[0]
	v, size, limited, root := r.one(), r.one(), r.one(), r.one()
	k.eachVector(n, []gp{x}, func(_, at int) {
		k.load(v, x, at)
		k.do(and, size, v, mask)
		k.do(minUint, limited, size, limit)
		k.polynomial(root, limited, terms)
		k.do(multiply, root, root, root)
		k.do(multiply, root, root, root)
		k.lessSquare(root, half)
		k.do(multiply, v, v, half)
		k.accumulate(v, size, root)
		k.replaceNaN(v, canonical)
		k.store(x, at, v)
	})
}

func (k kernels) product() {
	const dst, dstRow, a, aRow, aStep, b, bStep, n, scales, spare = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	rows := []gp{a}
	for i := range productRows - 1 {
		rows = append(rows, spare+gp(i))
		k.offset(rows[i+1], rows[i], aRow)
	}
	var r registers
	sums := slices.Collect(slices.Chunk(k.filled(&r, productRows*k.perBlock, 0), k.perBlock))
	columns, factor := r.many(k.perBlock), r.one()
	k.loop(n, 1, func() {
		for c, column := range columns {
			k.load(column, b, c*k.vectorBytes)
		}
		k.offset(b, b, bStep)
		for i, row := range rows {
			k.broadcast(factor, row, 0)
			k.offset(row, row, aStep)
			for c, column := range columns {
				k.accumulate(sums[i][c], factor, column)
			}
		}
	})
	for i, row := range sums {
		k.broadcast(factor, scales, 4*i)
		for _, sum := range row {
			k.do(multiply, sum, sum, factor)
		}
	}
	k.storeRows(dst, dstRow, sums, factor)
}

func (k kernels) softmax() {
	const scores, n, table, shares, cursor, left = 0, 1, 2, 3, 4, 5
	eachKey := func(body func(i, at int)) {
		k.copy(cursor, scores)
		k.copy(left, n)
		k.loop(left, 1, func() {
			for i := range k.perBlock {
				body(i, i*k.vectorBytes)
			}
			k.advance(cursor, k.perBlock*k.vectorBytes)
		})
	}
	var r registers
	constants := k.table(&r, 2+exp2Terms, table)
	floor, shift, terms := constants[0], constants[1], constants[2:]
	highest, total := k.filled(&r, k.perBlock, math.Float32bits(float32(math.Inf(-1)))), k.filled(&r, k.perBlock, 0)
	x, whole, power := r.one(), r.one(), r.one()
	eachKey(func(i, at int) {
		k.load(x, cursor, at)
		k.do(greater, highest[i], highest[i], x)
	})
	eachKey(func(i, at int) {
		k.load(x, cursor, at)
		k.do(subtract, x, x, highest[i])
		k.do(greater, x, floor, x)
		k.do(add, whole, x, shift)
		k.do(subtract, power, whole, shift)
		k.do(subtract, x, x, power)
		k.shiftLeft(whole, 23)
		k.polynomial(power, x, terms)
		k.do(multiply, power, power, whole)
		k.do(add, total[i], total[i], power)
		k.store(cursor, at, power)
	})
	k.constant(x, math.Float32bits(1))
	for _, sum := range total {
		k.do(divide, sum, x, sum)
	}
	k.storeAll(shares, total)
}

func (k kernels) add() {
	const x, residual, n, sums = 0, 1, 2, 3
	var r registers
	total, v, other := k.filled(&r, k.perRun, 0), r.one(), r.one()
	k.eachVector(n, []gp{x, residual}, func(i, at int) {
		k.load(v, x, at)
		k.load(other, residual, at)
		k.do(add, v, v, other)
		k.do(add, total[i], total[i], v)
		k.store(x, at, v)
	})
	k.storeAll(sums, total)
}

func (k kernels) center() {
	const x, n, mean, squares = 0, 1, 2, 3
	var r registers
	total, middle, v := k.filled(&r, k.perRun, 0), k.table(&r, 1, mean)[0], r.one()
	k.eachVector(n, []gp{x}, func(i, at int) {
		k.load(v, x, at)
		k.do(subtract, v, v, middle)
		k.accumulate(total[i], v, v)
		k.store(x, at, v)
	})
	k.storeAll(squares, total)
}

func (k kernels) rescale() {
	const x, n, scale, gain, bias = 0, 1, 2, 3, 4
	var r registers
	factor, canonical := k.table(&r, 1, scale)[0], k.filled(&r, 1, nan)[0]
	v, by, plus := r.one(), r.one(), r.one()
	k.eachVector(n, []gp{x, gain, bias}, func(_, at int) {
		k.load(v, x, at)
		k.load(by, gain, at)
		k.load(plus, bias, at)
		k.do(multiply, v, v, factor)
		k.scale(v, by, plus)
		k.replaceNaN(v, canonical)
		k.store(x, at, v)
	})
}
