package memo_test

import (
	"slices"
	"testing"

	"github.com/spanseal/spanseal/host/internal/memo"
)

func TestTheOldestResultsMakeRoomByWeight(t *testing.T) {
	var released []uint64
	m := memo.NewReleasing[uint64](10, func(weight uint64) { released = append(released, weight) }).
		Within(100, func(weight uint64) uint64 { return weight })
	for _, step := range []struct {
		weight   uint64
		released []uint64
	}{{40, nil}, {30, nil}, {40, nil}, {50, []uint64{30}}, {500, []uint64{50, 40}}, {500, nil}} {
		released = nil
		if _, err := m.Get(t.Context(), step.weight, func() (uint64, error) { return step.weight, nil }); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(released, step.released) {
			t.Errorf("for %d it released %v, want %v", step.weight, released, step.released)
		}
	}
}
