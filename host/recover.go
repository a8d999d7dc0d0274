package host

import (
	"context"
	"errors"
)

// Recover seals, as interrupted, each run whose process died after it had
// reached outside. It has no effect of its own, and leaves live runs alone. It
// goes on past a journal that it cannot recover, and returns that error too.
// It also logs, as imported, any sealed run that has no entry.
func (h *Host) Recover(ctx context.Context) (recovered []*Result, err error) {
	adoptErr := h.runtime.Store.Adopt()
	err = h.runtime.Store.Recover(func(entries [][]byte) error {
		result, err := present(h.runtime.Recover(ctx, entries))
		if err == nil {
			recovered = append(recovered, result)
		}
		return err
	})
	return recovered, errors.Join(adoptErr, err)
}
