package host

import "context"

// Recover seals, as interrupted, each run whose process died after it had
// reached outside. It has no effect of its own, and leaves live runs alone. It
// goes on past a journal that it cannot recover, and returns that error too.
func (h *Host) Recover(ctx context.Context) (recovered []*Result, err error) {
	err = h.runtime.Store.Recover(func(entries [][]byte) error {
		result, err := present(h.runtime.Recover(ctx, entries))
		if err == nil {
			recovered = append(recovered, result)
		}
		return err
	})
	return recovered, err
}
