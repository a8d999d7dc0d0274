package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Verdict is what became of a given answer as a whole.
type Verdict string

// Verdicts.
const (
	Validated Verdict = "validated" // every sentence is
	Rejected  Verdict = "rejected"  // at least one is
	Unchecked Verdict = "unchecked" // neither
)

// addGiven puts the sentences of a given answer before a result's other claims.
func (r Reader) addGiven(result *Result) {
	result.GivenAnswer = r.Ledger.Answer().Text
	if result.GivenAnswer == "" {
		return
	}
	var sentences []Claim
	isSentence := map[string]bool{}
	for _, sentence := range r.Ledger.Sentences() {
		claim := r.Claim(r.Ledger.Claim(sentence.Claim))
		claim.AnswerSpan, claim.Sentence = &sentence.Span, result.GivenAnswer[sentence.Span[0]:sentence.Span[1]]
		claim.Reason = r.reason(claim)
		sentences, isSentence[claim.ID] = append(sentences, claim), true
	}
	others := slices.DeleteFunc(result.Claims, func(claim Claim) bool { return isSentence[claim.ID] })
	result.Claims = append(sentences, others...)

	switch counts, all := countSentences(result); {
	case counts[record.Rejected] > 0:
		result.Verdict = Rejected
	case all > 0 && counts[record.Validated] == all && result.Done():
		result.Verdict = Validated
	default:
		result.Verdict = Unchecked
	}
}

// reasons word the host's marks for a reader who did not choose the supports.
var reasons = map[string]string{
	rules.Unchecked:     "no check could show that the sources say this",
	rules.Uncited:       "nothing in the sources bears on this",
	rules.QuoteNotFound: "its mark names a source that was not given",
}

func (r Reader) reason(claim Claim) string {
	var parts []string
	for _, mark := range r.Ledger.Disposition(claim.ID).Marks {
		switch {
		case mark.Code == rules.InferenceLimit, claim.Status == record.Rejected && mark.Severity != record.Blocking:
		case mark.By != "" && mark.Text != "":
			parts = append(parts, mark.Text)
		default:
			parts = append(parts, cmp.Or(reasons[mark.Code], verify.WordMark(mark, r.Ledger.Constraints())))
		}
	}
	return strings.Join(parts, "; ")
}

func countSentences(r *Result) (counts map[record.Status]int, all int) {
	counts = map[record.Status]int{}
	for _, claim := range r.Claims {
		if claim.AnswerSpan != nil {
			counts[claim.Status]++
			all++
		}
	}
	return counts, all
}

func givenNotice(r *Result) string {
	counts, all := countSentences(r)
	if all == 0 {
		return "No sentence of the given answer was checked."
	}
	return fmt.Sprintf("%d of %s validated. Whether they answer the question is not checked.", counts[record.Validated], count(all, "sentence"))
}

func givenDoubts(r *Result) (doubts []Doubt) {
	counts, _ := countSentences(r)
	if n := counts[record.Rejected]; n > 0 {
		doubts = append(doubts, Doubt{"rejected_sentences", "The given answer has " + count(n, "rejected sentence") + "."})
	}
	if n := counts[record.Proposed]; n > 0 {
		doubts = append(doubts, Doubt{"unchecked_sentences", "The given answer has " + count(n, "unchecked sentence") + ", which may be true or false."})
	}
	return doubts
}
