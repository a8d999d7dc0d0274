package record

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
)

// checkSorted fails unless the library's plain encoding of a type is canonical.
// It leaves out the members that presorted demands to be absent.
func checkSorted(t *testing.T, model reflect.Type, absent ...string) {
	switch model.Kind() {
	case reflect.Struct:
		var names []string
		for field := range model.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if names = append(names, name); !slices.Contains(absent, name) {
				checkSorted(t, field.Type, absent...)
			}
		}
		if !slices.IsSorted(names) || names[0] == "" {
			t.Errorf("%v has its members out of order: %q", model, names)
		}
	case reflect.Pointer, reflect.Slice, reflect.Array:
		checkSorted(t, model.Elem(), absent...)
	case reflect.String, reflect.Bool, reflect.Int, reflect.Uint64:
	default:
		t.Errorf("the plain encoding of a %v may not be canonical", model)
	}
}

func TestPresortedModelsDeclareTheirMembersInOrder(t *testing.T) {
	for _, model := range []any{&Plan{}, &Node{}, &planKey{}, &callKey{}, &evidenceKey{}, &Event{}} {
		if !presorted(model) {
			t.Errorf("%T is not presorted", model)
		}
		checkSorted(t, reflect.TypeOf(model), "claim", "disposition", "effects", "ending", "evidence", "index")
	}
}

func TestEveryEventIsEncodedCanonically(t *testing.T) {
	const awkward = "<é\u2028\x7f\x01\"\\/😀>"
	payload := Payload{Blob: "b", Holes: []Hole{{DocID: awkward}}, Text: awkward}
	for _, event := range []Event{
		{Seq: -1, Step: awkward, Failure: CallFailed},
		{Call: &Call{Budget: 1<<64 - 1, Input: payload, Logs: []abi.Log{{Text: awkward}}, Fault: &abi.Fault{Detail: awkward}}},
		{Call: &Call{Effects: []Effect{{Request: Message{Head: abi.JSON(`{"b":1.0,"a":2}`)}}}}},
		{Claim: &Claim{}}, {Disposition: &Disposition{Marks: []Mark{{}}}}, {Ending: &Ending{Answer: awkward}},
		{Evidence: &Evidence{DocID: awkward}}, {Index: &IndexUse{}},
	} {
		var got bytes.Buffer
		mustEncode(&got, &event)
		if want, err := Marshal(event); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("got %s, want %s, %v", &got, want, err)
		}
	}
}
