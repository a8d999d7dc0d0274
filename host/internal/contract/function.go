package contract

import (
	"cmp"
	"errors"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/schema"
)

// KindIndex is the kind of the export that a retriever names as its index.
const KindIndex abi.Kind = "index"

// kindPiece is the kind of the export that it names as its piece, which has no messages.
const kindPiece abi.Kind = "piece"

// Function is one export, with its formats filled in.
type Function struct {
	abi.Function
	input, output rule
}

// rule is what an input or an output must satisfy.
type rule struct {
	text bool
	// kind gives the schema of the function's kind; it is nil for a plain tool.
	kind func() *schema.Schema
	own  *schema.Schema
}

func newFunction(described abi.Function) *Function {
	f := &Function{Function: described}
	f.InputFormat, f.OutputFormat = cmp.Or(f.InputFormat, abi.FormatJSON), cmp.Or(f.OutputFormat, abi.FormatJSON)
	f.input = rule{text: f.InputFormat == abi.FormatText, own: schema.Any}
	f.output = rule{text: f.OutputFormat == abi.FormatText, own: schema.Any}
	if message := f.message(); message != "" {
		f.input.kind = sync.OnceValue(func() *schema.Schema { return schema.Builtin("plugin/" + message + "-input") })
		f.output.kind = sync.OnceValue(func() *schema.Schema { return schema.Builtin("plugin/" + message + "-output") })
	}
	return f
}

// message names the schemas that the function's kind prescribes, if any.
func (f *Function) message() string {
	switch {
	case f.Kind == kindPiece:
		return ""
	case f.Kind != abi.KindTool:
		return string(f.Kind)
	case f.Extracts != nil:
		return "extract"
	}
	return ""
}

// HasSchema reports whether the input or the output has any schema.
func (f *Function) HasSchema() bool {
	return f.message() != "" || len(f.Input) > 0 || len(f.Output) > 0
}

// CheckInput returns a [*schema.Violation] unless input satisfies the schema of
// the function's kind and its own. Text with no schema may be any bytes.
func (f *Function) CheckInput(input []byte) error { return f.input.check(input) }

// CheckOutput is the same for the output.
func (f *Function) CheckOutput(output []byte) error { return f.output.check(output) }

func (r *rule) check(data []byte) error {
	if r.kind != nil {
		if err := r.kind().Validate(data); err != nil || r.own == schema.Any {
			return err
		}
	}
	switch {
	case !r.text:
		return r.own.Validate(data)
	case r.own == schema.Any:
		return nil
	}
	return r.own.ValidateText(data)
}

// Guard calls run, and checks its input before and its output after. Either
// failing gives a fault. After a bad output, the result still has that output
// and its fuel.
func (f *Function) Guard(input []byte, run func() (abi.Result, error)) (abi.Result, error) {
	if fault := Fault(abi.InvalidInput, f.CheckInput(input)); fault != nil {
		return abi.Result{Fault: fault}, nil
	}
	result, err := run()
	if err != nil || result.Fault != nil {
		return result, err
	}
	result.Fault = Fault(abi.InvalidOutput, f.CheckOutput(result.Output))
	if result.Fault != nil {
		result.Blobs = nil
	}
	return result, nil
}

// Fault returns how a run records an error from CheckInput or CheckOutput, or
// nil if there was none.
func Fault(code abi.Code, err error) *abi.Fault {
	if violation, ok := errors.AsType[*schema.Violation](err); ok {
		return &abi.Fault{Code: code, Detail: violation.Token()}
	}
	return nil
}
