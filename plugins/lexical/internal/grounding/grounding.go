// Package grounding checks that claims say what their supports say. It compares
// words and their places, and understands nothing: docs/grounding.md says how
// far that goes.
//
// Helpers with many callers are kept from being inlined, for the module's size.
package grounding

import "github.com/spanseal/spanseal/abi"

// Codes of the reasons to reject a claim.
const (
	cutInsideWord      = "cut_inside_word"
	clipUnchecked      = "clip_unchecked"
	negationDiffers    = "negation_differs"
	droppedCondition   = "dropped_condition"
	droppedHedge       = "dropped_hedge"
	unsupportedNumber  = "unsupported_number"
	unsupportedDate    = "unsupported_date"
	unsupportedUnit    = "unsupported_unit"
	unsupportedName    = "unsupported_name"
	unsupportedWords   = "unsupported_content"
	misplaced          = "misplaced"
	oppositeWord       = "opposite_word"
	unsupportedOperand = "unsupported_operand"
	idleCitation       = "idle_citation"
	tooLong            = "too_long"
)

// Limits on one claim. Words that are found somewhere in a longer text would
// show very little.
const (
	maxBytes = 32 << 10 // of the statement, and of the sentences that it cites
	maxPairs = 250_000  // of a word in the one and a word in the other
)

// objection is a reason to reject a claim. Its message tells the reasoner what
// to change.
type objection struct{ code, message string }

var overLimit = &objection{tooLong, "the statement and its sentences are too long to compare; make smaller claims and cite less"}

// Check judges each claim against the whole sentences that it cites. The host
// has found the supports, and seen that an observed claim equals them.
func Check(input abi.CheckInput) abi.CheckOutput {
	sources := newSources(input)
	verdicts := make([]abi.Verdict, len(input.Claims))
	for i, claim := range input.Claims {
		verdicts[i] = judge(claim, sources, input.Question, input.MinSupports)
	}
	return abi.CheckOutput{Verdicts: verdicts}
}

func judge(claim abi.CheckedClaim, sources sources, question string, minSupports int) abi.Verdict {
	verdict := abi.Verdict{Claim: claim.ID, Ruling: abi.NotApplicable}
	if len(claim.Supports) == 0 || claim.Kind != abi.Observed && claim.Kind != abi.Derived {
		return verdict
	}
	cited := make([]citation, len(claim.Supports))
	verdict.Sentences = make([]abi.Span, len(cited))
	var against *objection
	for i, support := range claim.Supports {
		cited[i] = sources.find(support)
		verdict.Sentences[i] = cited[i].whole.Shift(-cited[i].offset)
		if cited[i].offset < 0 {
			against = &objection{clipUnchecked, "the text before the quote was not given to the check; cite the whole of it"}
		}
	}
	if claim.Kind == abi.Observed {
		for i := 0; i < len(cited) && against == nil; i++ {
			against = checkClip(cited[i])
		}
	} else if against == nil {
		verdict.Inference, against = checkDerived(question, claim.Statement, cited)
		if verdict.Inference != "" && minSupports > 1 {
			if against = checkContributions(claim.Statement, cited, minSupports); against != nil {
				verdict.Inference = ""
			}
		}
	}
	switch {
	case against != nil:
		verdict.Ruling, verdict.Code, verdict.Message = abi.Reject, against.code, against.message
	case claim.Kind == abi.Observed || verdict.Inference != "":
		verdict.Ruling = abi.Pass
	}
	return verdict
}

//go:noinline
func quoted(text string) string { return `"` + text + `"` }
