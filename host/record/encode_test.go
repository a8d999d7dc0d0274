package record

import (
	"bytes"
	"testing"

	"github.com/spanseal/spanseal/abi"
)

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
