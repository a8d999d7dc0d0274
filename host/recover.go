package host

import (
	"context"

	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/live"
	"github.com/spanseal/spanseal/host/internal/materials"
)

// Recover seals, as interrupted, each run whose process died after it had
// reached outside. It has no effect of its own, and leaves live runs alone. It
// goes on past a journal that it cannot recover, and returns that error too.
func (h *Host) Recover(ctx context.Context) (recovered []*Result, err error) {
	err = h.store.Recover(func(entries [][]byte) error {
		result, err := h.recover(ctx, entries)
		if err == nil {
			recovered = append(recovered, result)
		}
		return err
	})
	return recovered, err
}

func (h *Host) recover(ctx context.Context, entries [][]byte) (*Result, error) {
	recovery, err := live.ReadJournal(entries)
	if err != nil {
		return nil, err
	}
	set, err := materials.Open(recovery.Setup.Descriptor, h.store.Blobs())
	if err != nil {
		return nil, err
	}
	cast, err := h.guests.Cast(ctx, recovery.Setup.Descriptor, set)
	if err != nil {
		return nil, err
	}
	machine, err := execute.Open(recovery.Setup, set, recovery.Source(cast))
	if err == nil {
		err = machine.Finish(ctx)
	}
	if err != nil {
		return nil, err
	}
	return h.seal(ctx, machine)
}
