package record

import (
	"io"

	"github.com/go-json-experiment/json"
)

// encode writes what [Marshal] returns.
func encode(w io.Writer, model any) error {
	if presorted(model) {
		return json.MarshalWrite(w, model)
	}
	text, err := Marshal(model)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// presorted reports whether a model's plain encoding is canonical, which halves
// the cost of those that a run has thousands of. Their types declare their
// members in order, and hold no float, map or encoded JSON.
func presorted(model any) bool {
	switch model := model.(type) {
	case *Plan, *Node, *planKey, *callKey, *evidenceKey:
		return true
	case *Event:
		rest := *model
		rest.Call, rest.Failure, rest.Seq, rest.Step, rest.Type = nil, "", 0, "", ""
		return rest == Event{} && (model.Call == nil || len(model.Call.Effects) == 0)
	}
	return false
}

// mustEncode encodes a model into memory. Text enters models only as valid
// UTF-8 and JSON only canonicalised, so a failure is a fault in the caller.
func mustEncode(w io.Writer, model any) {
	if err := encode(w, model); err != nil {
		panic("record: model cannot be encoded: " + err.Error())
	}
}

// encodeTrace returns a trace as canonical JSON Lines.
func encodeTrace(trace Trace) []byte {
	// A buffer that had to grow would double the memory that sealing takes.
	size := usualLine * (1 + len(trace.Events))
	for call := range trace.Calls() {
		size += 2*usualLine + (len(call.Input.Text)+len(call.Output.Text))*5/4
	}
	text := make(lines, 0, size)
	text.add(&trace.Header)
	for i := range trace.Events {
		text.add(&trace.Events[i])
	}
	return text
}

func encodeLine(model any, usualSize int) []byte {
	text := make(lines, 0, usualSize)
	text.add(model)
	return text
}

// usualLine is about the bytes of an event that is not a call.
const usualLine = 200

// lines is canonical JSON Lines.
type lines []byte

func (l *lines) add(model any) {
	mustEncode(l, model)
	*l = append(*l, '\n')
}

func (l *lines) Write(text []byte) (int, error) {
	*l = append(*l, text...)
	return len(text), nil
}
