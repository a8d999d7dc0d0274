package vm

import (
	"errors"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

const writtenRequest = `{"URL": "http://mock.test/?a=<b>", "method": "post", "headers": {"b": "2", "a": "1"}, "other": null}`

func replying(reply abi.Message) Effects {
	return answer(func(abi.EffectKind, abi.Message) (abi.Message, error) { return reply, nil })
}

func TestHTTPIsRecorded(t *testing.T) {
	reply := abi.Message{Head: abi.JSON(`{"headers":{"retry-after":"1"},"status":429}`), Body: []byte(`{"slow":true}`)}
	recorded := []abi.Effect{{Kind: abi.EffectHTTP, Reply: reply, Request: abi.Message{
		Head: abi.JSON(`{"headers":{"a":"1","b":"2"},"method":"POST","url":"http://mock.test/?a=<b>"}`),
	}}}
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, pluginOf(testkit.Module(t, "http")))
		for function, output := range map[string]string{"run": `{"slow":true}`, "status": "429", "headers": `{"retry-after":"1"}`} {
			result := invoke(t, pool, Call{Function: function, Input: []byte(writtenRequest), Effects: replying(reply)})
			wantOutput(t, result, output)
			wantEqual(t, "effects", result.Effects, recorded)
		}
	})
}

func TestEffectsThatEndACall(t *testing.T) {
	engine, plugin := start(t, Options{}), pluginOf(testkit.Module(t, "http"))
	pool := load(t, engine, plugin)
	request := Call{Function: "run", Input: []byte(writtenRequest)}

	result := invoke(t, pool, request)
	wantFault(t, result, abi.Denied, "http")
	wantEqual(t, "recorded denial", result.Effects[0].Reply.Fault, result.Fault)

	request.Effects = replying(abi.Message{Fault: &abi.Fault{Code: abi.EffectFailed, Detail: "timeout"}})
	wantFault(t, invoke(t, pool, request), abi.EffectFailed, "timeout")

	mismatch := errors.New("mismatch")
	request.Effects = answer(func(abi.EffectKind, abi.Message) (abi.Message, error) { return abi.Message{}, mismatch })
	if _, err := pool.Call(t.Context(), request); !errors.Is(err, mismatch) {
		t.Fatalf("got %v, want the error from Effects", err)
	}

	// From here on, reaching Effects would be an error.
	request.Fuel = effectCost
	wantFault(t, invoke(t, pool, request), abi.OutOfFuel, "")
	request.Fuel, plugin.Limits.Effects = 0, 0
	wantFault(t, invoke(t, load(t, engine, plugin), request), abi.TooManyEffects, "")
}
