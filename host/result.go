package host

import "github.com/spanseal/spanseal/host/internal/answer"

// What a run found, worded once for every front end.
type (
	// Result is what a sealed run found.
	Result = answer.Result
	// Claim is a statement, what became of it, and the bytes that it cites.
	Claim = answer.Claim
	// Verdict is what became of a given answer as a whole.
	Verdict = answer.Verdict
	// Support is a quotation from evidence or from another claim.
	Support = answer.Support
	// Origin says where a text comes from, and what governs its meaning there.
	Origin = answer.Origin
	// FrameBlock is a heading, a lead-in or the like that governs a quotation.
	FrameBlock = answer.FrameBlock
	// Place is a quotation that is worth reading, but is no part of the answer.
	Place = answer.Place
	// Doubt is a reason not to take a result at face value.
	Doubt = answer.Doubt
	// Hit is a passage that a search found.
	Hit = answer.Hit
	// CallResult is what one call gave.
	CallResult = answer.CallResult
	// CallError is why a call failed.
	CallError = answer.CallError
)

// Verdicts.
const (
	Validated = answer.Validated // every sentence is
	Rejected  = answer.Rejected  // at least one is
	Unchecked = answer.Unchecked // neither
)
