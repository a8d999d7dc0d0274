package corpus

import "testing"

func TestSlotsStayFewUntilShardsAreLarge(t *testing.T) {
	for weight, want := range map[int64]int{0: 1, 4 << 20: 1, 8e6: 2, 100e6: 32, 1 << 30: 32, 2 << 30: 64, maxCorpus: maxTextSlots} {
		if got := slotsFor(weight, maxTextSlots); got != want {
			t.Errorf("%d bytes get %d slots, want %d", weight, got, want)
		}
	}
}
