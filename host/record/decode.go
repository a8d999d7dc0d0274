package record

import (
	"bytes"
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spanseal/spanseal/host/internal/canonical"
)

// Unmarshal decodes JSON into a model, and refuses members that it lacks.
func Unmarshal(text []byte, model any) error {
	if len(text) <= smallText {
		return json.Unmarshal(text, model, json.RejectUnknownMembers(true))
	}
	return json.Unmarshal(text, model, json.RejectUnknownMembers(true), json.WithUnmarshalers(boundSwelling()))
}

// No model's lists take maxSwelling times the memory of their text, but a
// forged list of empty items would take hundreds of times as much.
const (
	smallText   = 64 << 10
	maxSwelling = 10
)

// boundSwelling stops one decoding once its lists have outgrown their text.
func boundSwelling() *json.Unmarshalers {
	var size int64
	return json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, into any) error {
		if kind, _ := decoder.StackIndex(decoder.StackDepth()); kind == '[' {
			size += int64(reflect.TypeOf(into).Elem().Size())
		}
		if size > maxSwelling*(decoder.InputOffset()+smallText) {
			return errors.New("a list has too many empty items")
		}
		return errors.ErrUnsupported // the usual decoding goes on
	})
}

// decodeLine accepts only the one encoding of a model, so that the bytes of a
// run and their meaning cannot differ.
func decodeLine(line []byte, model any) error {
	text, whole := bytes.CutSuffix(line, []byte("\n"))
	if !whole {
		return errors.New("it is cut short")
	}
	if err := Unmarshal(text, model); err != nil {
		return err
	}
	if rest := expected(text); canonical.Write(&rest, model) != nil || len(rest) > 0 {
		return errNotCanonical
	}
	return nil
}

var errNotCanonical = errors.New("it is not in canonical form")

// expected is a writer that takes only the bytes that it holds, in order.
type expected []byte

func (e *expected) Write(text []byte) (int, error) {
	rest, found := bytes.CutPrefix(*e, text)
	if !found {
		return 0, errNotCanonical
	}
	*e = rest
	return len(text), nil
}
