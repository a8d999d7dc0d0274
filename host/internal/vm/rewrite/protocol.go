// Package rewrite makes a WebAssembly module behave the same on every machine.
//
// wazero has no fuel, its stack limit depends on its engine, and its NaNs depend
// on the processor. So the module itself is changed before it is compiled: each
// function gains code that counts its work and its call depth, and that makes
// NaNs canonical. docs/determinism.md has the rules.
//
// Exceptions and tail calls are written in terms of WebAssembly 2.0. Beyond that,
// an engine needs only extended constant expressions.
//
// The result depends on the module and the [Options] alone, so it may be cached
// under those and [Version].
//
// # Imports
//
// A rewritten module has two more imports, both from [MeterModule]. Modules
// that are given the same two share one budget and one depth.
//
//	(import "spanseal:meter" "counter" (global (mut i64)))
//	(import "spanseal:meter" "refill" (func))
//
// The counter holds the fuel left in the current slice, signed, from bit
// [FuelShift] up, and the call depth below that. It is exact whenever control
// leaves the module. The plugin calls refill when the counter is negative or the
// stack too deep. The host's refill calls [Meter.Refill], looks for
// cancellation, and panics to stop the plugin.
//
// A hand-written module charges n fuel by subtracting n<<FuelShift from the
// counter, and calls refill if that leaves it negative. A host function calls
// [Meter.Charge] before it has any effect.
//
// Each memory must stay a page short of 4 GiB. After a trap, memory and globals
// may lack writes that the original would have made.
//
// # A call
//
// Call [Meter.Start], then the export. However that ends, the verdict is the
// first of these that holds:
//
//  1. [Meter.Overspent]: out of fuel, even if the plugin returned or trapped.
//  2. Refill gave [ErrStackOverflow]: stack overflow.
//  3. The plugin trapped, or returned with [Meter.Uncaught]. [Meter.Spent] means
//     nothing then, and [Module.Globals] must be restored before another call.
//  4. The plugin returned, or a host function ended it, having used [Meter.Spent].
//
// The verdict depends on neither the engine nor the slice. If the engine itself
// runs out of stack, that is an abort and no verdict.
//
// # Exports
//
// The start function no longer runs by itself: if [Module.HasStart], call
// [StartExport] first, under a meter. [Module.Globals] names an export for each
// mutable global. Custom sections are dropped.
package rewrite

// Version changes whenever [Rewrite] gives a different result for some module.
const Version = 10

// Names that a rewritten module uses and an original may not.
const (
	MeterModule   = "spanseal:meter"
	CounterImport = "counter"
	RefillImport  = "refill"

	StartExport = exportPrefix + "start"
	// ChainExport is among the [Module.Globals] of a module that has tail calls.
	ChainExport  = exportPrefix + "chain"
	exportPrefix = "spanseal:meter/"
)

// Options say how a module is to be rewritten.
type Options struct {
	// Number tells the module from those that it is linked with.
	Number int
	Marks  Marks
	// Unwinds has the module pass on exceptions though it has none of its own. It
	// must be set if any module that it is linked with has tags.
	Unwinds bool
}

// Module is a rewritten module.
type Module struct {
	// Binary still has to be validated, and is valid only if the original was.
	Binary []byte
	// HasStart reports whether Binary exports [StartExport].
	HasStart bool
	// Unwinds reports whether Binary imports from [ExceptionModule].
	Unwinds bool
	// Globals names the exports of the mutable globals that the module defines,
	// and of any other that outlasts a call.
	Globals []string
	// Resettable reports whether restoring memory and Globals undoes any call.
	// It is false if the code can change a table or drop a segment, or if a
	// mutable global is a vector, which is too wide for the engine's API.
	Resettable bool
	// TableGrowth is how many elements the code could add to the tables.
	TableGrowth uint64
}
