package effects

import (
	"context"
	"time"

	"github.com/spanseal/spanseal/abi"
)

// maxWait bounds one real sleep.
const maxWait = 2 * time.Minute

func performClock(context.Context, *Live, abi.Message) (any, []byte, *abi.Fault) {
	return abi.Time{Nanoseconds: time.Now().UnixNano()}, nil, nil
}

func performWait(ctx context.Context, _ *Live, request abi.Message) (any, []byte, *abi.Fault) {
	var span abi.Time
	if decodeHead(request.Head, &span) != nil {
		return nil, nil, denied(invalidRequest)
	}
	if time.Duration(span.Nanoseconds) > maxWait {
		return nil, nil, failed(waitTooLong)
	}
	select {
	case <-time.After(time.Duration(span.Nanoseconds)):
	case <-ctx.Done():
	}
	return nil, nil, nil
}
