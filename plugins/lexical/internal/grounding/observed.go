package grounding

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
)

// judgeObserved passes a quotation if each of its places does.
func judgeObserved(cited []citation) abi.Verdict {
	verdict := abi.Verdict{Ruling: abi.Pass}
	for _, c := range cited {
		switch own := c.judgeQuote(); own.Ruling {
		case abi.Reject:
			return own
		case abi.NotApplicable:
			verdict = own
		}
	}
	return verdict
}

// judgeQuote passes whole sentences. A part of one passes because the answer
// shows the whole, but not if the rest is seen to turn its meaning: a program
// may read the claim's statement alone.
func (c citation) judgeQuote() abi.Verdict {
	verdict := abi.Verdict{Ruling: abi.Pass}
	if c.quote == c.whole {
		return verdict
	}
	if c.whole.Len() > maxBytes {
		return abstain
	}
	words := read(c.cut(c.whole))
	quote := c.quote.Shift(-c.whole[0])
	// The answer cannot show what lies outside the passage.
	visible := abi.Span{0, len(c.Text)}.Shift(len(c.Before) - c.whole[0])
	for i, w := range words {
		switch {
		case quote[0] <= w.span[0] && w.span[1] <= quote[1]:
		case passage.Overlap(w.span, quote):
			return reject(cutInsideWord, "the quote is cut inside "+quoted(w.text)+"; quote all of it")
		case w.span[1] <= quote[0] && denies(words, i, quote[0]):
			return reject(negationDiffers, "the quote leaves out the "+quoted(w.text)+" before it; quote the whole sentence")
		case w.turns(), w.kind != mark && !passage.Overlap(w.span, visible):
			verdict = abstain
		}
	}
	return verdict
}

// denies reports whether words[i] negates the word that starts a quote.
func denies(words []word, i, quoteStart int) bool {
	if !negations[words[i].key] {
		return false
	}
	next := slices.IndexFunc(words[i+1:], func(w word) bool { return w.key != "-" })
	return next >= 0 && words[i+1+next].kind != mark && words[i+1+next].span[0] >= quoteStart
}
