package rewrite

import "github.com/spanseal/spanseal/host/internal/vm/wasm"

// Charging fuel for each instruction would be slow, so the charges are put off.
// A function copies the shared counter into a local, which the engine can hold
// in a register. While writing the function, the rewriter adds up the costs of
// the instructions that it passes: that sum is what is "owed". It writes one
// subtraction only where it must, such as before paths that owe different
// amounts meet.
//
// A trap loses the local. So at every checkpoint the code either writes the exact
// count back to the counter or tests it, and whether the budget was overspent
// there never depends on the size of the slices in which fuel is dealt.

// longBody is the size above which a function tests the fuel as it returns. A
// stack full of shorter ones unwinds in a few milliseconds.
const longBody = 8 << 10

// enter takes the counter, adds the frame's weight, and tests fuel and depth.
// The refill goes after the body, out of the way of the common case:
//
//	loop $again
//	  block $stop
//	    br_if $stop (fuel < 0 or too deep)
//	    ...
//	    return
//	  end
//	  refill
//	  br $again
//	end
func (w *functionWriter) enter() {
	const signBit = -1 << 63
	w.open(wasm.Loop).open(wasm.Block)
	w.with(wasm.GlobalGet, w.counter).i64(w.weight).op(wasm.I64Add).with(wasm.LocalTee, w.fuel)
	w.i64(signBit|overflowBit).op(wasm.I64And).i64(0).op(wasm.I64Ne).with(wasm.BrIf, 0)
}

// finish ends the function that enter began.
func (w *functionWriter) finish() {
	w.leave()
	w.op(wasm.Return).op(wasm.End)
	w.with(wasm.LocalGet, w.fuel).with(wasm.Call, w.topUp).i64(w.weight).op(wasm.I64Sub).with(wasm.GlobalSet, w.counter)
	w.with(wasm.Br, 0).op(wasm.End).op(wasm.Unreachable).op(wasm.End)
}

// leave gives the counter back without the frame's weight.
func (w *functionWriter) leave() {
	if w.body.Size() > longBody && !w.dead {
		w.test()
	}
	w.publish(w.weight)
}

// publish writes the exact count to the counter, less some depth.
func (w *functionWriter) publish(depth int64) {
	if !w.dead {
		w.fuelLess(w.owed<<FuelShift+depth).with(wasm.GlobalSet, w.counter)
	}
}

// reload takes the counter back from a callee.
func (w *functionWriter) reload() {
	w.with(wasm.GlobalGet, w.counter).with(wasm.LocalSet, w.fuel)
	w.owed = 0
}

// settle adjusts the local so that exactly the given amount is left owing.
func (w *functionWriter) settle(owed int64) {
	if w.owed != owed && !w.dead {
		w.fuelLess((w.owed-owed)<<FuelShift).with(wasm.LocalSet, w.fuel)
	}
	w.owed = owed
}

func (w *functionWriter) fuelLess(amount int64) *assembler {
	w.with(wasm.LocalGet, w.fuel)
	if amount != 0 {
		w.i64(amount).op(wasm.I64Sub)
	}
	return &w.assembler
}

// isEmpty computes whether the slice is overspent.
func (w *functionWriter) isEmpty() *assembler {
	return w.with(wasm.LocalGet, w.fuel).i64(w.owed << FuelShift).op(wasm.I64LtS)
}

// test refills if the slice is overspent.
func (w *functionWriter) test() {
	w.isEmpty().open(wasm.If)
	w.refillOwing(w.owed)
	w.op(wasm.End)
}

func (w *functionWriter) refillOwing(owed int64) {
	w.markRefill(owed)
	w.fuelLess(owed<<FuelShift).with(wasm.Call, w.topUp)
	if owed != 0 {
		w.i64(owed << FuelShift).op(wasm.I64Add)
	}
	w.with(wasm.LocalSet, w.fuel)
}

// chargeSize pays for the size on top of the stack before op can act on it.
func (w *functionWriter) chargeSize(op wasm.Opcode) {
	size := w.temporary(wasm.I32)
	w.with(wasm.LocalTee, size).with(wasm.LocalGet, w.fuel).with(wasm.LocalGet, size).op(wasm.I64ExtendU)
	shift := sizeShift(op)
	if shift < 0 {
		w.i64(-shift).op(wasm.I64ShrU)
	}
	w.i64(max(shift, 0)+FuelShift).op(wasm.I64Shl).op(wasm.I64Sub).with(wasm.LocalSet, w.fuel)
	w.test()
}
