package effects

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spanseal/spanseal/abi"
)

func pause(t *testing.T, span time.Duration) abi.Message {
	return message(t, abi.Time{Nanoseconds: int64(span)}, "")
}

func TestClockAndWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live, start := liveWith(abi.Grants{Clock: true, Wait: true}), time.Now()
		perform(t, live, abi.EffectWait, pause(t, maxWait))
		outcome{Effect: perform(t, live, abi.EffectWait, pause(t, maxWait+1))}.wantFault(t, abi.EffectFailed, "wait_too_long")
		outcome{Effect: perform(t, liveWith(abi.Grants{Clock: true}), abi.EffectWait, pause(t, 1))}.wantFault(t, abi.Denied, "wait")
		outcome{Effect: perform(t, liveWith(abi.Grants{Wait: true}), abi.EffectClock, abi.Message{})}.wantFault(t, abi.Denied, "clock")

		var now abi.Time
		err := decodeHead(perform(t, live, abi.EffectClock, abi.Message{}).Reply.Head, &now)
		if err != nil || now.Nanoseconds != start.Add(maxWait).UnixNano() {
			t.Errorf("the clock is %v past the start, %v", time.Unix(0, now.Nanoseconds).Sub(start), err)
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := live.Perform(ctx, abi.EffectWait, pause(t, time.Minute)); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != maxWait+time.Second {
			t.Errorf("an interrupted wait gave %v after %v", err, time.Since(start)-maxWait)
		}
	})
}

func TestRecorded(t *testing.T) {
	post := message(t, abi.HTTPRequest{Method: "POST", URL: "https://api.example.com"}, "body")
	effects := []abi.Effect{
		{Kind: abi.EffectWait, Request: pause(t, time.Hour)},
		{Kind: abi.EffectHTTP, Request: post, Reply: abi.Message{Fault: failed(timedOut)}},
	}
	replay := func(count int) *Recorded {
		recorded := NewRecorded(effects)
		for _, effect := range effects[:count] {
			if reply, err := recorded.Perform(t.Context(), effect.Kind, effect.Request); err != nil || !reflect.DeepEqual(reply, effect.Reply) {
				t.Fatalf("got %v, %v", reply, err)
			}
		}
		return recorded
	}
	next := func(count int, kind abi.EffectKind, request abi.Message) error {
		_, err := replay(count).Perform(t.Context(), kind, request)
		return err
	}
	if err := replay(2).Finish(); err != nil {
		t.Error(err)
	}
	for want, err := range map[string]error{
		"effect 1 is recorded but was not requested":                  replay(1).Finish(),
		"effect 2 was requested but is not recorded":                  next(2, abi.EffectHTTP, post),
		`effect 0 is "clock" but was recorded as "wait"`:              next(0, abi.EffectClock, pause(t, time.Hour)),
		"effect 0 differs from the record in the head of its request": next(0, abi.EffectWait, pause(t, time.Minute)),
		"effect 1 differs from the record in the body of its request": next(1, abi.EffectHTTP, abi.Message{Head: post.Head}),
	} {
		if !is[*MismatchError](err) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
