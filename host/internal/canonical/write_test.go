package canonical

import (
	"reflect"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
)

func TestTheOrderOfFieldsNeverChangesTheBytes(t *testing.T) {
	type (
		sorted struct {
			A int    `json:"a"`
			B string `json:"b"`
		}
		unsorted struct {
			B string `json:"b"`
			A int    `json:"a"`
		}
		untagged struct{ B, A int }
		outer    struct {
			List []sorted  `json:"list,omitempty"`
			Odd  *unsorted `json:"odd,omitzero"`
			Raw  abi.JSON  `json:"raw,omitzero"`
		}
	)
	for _, test := range []struct {
		value any
		want  string
		quick bool
	}{
		{sorted{1, "<é\x01"}, `{"a":1,"b":"<é\u0001"}`, true},
		{unsorted{"x", 1}, `{"a":1,"b":"x"}`, false},
		{untagged{}, `{"A":0,"B":0}`, false},
		{&outer{List: []sorted{{}}}, `{"list":[{"a":0,"b":""}]}`, true},
		{outer{Odd: &unsorted{}}, `{"odd":{"a":0,"b":""}}`, false},
		{outer{Raw: abi.JSON(`{"b": 1.0, "a": 2}`)}, `{"raw":{"a":2,"b":1}}`, false},
		{map[string]float64{"b": 1e21, "a": 0.5}, `{"a":0.5,"b":1e+21}`, false},
		{nil, `null`, false},
	} {
		var got strings.Builder
		if err := Write(&got, test.value); err != nil || got.String() != test.want {
			t.Errorf("got %s and %v, want %s", &got, err, test.want)
		}
		if inOrder(reflect.ValueOf(test.value)) != test.quick {
			t.Errorf("%s: the quick way should be %t", test.want, test.quick)
		}
	}
}
