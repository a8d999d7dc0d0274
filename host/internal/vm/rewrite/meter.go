package rewrite

import (
	"errors"
	"math"
)

const (
	// FuelShift is the position of the fuel in the counter.
	FuelShift = 16
	// MaxDepth is the greatest total weight of the frames on the stack. It
	// leaves room for the host's frames below the 2,000 of wazero's interpreter.
	MaxDepth = 1900

	// The depth counts up from emptyStack, and so reaches overflowBit just when
	// it passes MaxDepth. One test then covers both fuel and depth.
	overflowBit = 1 << (FuelShift - 1)
	emptyStack  = overflowBit - 1 - MaxDepth
	depthMask   = 1<<FuelShift - 1
	// calmBit is set in every depth that is allowed. It is cleared while an
	// exception unwinds the stack, when no function is entered.
	calmBit = overflowBit >> 1

	defaultSlice = 1 << 17
	maxBudget    = math.MaxInt64 / 4
)

// The reasons for which a meter stops a plugin.
var (
	ErrOutOfFuel     = errors.New("out of fuel")
	ErrStackOverflow = errors.New("call stack too deep")
)

// Counter is the global that rewritten modules import as [CounterImport].
type Counter interface {
	Get() uint64
	Set(uint64)
}

// Meter is the host's side of a counter. It deals a budget out in slices, so
// that a busy plugin keeps coming back to Go.
type Meter struct {
	Counter Counter
	// Slice is the most fuel dealt at once, 2^17 if zero. No result depends on it.
	Slice uint32

	budget  int64
	reserve int64 // the part of the budget not yet dealt
}

// Start begins a call with an empty stack and the given budget.
func (m *Meter) Start(budget uint64) {
	m.budget = int64(min(budget, maxBudget))
	m.deal(m.budget, emptyStack)
}

// Spent returns the fuel used since Start, which may be more than the budget.
func (m *Meter) Spent() uint64 { return uint64(m.budget - m.left()) }

// SpentAt is [Meter.Spent] for a counter that the running code has not yet written back.
func (m *Meter) SpentAt(counter int64) uint64 {
	return uint64(m.budget - m.reserve - counter>>FuelShift)
}

// Overspent reports whether more than the budget has been used.
func (m *Meter) Overspent() bool { return m.left() < 0 }

// Uncaught reports whether a function that returned was ended by an exception.
func (m *Meter) Uncaught() bool { return m.Counter.Get()&calmBit == 0 }

// Charge spends fuel for work that the host is about to do, and returns
// [ErrOutOfFuel] if the budget does not cover it. It never deals a new slice:
// a plugin that lives on host calls still comes to refill.
func (m *Meter) Charge(fuel uint64) error {
	if left := m.left(); left < 0 || fuel > uint64(left) {
		m.deal(-1, m.Counter.Get()&depthMask)
		return ErrOutOfFuel
	}
	counter := int64(m.Counter.Get())
	fromSlice := min(int64(fuel), max(counter>>FuelShift+1, 0))
	m.reserve -= int64(fuel) - fromSlice
	m.Counter.Set(uint64(counter - fromSlice<<FuelShift))
	return nil
}

// Refill deals the next slice, or returns the reason why the plugin must stop.
func (m *Meter) Refill() error {
	left, depth := m.left(), m.Counter.Get()&depthMask
	switch {
	case left < 0:
		return ErrOutOfFuel
	case depth&overflowBit != 0:
		return ErrStackOverflow
	}
	m.deal(left, depth)
	return nil
}

func (m *Meter) left() int64 { return m.reserve + int64(m.Counter.Get())>>FuelShift }

func (m *Meter) deal(left int64, depth uint64) {
	slice := int64(m.Slice)
	if slice == 0 {
		slice = defaultSlice
	}
	slice = min(slice, left)
	m.reserve = left - slice
	m.Counter.Set(uint64(slice)<<FuelShift | depth)
}
