package execute

import (
	"context"
	"errors"
	"io/fs"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/sandbox"
)

// search makes a call that reads an index. That lies in the cache, which may be
// deleted at any time. It is then built again and the call repeated: first in the
// cache, and if that goes too, in memory.
func (m *Modules) search(ctx context.Context, request Request, effects sandbox.Effects) (abi.Result, error) {
	once := &repeatable{effects: effects}
	result, err := m.call(ctx, request, once)
	for _, building := range []context.Context{ctx, plugin.WithTransient(ctx)} {
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
		m.runtime.indexes.Clear()
		if request.Index, err = m.Index(building, request.Call.Function, request.Index.Provenance.Chunking); err != nil {
			return abi.Result{}, err
		}
		once.next = 0
		result, err = m.call(ctx, request, once)
	}
	if err != nil && ctx.Err() == nil {
		m.runtime.indexes.Clear() // so that the next run checks the files again
	}
	return result, err
}

// repeatable performs each effect of a call only once, however often the call is
// made. A call is deterministic, so it asks the same each time.
type repeatable struct {
	effects sandbox.Effects
	replies []abi.Message
	next    int
}

func (r *repeatable) Perform(ctx context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error) {
	if r.next == len(r.replies) {
		reply, err := r.effects.Perform(ctx, kind, request)
		if err != nil {
			return reply, err
		}
		r.replies = append(r.replies, reply)
	}
	r.next++
	return r.replies[r.next-1], nil
}
