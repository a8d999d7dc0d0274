package rules

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Codes of the host's own marks on a claim.
const (
	QuoteNotFound      = "quote_not_found"      // the cited bytes do not exist
	NotTheQuote        = "not_the_quote"        // an observed claim differs from the evidence that it cites
	CitesWithdrawn     = "cites_withdrawn"      // the cited bytes are struck out or commented out
	EchoedInput        = "echoed_input"         // a tool only gave back what it was told
	CitesTooMuch       = "cites_too_much"       // it rests on more than a check is sent
	Uncited            = "uncited"              // it cites nothing
	TooFewSources      = "too_few_sources"      // fewer distinct documents than the spec wants
	TooManyCitations   = "too_many_citations"   // more supports than the spec allows
	RestsOnRejected    = "rests_on_rejected"    // it cites a rejected claim
	RestsOnUnvalidated = "rests_on_unvalidated" // it cites a claim that stayed proposed
	Assumption         = "assumption"           // it is assumed
	CheckFailed        = "check_failed"         // a check did not run to its end
	Unchecked          = "unchecked"            // no check passed it, or none looked at its inference
	InferenceLimit     = "inference_limit"      // how far the check of a derived claim goes
	RejectedByCheck    = "rejected_by_check"    // a check rejected it without a code of its own
)

// Verdicts are what one check said of some claims.
type Verdicts struct {
	by      record.Ref
	failed  bool
	byClaim map[string][]abi.Verdict
}

// ReadVerdicts reads the result of a check's call.
func ReadVerdicts(by record.Ref, output []byte, fault *abi.Fault) Verdicts {
	var checked abi.CheckOutput
	check := Verdicts{by: by, byClaim: map[string][]abi.Verdict{}}
	check.failed = fault != nil || json.Unmarshal(output, &checked) != nil
	if !check.failed {
		for _, verdict := range checked.Verdicts {
			check.byClaim[verdict.Claim] = append(check.byClaim[verdict.Claim], verdict)
		}
	}
	return check
}

// Marks returns what this check alone makes of a claim.
func (r Verdicts) Marks(claim record.Claim) []record.Mark {
	var judged judgement
	judged.weighVerdicts(claim, r)
	return judged.Marks
}

// MarkSettled tells a check which claims those before it have rejected or proved,
// so that no opinion is asked on them.
func (l *Ledger) MarkSettled(claims []abi.CheckedClaim, earlier []Verdicts) {
	if !l.format.MarksSettled() {
		return
	}
	for i, claim := range claims {
		var judged judgement
		for _, check := range earlier {
			judged.weighVerdicts(l.entryByID[claim.ID].Claim, check)
		}
		claims[i].Settled = judged.rejected || judged.proved
	}
}

// Dispose settles a proposed claim, once every claim that it cites is settled.
// A blocking mark rejects it. Without one, it is validated only if a check
// passed it and nothing holds it back.
func (l *Ledger) Dispose(id string, checks []Verdicts) record.Disposition {
	entry := l.entryByID[id]
	judged := judgement{Disposition: record.Disposition{Claim: id}}
	if entry.defect != "" {
		judged.reject(entry.defect)
	} else {
		l.weighSupports(entry, &judged)
		for _, check := range checks {
			judged.weighVerdicts(entry.Claim, check)
			l.weighSentences(entry, check, &judged)
		}
	}
	if !judged.passed && judged.status() == record.Validated {
		judged.hold(Unchecked, "")
	}
	if most := l.constraints.MaxCitations; most > 0 && judged.status() == record.Validated {
		if l.citations+len(entry.Supports) > most {
			judged.hold(TooManyCitations, "")
		} else {
			l.citations += len(entry.Supports)
		}
	}
	judged.Status = judged.status()
	if judged.Status == record.Validated {
		entry.basis = l.basisOf(entry, judged.proved)
	}
	if l.format.HasFrames() {
		judged.Basis = entry.basis
	}
	entry.disposition = judged.Disposition
	return entry.disposition
}

// basisOf takes any pass of a derived claim for a judgement, unless its check says
// that it is a proof.
func (l *Ledger) basisOf(entry *entry, proved bool) abi.Basis {
	switch {
	case entry.Kind == abi.Derived && proved:
		return abi.ByWords
	case entry.Kind == abi.Derived:
		return abi.ByModel
	case l.itemByID[entry.Supports[0].Ref].FromTool():
		return abi.ByTool
	default:
		return abi.ByQuote
	}
}

