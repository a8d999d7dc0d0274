// Package guest is the kit for writing a spanseal plugin in Go. An export hands
// its handler to the function for its kind:
//
//	//go:wasmexport shout
//	func shout() int32 {
//		return guest.Text(func(in string) (string, error) { return strings.ToUpper(in), nil })
//	}
//
//	func main() {}
//
// A handler's error or panic fails the call as a plugin error. Build with
// GOOS=wasip1 GOARCH=wasm and -buildmode=c-shared, and test natively with
// package guesttest.
//
// Every call starts from the state that initialisation left, so build tables
// in init, and expect nothing to last from one call to the next.
//
// With the build tag "portable" the kit uses only Extism's imports, so that
// the plugin also runs on stock Extism. That leaves out blobs, [Index] and
// [Extract], and copies input and output more slowly.
package guest

//go:generate go run ../codecgen abi.SearchInput abi.SearchOutput abi.IndexInput abi.IndexOutput abi.ExtractInput abi.ExtractOutput abi.ReasonInput abi.ReasonOutput abi.CheckInput abi.CheckOutput abi.HTTPRequest

import (
	"errors"
	"unsafe"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
	"github.com/spanseal/spanseal/sdk/go/internal/hostcall"
)

// Bytes serves a tool that reads and writes its input and output by itself.
func Bytes(handle func([]byte) ([]byte, error)) (status int32) {
	defer func() {
		if cause := recover(); cause != nil {
			status = fail("panic: " + describe(cause))
		}
	}()
	output, err := handle(hostcall.Input())
	if err != nil {
		return fail(err.Error())
	}
	hostcall.Output(output)
	return 0
}

// Text serves a tool that takes and gives plain text.
func Text(handle func(string) (string, error)) int32 {
	return Bytes(func(input []byte) ([]byte, error) {
		output, err := handle(asText(input))
		return unsafe.Slice(unsafe.StringData(output), len(output)), err
	})
}

// JSON serves a tool that takes and gives structs. The codecgen command writes
// the methods that they need.
func JSON[In, Out any, R interface {
	*In
	codec.Readable
}, W interface {
	*Out
	codec.Writable
}](handle func(In) (Out, error)) int32 {
	return serve(func(r *codec.Reader, in *In) { R(in).ReadJSON(r) }, handle,
		func(w *codec.Writer, out *Out) { W(out).WriteJSON(w) })
}

// Search serves a retriever.
func Search(handle func(abi.SearchInput) (abi.SearchOutput, error)) int32 {
	return serve(readAbiSearchInput, handle, writeAbiSearchOutput)
}

// Reason serves a reasoner.
func Reason(handle func(abi.ReasonInput) (abi.ReasonOutput, error)) int32 {
	return serve(readAbiReasonInput, handle, writeAbiReasonOutput)
}

// Check serves a check.
func Check(handle func(abi.CheckInput) (abi.CheckOutput, error)) int32 {
	return serve(readAbiCheckInput, handle, writeAbiCheckOutput)
}

func serve[In, Out any](read func(*codec.Reader, *In), handle func(In) (Out, error), write func(*codec.Writer, *Out)) int32 {
	return Bytes(func(input []byte) ([]byte, error) {
		var in In
		r := codec.NewReader(asText(input))
		read(r, &in)
		if err := r.End(); err != nil {
			return nil, errors.New("reading the input: " + err.Error())
		}
		out, err := handle(in)
		if err != nil {
			return nil, err
		}
		w := codec.NewWriter(outputBuffer[:])
		write(w, &out)
		output, err := w.End()
		if err != nil {
			return nil, errors.New("writing the output: " + err.Error())
		}
		return output, nil
	})
}

// outputBuffer spares most outputs the cost of growing. Only the pages that a
// call writes have to be restored after it.
var outputBuffer [32 << 10]byte

// asText returns as a string bytes that nothing will change.
func asText(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func fail(message string) int32 {
	hostcall.Error(message)
	return 1
}

func describe(cause any) string {
	switch cause := cause.(type) {
	case string:
		return cause
	case error:
		return cause.Error()
	}
	return "a value that is neither an error nor a string"
}
