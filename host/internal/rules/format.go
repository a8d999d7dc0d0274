// Package rules says what a run means: which steps follow from a question
// ([Graph]), what a result makes citable and what becomes of a claim ([Ledger]),
// and which bytes each call is handed ([Materials]). The executor applies the
// rules, and the verifier applies them again to what was recorded.
//
// A run is judged by the rules of its own [Format], for ever. So they use no
// table of Unicode or other data that a later release could change, and a rule
// that changes does so only for a new format.
package rules

import (
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/record"
)

// Format is a version of the rules. Each difference between two versions is a
// method here.
type Format int

// Latest is the format of new runs.
const Latest Format = record.Format

// HasFrames reports whether evidence keeps its outline, so that a line of the
// answer has its frame and its basis, and withdrawn text cannot be cited.
func (f Format) HasFrames() bool { return f >= 2 }

// MarksSettled reports whether a check is told which claims are already settled.
func (f Format) MarksSettled() bool { return f >= 2 }

// CheckInput holds an input to its function's schemas. Format 1 knew fewer
// members in some messages, and what it recorded as invalid must stay so.
func (f Format) CheckInput(function *contract.Function, input []byte) error {
	if err := f.checkInputMembers(function, input); err != nil {
		return err
	}
	return function.CheckInput(input)
}

// Refuse returns the fault of an input that this format refuses, though the
// sandbox, which has today's schemas, may not.
func (f Format) Refuse(function *contract.Function, input []byte) *abi.Fault {
	return contract.Fault(abi.InvalidInput, f.checkInputMembers(function, input))
}

func (f Format) checkInputMembers(function *contract.Function, input []byte) error {
	if f > 1 || function.Kind == abi.KindTool {
		return nil
	}
	return schema.Builtin("format1/" + string(function.Kind) + "-input").Validate(input)
}

// CheckOutput is [Format.CheckInput] for an output.
func (f Format) CheckOutput(function *contract.Function, output []byte) error {
	if err := f.checkOutputMembers(function, output); err != nil {
		return err
	}
	return function.CheckOutput(output)
}

// Narrow gives a result, which today's schemas have judged, the fault that it has
// in this format. Format 1 did not record that a call needs the clock.
func (f Format) Narrow(function *contract.Function, result abi.Result) abi.Result {
	result.NeedsClock = result.NeedsClock && f >= 2
	if result.Fault == nil || result.Fault.Code == abi.InvalidOutput {
		if fault := contract.Fault(abi.InvalidOutput, f.checkOutputMembers(function, result.Output)); fault != nil {
			result.Fault, result.Blobs = fault, nil
		}
	}
	return result
}

func (f Format) checkOutputMembers(function *contract.Function, output []byte) error {
	switch {
	case f > 1:
		return nil
	case function.Kind == abi.KindReasoner, function.Kind == abi.KindCheck:
		return schema.Builtin("format1/" + string(function.Kind) + "-output").Validate(output)
	case function.Extracts != nil:
		return schema.Builtin("format1/extract-output").Validate(output)
	}
	return nil
}

// Check refuses a format that this program does not know.
func (f Format) Check() error {
	if f < 1 || f > Latest {
		return hint.Wrap(fmt.Errorf("it has format %d, and this spanseal reads up to %d", f, Latest), "upgrade spanseal")
	}
	return nil
}

// Setup is all that is fixed before a run starts.
type Setup struct {
	Format     Format            `json:"format"`
	Spec       record.Spec       `json:"spec"`
	Preset     string            `json:"preset"`
	Seed       uint64            `json:"seed"`
	Descriptor record.Descriptor `json:"descriptor"`
}

// SetupOf returns what a run started from.
func SetupOf(run *record.Run) Setup {
	return Setup{Format(run.Meta.Format), run.Spec, run.Meta.Preset, run.Meta.Seed, run.Meta.Descriptor}
}

// Header returns the first line of the trace of a run that starts from a plan.
func (s Setup) Header(approved record.Plan) record.Header {
	header := record.NewHeader(approved, s.Descriptor, s.Seed)
	header.Format = int(s.Format)
	return header
}
