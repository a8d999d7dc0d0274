package answer

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Doubt is a reason not to take a result at face value. Code identifies it, and
// Message may be reworded.
type Doubt struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// likely is the confidence below which an answer is more often wrong than right.
const likely = 0.5

// notice says why a run has no answer, or what is and is not known of the one
// that it has.
func notice(r *Result, stop record.Stop) string {
	documents := count(r.Summary.Documents, "document")
	switch {
	case r.Outcome == record.Failed:
		return "A step did not work, so there is no answer."
	case r.Outcome == record.Interrupted:
		return "The run was stopped before it could answer: " + stop.Reason() + "."
	case r.GivenAnswer != "":
		return givenNotice(r)
	case r.Outcome == record.Answered && r.Mode == record.ModeCall:
		return "The function returned this output."
	case r.Outcome == record.Answered && r.Mode == record.ModeSearch:
		return "The search found " + count(len(r.Hits), "passage") + " in " + documents + "."
	case r.Outcome == record.Answered:
		return "Each quote matches its source byte for byte. That it answers the question is the reasoner's estimate, and is not checked."
	case len(r.Claims) > 0:
		return "No claim was validated."
	case r.Summary.Evidence > 0:
		return "Of " + count(r.Summary.Evidence, "passage") + " found in " + documents + ", none is likely enough to be the answer."
	case r.Summary.Documents > 0:
		return "Nothing in " + documents + " matches the question."
	default:
		return "There was nothing to search: the run had no corpus."
	}
}

func claimDoubts(r *Result) (doubts []Doubt) {
	if r.Answer != nil && r.GivenAnswer == "" && r.Claims[0].HasConfidence() && r.Claims[0].Confidence < likely {
		doubts = append(doubts, Doubt{"low_confidence", "Confidence is low: this may be near the question without answering it."})
	}
	for _, place := range r.Closest {
		if place.Differs {
			doubts = append(doubts, Doubt{"documents_differ", place.DocID + " seems to disagree: “" + place.Line + "”"})
		}
	}
	if slices.ContainsFunc(r.Claims, func(claim Claim) bool { return claim.Basis == abi.ByModel }) {
		doubts = append(doubts, Doubt{"judged", "A derived line was judged to follow from its quotes. That is an opinion, not a proof."})
	}
	doubts = append(doubts, givenDoubts(r)...)
	if r.Summary.Proposed > 0 && r.Mode != record.ModeCheck {
		doubts = append(doubts, Doubt{"unchecked_claims", "Left out of the answer as unchecked: " + count(r.Summary.Proposed, "claim") + "."})
	}
	return doubts
}

// callDoubts speaks of the failures that a run got past.
func callDoubts(r *Result, trace record.Trace) []Doubt {
	var failed []string
	for call := range trace.Calls() {
		if call.Fault != nil {
			failed = append(failed, string(call.Function))
		}
	}
	if len(failed) == 0 || !r.Done() {
		return nil
	}
	return []Doubt{{"failed_calls", count(len(failed), "call") + " failed on the way: " + someOf(failed) + "."}}
}

// CorpusDoubts speaks of the files that a search could not see.
func (r Reader) CorpusDoubts() []Doubt {
	if r.Materials.Corpus == nil {
		return nil
	}
	var paths []string
	for _, unread := range r.Materials.Corpus.Listing().Unread {
		paths = append(paths, unread.Path)
	}
	paths = slices.Compact(paths)
	if len(paths) == 0 {
		return nil
	}
	return []Doubt{{"unread_files", count(len(paths), "file") + " could not be read in full, and may say more: " + someOf(paths) + "."}}
}

// someOf lists the first few names.
func someOf(names []string) string {
	const most = 3
	names = slices.Compact(names)
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and others"
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
