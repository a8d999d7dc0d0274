package rules

import (
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestAnInputThatFormat1RefusedStaysRefused(t *testing.T) {
	terms, err := contract.For([]byte(`{"abi": 1, "name": "p", "version": "1.0.0", "functions": [{"name": "ground", "kind": "check"},
		{"name": "search", "kind": "retriever", "index": "index"}]}`))
	must.OK(t, err)
	for name, c := range map[string]struct{ input, token string }{
		"ground": {`{"question": "q", "claims": [], "evidence": [{"id": "a", "text": "b", "score": 1, "outline": []}]}`, "#/evidence/0/outline additionalProperties"},
		"index":  {`{"shard": 0, "outline": 1, "chunking": {}}`, "#/outline additionalProperties"},
	} {
		function, err := terms.Find(name)
		must.OK(t, err)
		must.OK(t, Latest.CheckInput(function, []byte(c.input)))
		if fault := Format(1).Refuse(function, []byte(c.input)); fault == nil || *fault != (abi.Fault{Code: abi.InvalidInput, Detail: c.token}) {
			t.Errorf("%s: %+v", name, fault)
		}
	}
}

// A replay finds that out about an old run too, and must not differ from it.
func TestFormat1DoesNotRecordThatACallNeedsTheClock(t *testing.T) {
	function, _ := contract.Undescribed().Function("now")
	result := abi.Result{NeedsClock: true}
	if Format(1).Narrow(function, result).NeedsClock || !Latest.Narrow(function, result).NeedsClock {
		t.Error("only later formats should keep it")
	}
}
