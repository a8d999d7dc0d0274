package vm

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

// Details of [abi.Trap] that host functions give too.
const (
	outOfBounds        = "out_of_bounds"
	invalidHTTPRequest = "invalid_http_request"
)

// traps gives the detail for each of wazero's traps, which it tells apart only
// by their wording. Its own stack overflow depends on the engine, so is no result.
var traps = map[string]string{
	"unreachable":                   "unreachable",
	"out of bounds memory access":   outOfBounds,
	"invalid table access":          "invalid_table_access",
	"indirect call type mismatch":   "indirect_call_mismatch",
	"integer divide by zero":        "divide_by_zero",
	"integer overflow":              "integer_overflow",
	"invalid conversion to integer": "invalid_conversion",

	rewrite.ErrUncaught.Error():      "uncaught_exception",
	rewrite.ErrNullReference.Error(): "null_reference",
}

// maxDetail is the most bytes of a plugin's error message that are kept.
const maxDetail = 16 << 10

// verdict says why the plugin did not finish, given the engine's error. With
// neither a fault nor an error, it returned or exited.
func (c *call) verdict(err error) (*abi.Fault, error) {
	switch {
	case c.err != nil:
		return nil, c.err
	case c.instance.meter.Overspent():
		return &abi.Fault{Code: abi.OutOfFuel}, nil
	case c.fault != nil:
		return c.fault, nil
	case err == nil, c.exited:
		return nil, nil
	}
	cause := err
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	switch detail, isTrap := traps[cause.Error()]; {
	case !isTrap:
		return nil, fmt.Errorf("the engine failed: %w", err)
	case c.refused:
		// Trapping is how most languages answer a refused allocation.
		return &abi.Fault{Code: abi.OutOfMemory}, nil
	default:
		return &abi.Fault{Code: abi.Trap, Detail: detail}, nil
	}
}

// exitFault is the fault of a plugin that gave a status and no message.
func (c *call) exitFault() *abi.Fault {
	if c.refused {
		return &abi.Fault{Code: abi.OutOfMemory}
	}
	detail := "exit status " + strconv.Itoa(int(int32(c.status)))
	if complaint := c.complaint(); complaint != "" {
		detail = complaint + " (" + detail + ")"
	}
	return &abi.Fault{Code: abi.PluginError, Detail: detail}
}

// result gathers what the call gave, given the engine's error.
func (c *call) result(err error) (abi.Result, error) {
	result := abi.Result{Effects: c.effects, NeedsClock: c.ProbeClock && c.readClock}
	if result.Fault, err = c.verdict(err); err != nil {
		return abi.Result{}, err
	}
	switch {
	case result.Fault == nil:
		result.Fuel = c.instance.meter.Spent()
		if result.Output, result.Fault, err = c.output(); err != nil {
			return abi.Result{}, err
		}
		if result.Fault == nil && c.finish != nil {
			result.Output, result.Fault = c.finish(c, result.Output)
		}
	case result.Fault.Code == abi.OutOfFuel:
		result.Fuel = c.Fuel
	}
	if result.Fault == nil {
		result.Blobs = c.created
	}
	c.logs.write(1, c.stdout) // whatever did not become the output
	result.Logs = c.logs.finish()
	return result, nil
}

// output returns the output of a plugin that finished, or the failure that it reported.
func (c *call) output() ([]byte, *abi.Fault, error) {
	in := c.instance
	message, err := in.kernel.Failure(in.ctx)
	output := in.kernel.Output()
	switch {
	case err != nil:
		return nil, nil, err
	case len(message) > 0:
		return nil, &abi.Fault{Code: abi.PluginError, Detail: text(message[:min(len(message), maxDetail)])}, nil
	case c.status != 0:
		return nil, c.exitFault(), nil
	case uint64(len(output)) > c.limits.Output:
		return nil, &abi.Fault{Code: abi.OutputTooLarge}, nil
	case len(output) > 0:
		return bytes.Clone(output), nil, nil
	}
	output, c.stdout = c.stdout, nil
	return output, nil, nil
}
