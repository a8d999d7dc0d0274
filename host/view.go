package host

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// view joins a trace's events into the hits and claims that people read.
type view struct {
	set    rules.Materials
	textOf func(*record.Evidence) string

	claims   []Claim
	evidence map[string]*record.Evidence
	claimAt  map[string]int
	calls    map[string]*record.Call
}

func newView(set rules.Materials, textOf func(*record.Evidence) string) *view {
	return &view{
		set: set, textOf: textOf,
		evidence: map[string]*record.Evidence{}, claimAt: map[string]int{}, calls: map[string]*record.Call{},
	}
}

// read takes in the next events of a sound trace.
func (v *view) read(events []record.Event) {
	for _, event := range events {
		switch event.Type {
		case record.CallMade:
			v.calls[event.Call.ID] = event.Call
		case record.EvidenceFound:
			v.evidence[event.Evidence.ID] = event.Evidence
		case record.ClaimProposed:
			v.addClaim(event.Claim)
		case record.ClaimDisposed:
			claim := &v.claims[v.claimAt[event.Disposition.Claim]]
			claim.Status = event.Disposition.Status
			for i, sentence := range event.Disposition.Sentences {
				if support := &claim.Supports[i]; sentence != support.Span && support.EvidenceID != "" {
					support.Sentence = v.around(v.evidence[support.EvidenceID], sentence)
				}
			}
		}
	}
}

func (v *view) hit(evidence *record.Evidence) Hit {
	text := v.textOf(evidence)
	return Hit{Origin: v.origin(evidence, abi.Span{0, len(text)}), Score: evidence.Score, Text: text}
}

func (v *view) addClaim(recorded *record.Claim) {
	claim := Claim{
		ID: recorded.ID, Kind: recorded.Kind, Status: recorded.Status, Statement: recorded.Statement,
		Confidence: recorded.Confidence, ConfidenceMethod: recorded.ConfidenceMethod,
	}
	for _, cited := range recorded.Supports {
		support := Support{Span: cited.Span, Quote: cited.Quote, SnippetSHA256: cited.SHA256}
		var text string
		if evidence := v.evidence[cited.Ref]; evidence != nil {
			text, support.Origin = v.textOf(evidence), v.origin(evidence, cited.Span)
			if evidence.Call != "" && evidence.Pointer == "" {
				support.Asked = v.calls[evidence.Call].Input.Text
			}
		} else if at, isClaim := v.claimAt[cited.Ref]; isClaim {
			text, support.ClaimID = v.claims[at].Statement, cited.Ref
		}
		if cited.Found() {
			support.Quote = text[cited.Span[0]:cited.Span[1]]
		} else {
			support.DocSpan = nil
		}
		claim.Supports = append(claim.Supports, support)
	}
	v.claimAt[claim.ID] = len(v.claims)
	v.claims = append(v.claims, claim)
}

// origin places a span of evidence.
func (v *view) origin(evidence *record.Evidence, span abi.Span) Origin {
	origin := Origin{
		EvidenceID: evidence.ID, DocID: evidence.DocID, Title: evidence.Title, Source: evidence.Source,
		Metadata: evidence.Metadata, CallID: evidence.Call,
	}
	if evidence.Span == nil {
		origin.Function = v.calls[evidence.Call].Function
		return origin
	}
	origin.DocSpan = new(span.Shift(evidence.Span[0]))
	for _, section := range evidence.Sections {
		if section.Start <= origin.DocSpan[0] {
			origin.Page, origin.Heading = section.Page, section.Heading
		}
	}
	return origin
}

// around returns a span of evidence that may reach into its document. Without
// the document, it returns the part that the evidence holds.
func (v *view) around(evidence *record.Evidence, span abi.Span) string {
	if evidence.Span != nil {
		if text, err := v.set.Corpus.Cut(evidence.DocID, span.Shift(evidence.Span[0])); err == nil {
			return text
		}
	}
	text := v.textOf(evidence)
	return strings.ToValidUTF8(text[max(span[0], 0):min(span[1], len(text))], "")
}
