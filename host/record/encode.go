package record

import (
	"io"

	"github.com/spanseal/spanseal/host/internal/canonical"
)

// mustEncode encodes a model into memory. Text enters models only as valid
// UTF-8 and JSON only canonicalised, so a failure is a fault in the caller.
func mustEncode(w io.Writer, model any) {
	if err := canonical.Write(w, model); err != nil {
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
