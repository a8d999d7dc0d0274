package vm

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

// Limit is one of the limits of a call.
type Limit struct {
	// Name is its key in JSON and in the project file.
	Name string
	// Value points into the [abi.Limits] that it was listed from.
	Value *uint64
	// InBytes says that it is a size, not a count.
	InBytes bool

	usual, most uint64
}

// maxMemoryLimit keeps each memory below 4 GiB, since the kernel takes a page
// of it. wazero's machine code holds a memory's size in 32 bits.
const maxMemoryLimit = 1 << 32

// ListLimits is the one table of limits. Whatever reads, checks or compares
// limits goes through it, so a new one needs only its field and a row here.
func ListLimits(l *abi.Limits) []Limit {
	const size, count, unbounded = true, false, math.MaxUint64
	return []Limit{
		{"fuel", &l.Fuel, count, 5_000_000_000, unbounded},
		{"fuel_per_byte", &l.FuelPerByte, count, 10_000, unbounded},
		{"memory", &l.Memory, size, 1 << 30, maxMemoryLimit},
		{"depth", &l.Depth, count, rewrite.MaxDepth, rewrite.MaxDepth},
		{"output", &l.Output, size, 64 << 20, unbounded},
		{"logs", &l.Logs, size, 64 << 10, unbounded},
		{"effects", &l.Effects, count, 256, unbounded},
		{"reply", &l.Reply, size, 16 << 20, unbounded},
	}
}

// DefaultLimits returns the limits of a plugin that sets none.
func DefaultLimits() abi.Limits { return WithDefaults(abi.Limits{}) }

// WithDefaults gives each limit that is zero its default.
func WithDefaults(limits abi.Limits) abi.Limits {
	for _, limit := range ListLimits(&limits) {
		*limit.Value = cmp.Or(*limit.Value, limit.usual)
	}
	return limits
}

// CheckLimits refuses limits that the sandbox cannot keep.
func CheckLimits(limits abi.Limits) error {
	for _, limit := range ListLimits(&limits) {
		if *limit.Value > limit.most {
			return hint.Wrap(fmt.Errorf("a %s limit of %s is too high", limit.Name, limit.show(*limit.Value)),
				"set limits.%s to at most %s", limit.Name, limit.show(limit.most))
		}
	}
	return nil
}

func (l Limit) show(amount uint64) string {
	const gibibyte = 1 << 30
	switch {
	case !l.InBytes:
		return fmt.Sprint(amount)
	case amount%gibibyte == 0:
		return fmt.Sprint(amount/gibibyte, " GiB")
	}
	return fmt.Sprint(amount, " bytes")
}

// Excess is a limit that is higher than is allowed.
type Excess struct {
	Name           string
	Asked, Allowed uint64
}

// FirstExcess returns the first limit that is above its ceiling, or nil.
func FirstExcess(asked, ceilings abi.Limits) *Excess {
	allowed := ListLimits(&ceilings)
	for i, limit := range ListLimits(&asked) {
		if *limit.Value > *allowed[i].Value {
			return &Excess{limit.Name, *limit.Value, *allowed[i].Value}
		}
	}
	return nil
}
