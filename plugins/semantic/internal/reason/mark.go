package reason

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// sureMargin is the reader's margin above which its words are marked.
const sureMargin = 3

// mark narrows a claim of one sentence to the words that give the amount, time or
// name that was asked for. The answer's line stays the whole sentence.
func (s *Study) mark(claim *abi.Claim) {
	if len(claim.Supports) > 1 || !s.WantsFact() {
		return
	}
	support := &claim.Supports[0]
	for _, p := range s.passages {
		if p.marked < 0 || p.margin < sureMargin {
			continue
		}
		evidence, sentence := &s.in.Evidence[p.evidence], &s.Units[p.marked]
		if evidence.ID != support.Ref || sentence.Span != *support.Span || !sentence.Prose() || strings.Count(claim.Statement, p.answer) != 1 {
			continue
		}
		span := abi.Span{0, len(p.answer)}.Shift(sentence.Span[0] + strings.Index(claim.Statement, p.answer))
		if standsFor(evidence, span, sentence.Span) {
			claim.Statement, support.Span = p.answer, &span
			return
		}
	}
}

// standsFor reports whether lexical.ground passes some words of a sentence, and
// has that sentence shown for them. It does not if the rest turns their meaning.
func standsFor(evidence *abi.Evidence, part, sentence abi.Span) bool {
	quote := evidence.Text[part[0]:part[1]]
	verdict := words.Ground(abi.CheckInput{Evidence: []abi.Evidence{*evidence}, Claims: []abi.CheckedClaim{{
		Kind: abi.Observed, Statement: quote, Supports: []abi.Citation{{Ref: evidence.ID, Span: part, Quote: quote}},
	}}}).Verdicts[0]
	return verdict.Ruling == abi.Pass && verdict.Sentences[0] == sentence
}
