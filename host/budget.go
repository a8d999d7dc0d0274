package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// ErrTimeSpent means that [Budget.Time] ran out before the corpus was read. A run
// names its corpus, so there is then none to seal.
var ErrTimeSpent = errors.New("the budget of time ran out while the documents were being read")

// pinWithin is pin for a run with a budget of time, which it reduces by what it
// took. Files go on being read until the host closes, or a corpus that takes
// longer than the budget would fail each of a server's runs in turn.
func (c *corpora) pinWithin(ctx context.Context, source corpusSource, budget *time.Duration) (pinnedCorpus, error) {
	if *budget <= 0 {
		return c.pin(ctx, source)
	}
	deadline := time.Now().Add(*budget)
	spent := hint.Wrap(fmt.Errorf("%w (%s)", ErrTimeSpent, *budget), "what was read is kept, so ask again to go on from there, or raise Budget.Time")
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, spent)
	defer cancel()
	reading := c.host.life
	if source.supplied {
		reading = ctx
	}
	var pinned pinnedCorpus
	done := make(chan error, 1)
	c.host.reading.Go(func() {
		var err error
		pinned, err = c.pin(reading, source)
		done <- err
	})
	select {
	case err := <-done:
		if ctx.Err() == nil {
			*budget = max(time.Until(deadline), time.Nanosecond) // zero would be no budget
			return pinned, err
		}
	case <-ctx.Done():
	}
	return pinnedCorpus{}, context.Cause(ctx)
}
