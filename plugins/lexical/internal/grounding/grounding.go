// Package grounding checks claims by comparing words, which settles only two
// things. A claim is proved if it is its source's own sentence, perhaps in
// another spelling. It is refuted if it has a number, name, date or negation
// that its source does not. On every other claim the check abstains, since
// "convicted" is as close to "acquitted" as "retained" is to "kept".
package grounding

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// Codes of the reasons to reject a claim.
const (
	cutInsideWord     = "cut_inside_word"
	negationDiffers   = "negation_differs"
	unsupportedNumber = "unsupported_number"
	unsupportedDate   = "unsupported_date"
	unsupportedUnit   = "unsupported_unit"
	unsupportedName   = "unsupported_name"
)

// maxBytes bounds the text that is compared for one claim. The check abstains
// on a longer one.
const maxBytes = 32 << 10

var abstain = abi.Verdict{Ruling: abi.NotApplicable}

// reject takes a message that tells the reasoner what to change.
func reject(code, message string) abi.Verdict {
	return abi.Verdict{Ruling: abi.Reject, Code: code, Message: message}
}

// Check judges each claim against the whole sentences that it cites. The host
// has found the supports, and seen that an observed claim equals them.
func Check(input abi.CheckInput) abi.CheckOutput {
	sources := make(map[string]*source, len(input.Evidence))
	for i := range input.Evidence {
		sources[input.Evidence[i].ID] = newSource(&input.Evidence[i])
	}
	verdicts := make([]abi.Verdict, len(input.Claims))
	for i, claim := range input.Claims {
		verdicts[i] = judge(claim, sources, &input)
		verdicts[i].Claim = claim.ID
	}
	return abi.CheckOutput{Verdicts: verdicts}
}

func judge(claim abi.CheckedClaim, sources map[string]*source, input *abi.CheckInput) abi.Verdict {
	if len(claim.Supports) == 0 || claim.Kind == abi.Assumed {
		return abstain
	}
	var cited []citation
	var shown []abi.Span
	for _, support := range claim.Supports {
		source := sources[support.Ref]
		if source == nil || !support.Span.Within(len(source.Text)) {
			return abstain
		}
		c := source.cite(support.Span)
		cited, shown = append(cited, c), append(shown, c.shown())
	}
	var verdict abi.Verdict
	if claim.Kind == abi.Observed {
		verdict = judgeObserved(cited)
	} else {
		verdict = judgeDerived(claim.Statement, cited, input)
	}
	// A program may read the statement alone, and so miss that it no longer holds.
	if verdict.Ruling == abi.Pass && slices.ContainsFunc(cited, func(c citation) bool { return c.isRevoked }) {
		verdict = abstain
	}
	verdict.Sentences = shown
	return verdict
}

func judgeDerived(statement string, cited []citation, input *abi.CheckInput) abi.Verdict {
	size := len(statement)
	for _, c := range cited {
		size += c.whole.Len()
	}
	if size > maxBytes {
		return abstain
	}
	said := read(statement)
	witnesses := map[string]bool{}
	for _, c := range cited {
		if c.proves(said) {
			witnesses[c.document()] = true
		}
	}
	switch {
	case len(witnesses) == 0:
		return refute(said, cited, input.Question)
	case len(witnesses) < input.MinSupports:
		return abstain
	}
	return abi.Verdict{Ruling: abi.Pass, Basis: abi.ByWords, Inference: "It is a cited sentence, word for word but for spelling."}
}

func quoted(text string) string { return `"` + text + `"` }
