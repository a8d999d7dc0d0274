package vm

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/spanseal/spanseal/abi"
)

// probeShift moves the virtual clock to a Saturday afternoon in August 2099, so that
// every part of the date differs, and the real one lies between the two.
const probeShift = 27_254*24*time.Hour + 15*time.Hour + 37*time.Minute + 41*time.Second + 503*time.Millisecond

// needsClock reports whether a call that read the virtual time of day would have
// ended otherwise on another day. Reading it shows nothing, since most runtimes do so
// by themselves: Go's to date a collection, others to seed their hash tables.
func (p *Pool) needsClock(ctx context.Context, request Call, first abi.Result) (bool, error) {
	if first.Fault != nil && first.Fault.Code != abi.PluginError {
		return false, nil
	}
	request.clockShift, request.Effects = uint64(probeShift), &repeated{first.Effects}
	second, err := p.dispatch(ctx, request)
	if errors.Is(err, errOtherRequest) {
		return true, nil
	}
	same := bytes.Equal(first.Output, second.Output) && reflect.DeepEqual(first.Fault, second.Fault) && len(first.Effects) == len(second.Effects)
	return !same, err
}

// repeated gives a call the replies that it had before, so that no effect happens twice.
type repeated struct{ left []abi.Effect }

var errOtherRequest = errors.New("the call made another request")

func (r *repeated) Perform(_ context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error) {
	if len(r.left) == 0 || r.left[0].Kind != kind || !reflect.DeepEqual(r.left[0].Request, request) {
		return abi.Message{}, errOtherRequest
	}
	reply := r.left[0].Reply
	r.left = r.left[1:]
	return reply, nil
}
