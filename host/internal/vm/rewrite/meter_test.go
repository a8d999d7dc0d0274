package rewrite_test

import (
	"testing"

	"pgregory.net/rapid"

	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

type counter struct{ value uint64 }

func (c *counter) Get() uint64      { return c.value }
func (c *counter) Set(value uint64) { c.value = value }

func TestMeterAddsUpGuestAndHost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, budget := new(counter), rapid.Uint64Range(0, 3000).Draw(t, "budget")
		meter := rewrite.Meter{Counter: c, Slice: rapid.Uint32Range(1, 200).Draw(t, "slice")}
		meter.Start(budget)
		var spent, sinceRefill uint64
		for spent <= budget {
			fuel := rapid.Uint64Range(1, 300).Draw(t, "fuel")
			spent, sinceRefill = spent+fuel, sinceRefill+fuel
			var err error
			byHost := rapid.Bool().Draw(t, "by the host")
			if byHost {
				err = meter.Charge(fuel)
			} else {
				c.value -= fuel << rewrite.FuelShift
			}
			if sinceRefill > uint64(meter.Slice) && int64(c.value) >= 0 {
				t.Fatalf("no refill is due after %d fuel", sinceRefill)
			}
			if !byHost && int64(c.value) < 0 {
				err, sinceRefill = meter.Refill(), 0
			}
			if over := spent > budget; (err != nil) != over || meter.Overspent() != over || !over && meter.Spent() != spent {
				t.Fatalf("after %d of %d: %v, spent %d", spent, budget, err, meter.Spent())
			}
		}
	})
}