func (l *Ledger) weighSupports(entry *entry, judged *judgement) {
	for _, support := range entry.Supports {
		if item := l.itemByID[support.Ref]; item != nil {
			entry.sources = append(entry.sources, item.source())
			continue
		}
		premise := l.entryByID[support.Ref]
		entry.sources = append(entry.sources, premise.sources...)
		switch premise.disposition.Status {
		case record.Rejected:
			judged.reject(RestsOnRejected)
		case record.Proposed:
			judged.hold(RestsOnUnvalidated, "")
		}
	}
	// More would prove nothing, and would grow along a chain of claims.
	entry.sources = distinct(entry.sources)
	entry.sources = entry.sources[:min(len(entry.sources), l.constraints.MinSupports)]
	switch {
	case entry.Kind == abi.Assumed:
		judged.hold(Assumption, "")
	case len(entry.Supports) == 0 && l.constraints.RequireCitation && !entry.cited:
		judged.reject(Uncited)
	case len(entry.Supports) == 0:
		judged.hold(Uncited, "")
	case len(entry.sources) < l.constraints.MinSupports && judged.status() == record.Validated:
		judged.reject(TooFewSources)
	}
}

// weighSentences keeps the sentences that a check first read around a claim's
// supports. The claim was judged by them and is shown in them, so they may no
// more be an echo than its quotes.
func (l *Ledger) weighSentences(entry *entry, check Verdicts, judged *judgement) {
	for _, verdict := range check.byClaim[entry.ID] {
		if !surrounds(verdict.Sentences, entry.grounds) {
			continue
		}
		around := map[record.Support]abi.Span{}
		for i, ground := range entry.grounds {
			around[ground] = verdict.Sentences[i]
			if l.echoes(ground.Ref, around[ground], entry.Claim) {
				judged.reject(EchoedInput)
			}
		}
		if judged.Sentences == nil {
			for _, support := range entry.Supports {
				judged.Sentences = append(judged.Sentences, cmp.Or(around[support], support.Span))
			}
		}
	}
}

// judgement is a disposition in the making.
type judgement struct {
	record.Disposition
	rejected, held, passed, proved bool
}

func (j *judgement) status() record.Status {
	switch {
	case j.rejected:
		return record.Rejected
	case j.held:
		return record.Proposed
	default:
		return record.Validated
	}
}

func (j *judgement) mark(mark record.Mark) {
	j.rejected = j.rejected || mark.Severity == record.Blocking
	if !slices.Contains(j.Marks, mark) {
		j.Marks = append(j.Marks, mark)
	}
}

func (j *judgement) reject(code string) { j.mark(record.Mark{Code: code, Severity: record.Blocking}) }

func (j *judgement) hold(code string, by record.Ref) {
	j.held = true
	j.mark(record.Mark{Code: code, Severity: record.Limiting, By: by})
}

func (j *judgement) weighVerdicts(claim record.Claim, check Verdicts) {
	if check.failed {
		j.hold(CheckFailed, check.by)
	}
	for _, verdict := range check.byClaim[claim.ID] {
		switch {
		case verdict.Ruling == abi.Reject:
			j.mark(record.Mark{Code: cmp.Or(verdict.Code, RejectedByCheck), Severity: record.Blocking, By: check.by, Text: verdict.Message})
		case verdict.Ruling == abi.Pass && claim.Kind == abi.Observed:
			j.passed = true
		case verdict.Ruling == abi.Pass && claim.Kind == abi.Derived && verdict.Inference != "":
			j.passed = true
			j.proved = j.proved || verdict.Basis == abi.ByWords
			j.mark(record.Mark{Code: InferenceLimit, Severity: record.Limiting, By: check.by, Text: verdict.Inference})
		}
	}
}

// surrounds reports whether each support lies within its sentence.
func surrounds(sentences []abi.Span, supports []record.Support) bool {
	return len(supports) > 0 && slices.EqualFunc(sentences, supports, func(sentence abi.Span, support record.Support) bool {
		return sentence[0] <= support.Span[0] && support.Span[1] <= sentence[1]
	})
}
